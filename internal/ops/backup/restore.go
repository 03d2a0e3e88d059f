package backup

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

// Restore replaces all that a game holds with a backup that has passed Check.
// Workers that are running stop meanwhile, and start again by themselves.
func Restore(ctx context.Context, g liveops.Game, from io.Reader, meter *progress.Meter) error {
	return g.Log.Replace(ctx, func() error { return g.Quiesce(ctx) }, func() error {
		snapshots, err := g.Snapshots(ctx)
		if err != nil {
			return err
		}
		if err := errors.Join(snapshots.Drop(ctx), projector.DropProjections(ctx, g.JS, g.Log.Game())); err != nil {
			return err
		}
		if err := registry.Of(g.Log).Clear(ctx); err != nil {
			return err
		}
		now, err := g.Log.Now(ctx)
		if err != nil {
			return err
		}
		summary, err := fill(ctx, g.Log, from, meter)
		if err != nil {
			return err
		}
		return damage.ResetRestored(ctx, g.Log, damage.Restore{To: summary.Taken, At: now.UnixMilli()})
	})
}

// readAhead is how many records may wait for each stream, so that the file is read while the broker writes.
const readAhead = 1024

// fill has one writer for each stream.
func fill(ctx context.Context, log *eventlog.Log, from io.Reader, meter *progress.Meter) (*Summary, error) {
	writers, writing := errgroup.WithContext(ctx)
	queues := make([]chan *eventlog.Record, log.Layout().Streams)
	for i := range queues {
		queues[i] = make(chan *eventlog.Record, readAhead)
		writers.Go(func() error {
			return log.Fill(writing, func(yield func(*eventlog.Record) bool) {
				for record := range queues[i] {
					if !yield(record) {
						return
					}
					meter.Add(1)
				}
			})
		})
	}
	summary, files, readErr := read(from, func(record *eventlog.Record) error {
		select {
		case queues[log.Stream(record.Player)] <- record:
			return nil
		case <-writing.Done():
			return context.Cause(writing)
		}
	}, entryWriter(writing, registry.Of(log), writers))
	for _, queue := range queues {
		close(queue)
	}
	if err := writers.Wait(); err != nil {
		return nil, err
	} else if readErr != nil {
		return nil, readErr
	}
	for known, file := range files {
		if err := log.AppendGameFile(ctx, file, known); err != nil {
			return nil, err
		}
	}
	return summary, nil
}

// entryWriter returns a function that has an entry stored, with several under way. Of two with one key, which a
// backup has if it changed meanwhile, the later counts.
func entryWriter(ctx context.Context, to registry.Registry, writers *errgroup.Group) func(registry.Entry) error {
	const lanes = 32
	var turns [lanes]sync.Mutex
	seed := maphash.MakeSeed()
	open := sync.OnceValue(func() error {
		_, err := to.Open(ctx)
		return err
	})
	return func(e registry.Entry) error {
		if err := open(); err != nil {
			return err
		}
		turn := &turns[maphash.String(seed, e.Key)%lanes]
		turn.Lock()
		writers.Go(func() error {
			defer turn.Unlock()
			return to.Restore(ctx, e)
		})
		return context.Cause(ctx)
	}
}
