package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

const (
	measureInterval = time.Second
	warningInterval = 10 * time.Minute
)

// roomWatch knows whether the broker takes writes. It measures the limits that the broker tells
// of. A server's own limit and a failed disk show only in a write, so after one fails it
// tries others until one succeeds.
type roomWatch struct {
	js      jetstream.JetStream
	log     *eventlog.Log
	logger  *slog.Logger
	warning rate.Sometimes
	usage   atomic.Pointer[[]storage.Usage]
	// failures holds, for each stream, the first write that failed since one succeeded.
	failures []atomic.Pointer[failure]
}

type failure struct {
	at  time.Time
	err error
}

func newRoomWatch(js jetstream.JetStream, log *eventlog.Log, logger *slog.Logger) *roomWatch {
	return &roomWatch{
		js: js, log: log, logger: logger, warning: rate.Sometimes{Interval: warningInterval},
		failures: make([]atomic.Pointer[failure], log.Layout().Streams),
	}
}

func (r *roomWatch) run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	for stream := range r.failures {
		loops.Go(func() {
			periodic.Run(ctx, probeInterval, func() {
				if r.failures[stream].Load() != nil && storage.Probe(ctx, r.js, r.log.Game(), stream) == nil {
					r.failures[stream].Store(nil)
				}
			})
		})
	}
	periodic.Run(ctx, measureInterval, func() { _ = r.measure(ctx) }) // the last figures stand meanwhile
}

func (r *roomWatch) measure(ctx context.Context) error {
	all, err := storage.Measure(ctx, r.js, r.log.Game(), r.log.Layout().Streams)
	if err != nil {
		return err
	}
	r.usage.Store(&all)
	if fullest := r.fullest(); fullest != nil && fullest.IsHigh() {
		r.warning.Do(func() { r.logger.Warn("room is running out", "usage", fullest.String()) })
	}
	return nil
}

// fullest returns the limit of which the largest share is taken, or nil if there is none.
func (r *roomWatch) fullest() (fullest *storage.Usage) {
	for _, usage := range *r.usage.Load() {
		if fullest == nil || usage.Share() > fullest.Share() {
			fullest = &usage
		}
	}
	return fullest
}

// noteWrite remembers how the last write to a stream went.
func (r *roomWatch) noteWrite(stream int, err error) {
	switch last := r.failures[stream].Load(); {
	case errors.Is(err, eventlog.ErrConflict):
	case err == nil && last != nil:
		r.failures[stream].Store(nil)
	case err != nil && (last == nil || errors.Is(err, eventlog.ErrFull)):
		r.failures[stream].Store(&failure{time.Now(), err})
	}
}

// fault returns why the broker does not take writes, or nil.
func (r *roomWatch) fault() error {
	for _, usage := range *r.usage.Load() {
		if usage.Vital && usage.IsFull() {
			return fmt.Errorf("%w: %s", eventlog.ErrFull, usage)
		}
	}
	for stream := range r.failures {
		switch f := r.failures[stream].Load(); {
		case f == nil:
		case errors.Is(f.err, eventlog.ErrFull):
			return f.err
		case time.Since(f.at) > silenceLimit:
			return fmt.Errorf("stream %s has taken no write for %s: %w",
				r.log.StreamName(stream), time.Since(f.at).Truncate(time.Second), f.err)
		}
	}
	return nil
}
