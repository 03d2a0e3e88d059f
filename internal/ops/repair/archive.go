package repair

import (
	"context"
	"errors"
	"fmt"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// A repair leaves the archive as it is. It writes a checkpoint of a player's archived records,
// and then their later ones.

// readArchive folds what the archive has of the players who have been found since the last call.
func (p *Plan) readArchive(ctx context.Context) error {
	unread := make([][]string, len(p.survey.Marks))
	for id, e := range p.evidence {
		if e.archived == nil {
			e.archived = checkpoint.New(id)
			stream := p.game.Log.Stream(id)
			unread[stream] = append(unread[stream], id)
		}
	}
	for stream, players := range unread {
		if len(players) == 0 {
			continue
		}
		var decoder eventlog.Decoder
		for m, err := range archive.Read(ctx, p.survey.Marks[stream], 0, players...) {
			var record *eventlog.Record
			if err == nil {
				record, err = decoder.Decode(m.Body)
			}
			// The archive may have forgotten only a part of an erased player.
			if record != nil && (record.IsTombstone() || p.survey.Tombstones[m.Player] == 0) {
				entry := &eventlog.Entry{Record: *record, Stream: stream, Seq: m.Seq}
				err = p.evidence[m.Player].archived.Fold(p.rules.timeline, entry)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// checkMarks returns the marks as they are now, or fails if more has been archived since the plan was made.
func (p *Plan) checkMarks(ctx context.Context) ([]archive.Mark, error) {
	marks, err := damage.Marks(ctx, p.game.Log)
	for stream := 0; stream < len(marks) && err == nil; stream++ {
		if marks[stream].Through != p.survey.Marks[stream].Through {
			err = errors.New("more was archived meanwhile; " + damage.Advice + " again")
		}
	}
	return marks, err
}

// writeMarks stores each mark again. That puts back one that is lost, and stops any copy that began before the repair
// from becoming part of the archive.
func (p *Plan) writeMarks(ctx context.Context, marks []archive.Mark) error {
	log := p.game.Log
	for index, mark := range marks {
		if mark.URL == "" {
			continue
		}
		stream := archive.Of(log, index)
		if err := storage.SkipTo(ctx, p.game.JS, log.Game(), index, mark.Through); err != nil {
			return err
		}
		status, err := log.Status(ctx, index)
		if err != nil {
			return err
		}
		if status.State.LastSeq < mark.Through {
			return fmt.Errorf("stream %s ends far before its archive does; run `idlewell restore`", status.Config.Name)
		}
		if status.State.FirstSeq > mark.Seq { // the stream has been emptied
			mark.Seq = 0
		}
		mark.Sealed = true
		if mark, err = stream.Save(ctx, mark); err != nil {
			return err
		}
		if err := stream.Trim(ctx, mark); err != nil {
			return err
		}
	}
	return nil
}
