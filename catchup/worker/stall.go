package worker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/system/periodic"
)

const (
	pulseInterval = 200 * time.Millisecond
	// stallLimit is the longest gap between round trips that is not a stall.
	stallLimit = 3 * time.Second
)

// stallDetector notices that the process was frozen or its connection stalled. Requests
// that piled up meanwhile have long been retried elsewhere, and one that is
// carried out now might be older than the ids that its player remembers.
type stallDetector struct {
	began time.Time
	// steadyUntil counts from began.
	steadyUntil atomic.Int64
}

func newStallDetector() *stallDetector {
	p := &stallDetector{began: time.Now()}
	p.steadyUntil.Store(int64(stallLimit))
	return p
}

// steady reports whether a request that arrives now is fresh.
func (p *stallDetector) steady() bool { return int64(time.Since(p.began)) < p.steadyUntil.Load() }

func (p *stallDetector) run(ctx context.Context, nc *nats.Conn) {
	previous := time.Since(p.began)
	periodic.Run(ctx, pulseInterval, func() {
		ctx, cancel := context.WithTimeout(ctx, stallLimit)
		defer cancel()
		sent := time.Since(p.began)
		if nc.FlushWithContext(ctx) != nil {
			return
		}
		// The first round trip after a stall only flushes the pile out. The next one counts.
		if sent-previous < stallLimit {
			p.steadyUntil.Store(int64(sent + stallLimit))
		} else {
			time.Sleep(pulseInterval)
		}
		previous = sent
	})
}
