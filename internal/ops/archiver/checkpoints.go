package archiver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/projector"
)

const (
	// batchSize is how many players are held at once. Their checkpoints then share a few syncs.
	batchSize = 128
	// loads is how many are read at once, which leaves the broker time for the game.
	loads        = 16
	writeTimeout = 5 * time.Second
)

// checkpoint makes sure that each player can be folded from a record after a part.
func (r *run) checkpoint(ctx context.Context, p *part) error {
	slices.Sort(p.bases)
	for players := range slices.Chunk(slices.Compact(p.bases), batchSize) {
		makers := make([]*checkpoint.Maker, len(players))
		for i, player := range players {
			makers[i] = checkpoint.New(player)
		}
		// A player who has acted meanwhile is left for the next round, which has only their latest records to read.
		for len(makers) > 0 {
			var err error
			if makers, err = r.tryCheckpoints(ctx, makers, p.through); err != nil {
				return err
			}
		}
	}
	return nil
}

// tryCheckpoints returns the players whose checkpoint another write came before.
func (r *run) tryCheckpoints(
	ctx context.Context, makers []*checkpoint.Maker, through uint64,
) ([]*checkpoint.Maker, error) {
	if err := r.load(ctx, makers); err != nil {
		return nil, err
	}
	makers = slices.DeleteFunc(makers, func(m *checkpoint.Maker) bool { return m.Base > through })
	// A checkpoint of a player who has lost their last records would make them seem whole.
	if _, _, err := r.voucher.Vouch(ctx); err != nil {
		return nil, err
	}
	isLate := make([]bool, len(makers))
	var writers errgroup.Group
	for i, m := range makers {
		writers.Go(func() error {
			err := r.store(ctx, m)
			if isLate[i] = errors.Is(err, eventlog.ErrConflict); isLate[i] {
				return nil
			}
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		return nil, err
	}
	var late []*checkpoint.Maker
	for i, m := range makers {
		if isLate[i] {
			late = append(late, m)
		}
	}
	r.totals.Checkpoints += len(makers) - len(late)
	return late, nil
}

func (r *run) load(ctx context.Context, makers []*checkpoint.Maker) (err error) {
	if r.timeline, err = catchup.OpenTimeline(ctx, r.log, r.timeline); err != nil {
		return err
	}
	var readers errgroup.Group
	readers.SetLimit(loads)
	for _, m := range makers {
		readers.Go(func() error { return m.Load(ctx, r.log, r.timeline) })
	}
	switch err = readers.Wait(); {
	case errors.Is(err, projector.ErrUnknownRevision): // it was published just now
		return fmt.Errorf("%w: %w", outage.ErrInterrupted, err)
	case errors.Is(err, eventlog.ErrDamaged):
		return fmt.Errorf("%w; %s", err, damage.Advice)
	}
	return err
}

func (r *run) store(ctx context.Context, m *checkpoint.Maker) error {
	if m.Player.Version == 0 {
		return fmt.Errorf("%w: the last record of player %s cannot be read; %s",
			eventlog.ErrDamaged, m.Player.ID, damage.Advice)
	}
	record, err := m.Record()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if _, err = r.log.Append(ctx, record, m.Player.Seq); errors.Is(err, eventlog.ErrFull) {
		return fmt.Errorf("checkpoints need room before a trim can make any, so raise --max-bytes for now: %w", err)
	}
	return err
}
