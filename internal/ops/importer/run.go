package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// underWay is how many players are sent at once. Their appends then share a sync.
const underWay = 512

// Totals counts the players of a file.
type Totals struct {
	New int `json:"new"`
	// Existing counts those who were left as they are, be it from an earlier run.
	Existing int `json:"existing"`
}

// Import has the workers create each player of a file that has passed Check. It is safe to repeat.
func (f File) Import(ctx context.Context, game *client.Client, meter *progress.Meter) (Totals, error) {
	return f.count(ctx, meter, func(ctx context.Context, r *row) (bool, error) {
		_, err := game.Backend(r.player).Do(ctx, r.request())
		if errors.Is(err, wire.ErrAlreadyExists) || errors.Is(err, wire.ErrErased) {
			return false, nil
		}
		return true, err
	})
}

// Preview says what Import would do, and writes nothing.
func (f File) Preview(ctx context.Context, log *eventlog.Log, meter *progress.Meter) (Totals, error) {
	return f.count(ctx, meter, func(ctx context.Context, r *row) (bool, error) {
		last, err := log.Last(ctx, r.player)
		return last == nil, err
	})
}

func (f File) count(
	ctx context.Context, meter *progress.Meter, do func(context.Context, *row) (isNew bool, err error),
) (totals Totals, err error) {
	var mu sync.Mutex
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(underWay)
	err = f.each(func(r *row) bool {
		senders.Go(func() error {
			if len(r.faults) > 0 {
				return fmt.Errorf("%s:%d has changed since it was checked", f.Name, r.line)
			}
			isNew, err := do(sending, r)
			if err != nil {
				return fmt.Errorf("%s:%d: %w", f.Name, r.line, err)
			}
			meter.Add(1)
			mu.Lock()
			defer mu.Unlock()
			if isNew {
				totals.New++
			} else {
				totals.Existing++
			}
			return nil
		})
		return sending.Err() == nil
	})
	failure := senders.Wait()
	return totals, cmp.Or(ctx.Err(), failure, err)
}
