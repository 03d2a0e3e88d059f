package catchup

import (
	"context"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
)

// OpenTimeline returns known, which may be nil, with the revisions that the
// broker holds after it. Each is parsed when it is needed: see [game.Timeline.Defer].
//
// It parses the newest, and any that extends a known timeline. So rules from a
// later release are an error here, and not in some player's request.
func OpenTimeline(ctx context.Context, log *eventlog.Log, known game.Timeline) (game.Timeline, error) {
	timeline := known
	for {
		file, err := log.GameFile(ctx, len(timeline)+1)
		if err != nil {
			return nil, err
		}
		if file == nil {
			break
		}
		timeline = timeline.Defer(file.Source, file.Hash, file.At)
	}
	firstChecked := len(known) + 1
	if len(known) == 0 {
		firstChecked = len(timeline)
	}
	for revision := firstChecked; revision <= len(timeline); revision++ {
		if _, err := timeline.Load(revision); err != nil {
			return nil, err
		}
	}
	return timeline, nil
}

// LoadTimeline is OpenTimeline, but parses each new revision at once and keeps
// it in its Game. That suits a program that needs them all.
func LoadTimeline(ctx context.Context, log *eventlog.Log, known game.Timeline) (game.Timeline, error) {
	files, err := log.GameFiles(ctx, len(known))
	if err != nil {
		return nil, err
	}
	timeline := slices.Clip(known)
	for _, file := range files {
		g, err := game.ParseStored(fmt.Sprintf("revision %d of the rules", len(timeline)+1), file.Source)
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
func Publish(
	ctx context.Context, log *eventlog.Log, timeline game.Timeline, revision game.Revision,
) (game.Timeline, error) {
	if err := timeline.Admits(revision.Game); err != nil {
		return nil, err
	}
	file := eventlog.GameFile{Hash: revision.Game.Hash, At: revision.At, Source: revision.Game.Source}
	if err := log.AppendGameFile(ctx, file, len(timeline)); err != nil {
		return nil, err
	}
	return append(slices.Clip(timeline), revision), nil
}
