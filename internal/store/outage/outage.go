// Package outage paces the retries of work that must outlast a fault of the broker.
package outage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

const (
	// Limit is how long work that has an end waits for the broker.
	Limit = 2 * time.Minute
	// Forever is how long a follower waits.
	Forever = time.Duration(math.MaxInt64)

	firstPause = 20 * time.Millisecond
	maxPause   = time.Second
)

// ErrInterrupted marks a fault of the caller's own finding that another attempt may not meet.
var ErrInterrupted = errors.New("interrupted")

var transient = []error{
	ErrInterrupted, jsapi.ErrNoLeader, jsapi.ErrDropped, context.DeadlineExceeded, nats.ErrTimeout,
	nats.ErrNoResponders, nats.ErrDisconnected, nats.ErrConnectionReconnecting, nats.ErrReconnectBufExceeded,
	jetstream.ErrNoStreamResponse, jetstream.ErrMaximumConsumersLimit,
}

// IsTransient reports whether an error may be gone once the broker is up and has its leaders.
func IsTransient(err error) bool {
	for _, kind := range transient {
		if errors.Is(err, kind) {
			return true
		}
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.Code >= http.StatusInternalServerError
	}
	refusal, ok := errors.AsType[*nats.APIError](err)
	return ok && refusal.Code >= http.StatusInternalServerError
}

// Backoff spaces the attempts of one piece of work. Conn and Limit are required.
type Backoff struct {
	Conn *nats.Conn
	// Limit is how long attempts may fail with no call of Reset.
	Limit time.Duration

	failingSince time.Time
	pause        time.Duration
}

// Reset notes that the work has made progress.
func (b *Backoff) Reset() { b.failingSince = time.Time{} }

// Wait returns nil when it is time to repeat an attempt that failed with cause,
// or else the error to give up with.
//
// It does not return nil while the connection is down, as the client would
// queue each attempt's request and send them all later.
func (b *Backoff) Wait(ctx context.Context, cause error) error {
	if !IsTransient(cause) {
		return cause
	}
	if b.failingSince.IsZero() {
		b.failingSince, b.pause = time.Now(), firstPause
	}
	for time.Since(b.failingSince) < b.Limit {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(b.pause):
		}
		b.pause = min(2*b.pause, maxPause)
		if b.Conn.IsClosed() {
			return nats.ErrConnectionClosed
		}
		if b.Conn.IsConnected() {
			return nil
		}
	}
	return fmt.Errorf("gave up after %s: %w", b.Limit, cause)
}

// Retry repeats an attempt until it succeeds, or Wait gives up.
func (b *Backoff) Retry(ctx context.Context, attempt func() error) error {
	b.Reset()
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := b.Wait(ctx, err); err != nil {
			return err
		}
	}
}
