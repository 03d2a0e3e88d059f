package archiver

import (
	"context"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
)

// Forget takes a player out of the archive, if there is one, once their tombstone is in the log. No reader is given
// their records from then on. If it fails or is cut short, the next Run finishes the work.
func Forget(ctx context.Context, log *eventlog.Log, player string) error {
	// A new mark also keeps any file that was read before the tombstone from becoming part of the archive.
	// An archive that starts later finds only the tombstone.
	stream := archive.Of(log, log.Stream(player))
	mark, err := stream.Change(ctx, func(m *archive.Mark) { m.Erased = append(m.Erased, player) })
	if err != nil || mark.URL == "" {
		return err
	}
	files, err := archive.Open(mark)
	if err == nil {
		err = forget(ctx, stream, files)
	}
	if err != nil {
		return fmt.Errorf(
			"player %s is erased from the game, and the next run of the archive takes them out of that: %w",
			player, err)
	}
	return nil
}

// forget finishes the erasures that an archive's mark lists.
func forget(ctx context.Context, stream archive.Stream, files *archive.Archive) error {
	opened := files.Mark()
	if err := files.Forget(ctx, opened.Erased); err != nil {
		return err
	}
	// Any other place may be only a copy.
	_, err := stream.Change(ctx, func(m *archive.Mark) {
		if m.URL == files.URL() {
			m.Erased = slices.DeleteFunc(m.Erased, func(player string) bool {
				return slices.Contains(opened.Erased, player)
			})
		}
	})
	return err
}

func (r *run) forgetPending(ctx context.Context) error {
	mark, err := r.stream.Mark(ctx)
	if err != nil || len(mark.Erased) == 0 {
		return err
	}
	files, err := archive.OpenAt(mark, mark.URL)
	if err == nil {
		err = forget(ctx, r.stream, files)
	}
	if err == nil {
		r.totals.Erased += len(mark.Erased)
	}
	return err
}

// forgetAll takes every erased player out of a copy of the archive, which may be from before their erasure.
func (r *run) forgetAll(ctx context.Context, files *archive.Archive) error {
	var erased []string
	for entry, err := range r.log.Replay(ctx, eventlog.ReplayOptions{Latest: true}) {
		if err != nil {
			return err
		}
		if entry.Stream == r.stream.Index && entry.IsTombstone() {
			erased = append(erased, entry.Player)
		}
	}
	return files.Forget(ctx, erased)
}
