package backup

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/store/damage"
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

// fill has one writer for each partition, so that a player's records stay in order.
func fill(ctx context.Context, log *eventlog.Log, from io.Reader, meter *progress.Meter) (*Summary, error) {
	writers, writing := errgroup.WithContext(ctx)
	queues := make([]chan *eventlog.Record, log.Layout().Partitions)
	for i := range queues {
		queues[i] = make(chan *eventlog.Record, 256)
		writers.Go(func() (err error) {
			last := map[string]uint64{}
			for record := range queues[i] {
				last[record.Player], err = log.Append(writing, record, last[record.Player])
				if err != nil {
					return err
				}
				meter.Add(1)
			}
			return nil
		})
	}
	summary, files, readErr := read(from, func(record *eventlog.Record) error {
		select {
		case queues[log.Partition(record.Player)] <- record:
			return nil
		case <-writing.Done():
			return context.Cause(writing)
		}
	})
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
