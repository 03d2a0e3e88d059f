package archiver

import (
	"context"
	"fmt"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// Forget takes a player whose tombstone is in the log out of the archive, if there is one. If it fails or is cut
// short, the next Run finishes the work.
func Forget(ctx context.Context, log *eventlog.Log, player string) error {
	// An archive that starts after this look finds only the tombstone.
	stream := streamOf(log, log.Stream(player))
	if mark, err := stream.Mark(ctx); err != nil || mark.URL == "" {
		return err
	}
	if err := registry.Of(log).BeginErasure(ctx, player); err != nil {
		return err
	}
	if err := forgetIn(ctx, log, stream, []string{player}, archive.Open); err != nil {
		return fmt.Errorf("player %s is erased from the game, and the next run of the archive takes them out of that: %w",
			player, err)
	}
	return nil
}

// forget finishes every erasure that is pending, and counts them.
func forget(ctx context.Context, log *eventlog.Log, url string) (int, error) {
	pending, err := registry.Of(log).Erasures(ctx)
	if err != nil {
		return 0, err
	}
	byStream := make([][]string, log.Layout().Streams)
	for _, player := range pending {
		// The list may have come back with a backup from which a restore has left the tombstone out.
		last, err := log.Last(ctx, player)
		switch {
		case err != nil:
		case last != nil && last.IsTombstone():
			byStream[log.Stream(player)] = append(byStream[log.Stream(player)], player)
		default:
			err = registry.Of(log).EndErasure(ctx, player)
		}
		if err != nil {
			return 0, err
		}
	}
	open := func(mark archive.Mark) (*archive.Archive, error) { return archive.OpenAt(mark, url) }
	count := 0
	for index, players := range byStream {
		if len(players) == 0 {
			continue
		}
		if err := forgetIn(ctx, log, streamOf(log, index), players, open); err != nil {
			return count, err
		}
		count += len(players)
	}
	return count, nil
}

func forgetIn(
	ctx context.Context, log *eventlog.Log, stream archive.Stream, players []string,
	open func(archive.Mark) (*archive.Archive, error),
) error {
	// With the mark stored again, no file that was read before the tombstones can become part of the archive.
	mark, err := stream.Renew(ctx)
	if err != nil {
		return err
	}
	if mark.HasAfter(0) {
		files, err := open(mark)
		if err == nil {
			err = files.Forget(ctx, players, isTombstone)
		}
		if err != nil {
			return err
		}
	}
	for _, player := range players {
		if err := registry.Of(log).EndErasure(ctx, player); err != nil {
			return err
		}
	}
	return nil
}

func isTombstone(m archive.Message) bool {
	record, _ := new(eventlog.Decoder).Decode(m.Body) // a piece of a larger record is none
	return record != nil && record.IsTombstone()
}
