package history

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

const snapshotWriters = 32

// Rebuild replaces every snapshot with one made from the log alone. Workers may
// run meanwhile: a snapshot that is behind costs them only the records after it.
func (h *History) Rebuild(ctx context.Context, snapshots *projector.Snapshots) (totals Totals, err error) {
	s, err := h.startSweep(ctx)
	if err != nil {
		return totals, err
	}
	var mu sync.Mutex
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(snapshotWriters)
	err = s.eachFolded(ctx, func(_ game.Timeline, p *projector.Player, events int) error {
		writers.Go(func() error {
			// A snapshot of a log that has been replaced would make its player seem to have lost records.
			if err := s.checkEpoch(); err != nil {
				return err
			}
			return save(ctx, snapshots, p)
		})
		mu.Lock()
		defer mu.Unlock()
		totals.add(Totals{Players: 1, Events: events, Snapshots: 1})
		return nil
	})
	return totals, cmp.Or(writers.Wait(), err)
}

func save(ctx context.Context, snapshots *projector.Snapshots, p *projector.Player) (err error) {
	for range 3 { // a worker may save the same player at the same moment
		err = snapshots.Save(ctx, p)
		if !errors.Is(err, jetstream.ErrKeyExists) && !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			break
		}
	}
	if errors.Is(err, nats.ErrMaxPayload) {
		return nil // such a player always loads from the log
	}
	return err
}
