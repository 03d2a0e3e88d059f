package backup

import (
	"cmp"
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

// Chain is a whole backup and its increments, in order. Each must have passed Check and CheckFollows.
type Chain []io.Reader

// Restore replaces all that a game holds with a chain, up to a cutoff unless that is nil.
// Workers that are running stop meanwhile, and start again by themselves.
func Restore(ctx context.Context, g liveops.Game, from Chain, until *Cutoff, meter *progress.Meter) error {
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
		last, err := fill(ctx, g.Log, from, until, meter)
		if err != nil {
			return err
		}
		files, restore := last.files, damage.Restore{To: last.Taken, At: now.UnixMilli()}
		if until != nil {
			files, restore.To = files[:until.revisions], until.at
			if err := until.rewind(ctx, registry.Of(g.Log)); err != nil {
				return err
			}
		}
		for known, file := range files {
			if err := g.Log.AppendGameFile(ctx, file, known); err != nil {
				return err
			}
		}
		return damage.ResetRestored(ctx, g.Log, restore)
	})
}

// readAhead is how many records may wait for each stream, so that the file is read while the broker writes.
const readAhead = 1024

// fill stores the records, with one writer for each stream, and the last backup's registry.
func fill(
	ctx context.Context, log *eventlog.Log, from Chain, until *Cutoff, meter *progress.Meter,
) (last *Summary, err error) {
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
	addRecord := func(record *eventlog.Record) error {
		if until != nil && !until.keeps(record) {
			return nil
		}
		select {
		case queues[log.Stream(record.Player)] <- record:
			return nil
		case <-writing.Done():
			return context.Cause(writing)
		}
	}
	for i := 0; i < len(from) && err == nil; i++ {
		addEntry := ignoreEntry
		if i == len(from)-1 {
			addEntry = entryWriter(writing, registry.Of(log), writers)
		}
		last, _, err = read(from[i], addRecord, addEntry)
	}
	for _, queue := range queues {
		close(queue)
	}
	return last, cmp.Or(writers.Wait(), err)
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
