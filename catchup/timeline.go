package catchup

import (
	"context"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
)

// LoadTimeline returns known, which may be nil, with the revisions that the
// broker holds after it.
func LoadTimeline(ctx context.Context, log *eventlog.Log, known game.Timeline) (game.Timeline, error) {
	files, err := log.GameFiles(ctx, len(known))
	if err != nil {
		return nil, err
	}
	timeline := slices.Clip(known)
	for _, file := range files {
		g, err := game.Parse(fmt.Sprintf("revision %d of the rules", len(timeline)+1), file.Source)
		if err != nil {
			return nil, fmt.Errorf("this release cannot read the game's rules: %w", err)
		}
		g.Hash = file.Hash // the name that records know it by
		timeline = append(timeline, game.Revision{Game: g, At: file.At})
	}
	return timeline, nil
}

// Publish appends a revision to the broker's timeline, and returns the longer
// one. It fails with eventlog.ErrConflict if the timeline has grown meanwhile.
func Publish(ctx context.Context, log *eventlog.Log, timeline game.Timeline, revision game.Revision) (game.Timeline, error) {
	if err := timeline.Admits(revision.Game); err != nil {
		return nil, err
	}
	file := eventlog.GameFile{Hash: revision.Game.Hash, At: revision.At, Source: revision.Game.Source}
	if err := log.AppendGameFile(ctx, file, len(timeline)); err != nil {
		return nil, err
	}
	return append(slices.Clip(timeline), revision), nil
}
