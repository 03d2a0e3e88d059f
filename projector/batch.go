package projector

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
)

const (
	// A batch is stored once it has so many players or events.
	batchPlayers, batchEvents = 10_000, 200_000
	// batchWriters is the number of writes in flight.
	batchWriters = 64
)

// batch holds the states that a projection has folded but not stored.
type batch[S any] struct {
	Projection[S]
	store      *store
	generation string
	players    map[string]*slot[S]
	events     int
}

type slot[S any] struct {
	held[S]
	revision uint64
	changed  bool
}

// run folds the records past after, and reports each position that is safely stored.
func (b *batch[S]) run(ctx context.Context, log *eventlog.Log, after []uint64, checkpoint func([]uint64) error) error {
	commit := func() error {
		if err := b.save(ctx); err != nil {
			return err
		}
		return checkpoint(after)
	}
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{After: slices.Clone(after)}) {
		if err == nil {
			err = b.fold(ctx, entry)
		}
		if err != nil {
			return err
		}
		after[entry.Stream] = entry.Seq
		if len(b.players) >= batchPlayers || b.events >= batchEvents {
			if err := commit(); err != nil {
				return err
			}
		}
	}
	if b.events == 0 {
		return nil
	}
	return commit()
}

func (b *batch[S]) fold(ctx context.Context, entry *eventlog.Entry) error {
	key := stateKey(b.Name, b.generation, entry.Player)
	s := b.players[key]
	if s == nil {
		value, revision, err := loadStored[held[S]](ctx, b.store, key)
		if err != nil {
			return err
		}
		s = &slot[S]{held: value, revision: revision}
		b.players[key] = s
	}
	for i := range entry.Events {
		switch e := &entry.Events[i]; {
		case e.Version <= s.Version:
		case e.Type == event.Erased:
			if err := b.store.purge(ctx, key); err != nil {
				return err
			}
			*s = slot[S]{}
		default:
			b.Fold(&s.State, e)
			s.Format, s.Version, s.changed = projectionFormat, e.Version, true
		}
	}
	b.events += len(entry.Events)
	if b.Progress != nil {
		b.Progress(len(entry.Events))
	}
	return nil
}

func (b *batch[S]) save(ctx context.Context) error {
	var writers errgroup.Group
	writers.SetLimit(batchWriters)
	for key, s := range b.players {
		if s.changed {
			writers.Go(func() error { return saveStored(ctx, b.store, key, s.held, s.revision) })
		}
	}
	clear(b.players)
	b.events = 0
	return writers.Wait()
}

// entries yields the present values of the keys that match a pattern.
func (s *store) entries(ctx context.Context, pattern string) iter.Seq2[jetstream.KeyValueEntry, error] {
	return func(yield func(jetstream.KeyValueEntry, error) bool) {
		watcher, err := s.bucket.Watch(ctx, pattern, jetstream.IgnoreDeletes())
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() {
			_ = watcher.Stop() // it fails only if the watch has ended
			for range watcher.Updates() {
				continue // frees a delivery that waits for room
			}
		}()
		for entry := range watcher.Updates() {
			if entry == nil || !yield(entry, nil) {
				return
			}
		}
		yield(nil, cmp.Or(ctx.Err(), nats.ErrConnectionClosed))
	}
}
