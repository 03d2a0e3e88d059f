package client

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	watchInterval = 250 * time.Millisecond
	quietTime     = 5 * time.Second
	// The wait for a pong grows until one comes, as on a slow link it may be behind a long reply.
	firstPongWait, longestPongWait = 3 * time.Second, 24 * time.Second
)

// watchdog notices a socket that has died in silence, as after a change of network.
type watchdog struct {
	nc *nats.Conn
	// asked is when the request under way was first sent, or nil.
	asked atomic.Pointer[time.Time]
}

// expectReply makes the watchdog less patient, until the returned function is called.
func (w *watchdog) expectReply() (done func()) {
	w.asked.Store(new(time.Now()))
	return func() { w.asked.Store(nil) }
}

// run watches until the context ends, and calls reconnected after each new connection.
func (w *watchdog) run(ctx context.Context, reconnected func()) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	last, lastLife, pongWait := w.nc.Stats(), time.Now(), firstPongWait
	reported := last.Reconnects
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		stats := w.nc.Stats()
		if stats.Reconnects != reported && w.nc.IsConnected() {
			reported = stats.Reconnects
			reconnected()
		}
		if stats.InMsgs != last.InMsgs || !w.nc.IsConnected() {
			lastLife = time.Now()
		}
		last = stats
		if !w.isTooQuiet(lastLife) {
			continue
		}
		if w.answersPing(ctx, pongWait) {
			pongWait = firstPongWait
		} else if now := w.nc.Stats(); now.InMsgs == stats.InMsgs && now.Reconnects == stats.Reconnects {
			pongWait = min(2*pongWait, longestPongWait)
			_ = w.nc.ForceReconnect() // it fails only on a closed connection
		}
		lastLife = time.Now()
	}
}

func (w *watchdog) isTooQuiet(lastLife time.Time) bool {
	quiet, asked := time.Since(lastLife), w.asked.Load()
	return quiet >= quietTime || asked != nil && min(quiet, time.Since(*asked)) >= firstWait
}

// answersPing reports false only if the connection, which seems to be up, stays silent.
func (w *watchdog) answersPing(ctx context.Context, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return !errors.Is(w.nc.FlushWithContext(ctx), context.DeadlineExceeded) || !w.nc.IsConnected()
}
