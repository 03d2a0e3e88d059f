package catchup

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// Fold applies a stored record to p. It takes every amount from the events and
// derives only progress and what generators hold and make, so mending a fault in the
// rules' code rewrites nobody's balance. After an error p is in no defined state.
func Fold(timeline game.Timeline, p *projector.Player, entry *eventlog.Entry) error {
	if err := fold(timeline, p, entry); err != nil {
		return fmt.Errorf("player %s, stream %d, sequence %d: %w", p.ID, entry.Stream, entry.Seq, err)
	}
	return nil
}

func fold(timeline game.Timeline, p *projector.Player, entry *eventlog.Entry) error {
	inForce, err := timeline.Load(entry.Revision)
	if err != nil {
		return err
	}
	if inForce == nil {
		return projector.ErrUnknownRevision
	}
	if entry.IsTombstone() {
		*p = projector.Player{
			ID: p.ID, Version: entry.Events[0].Version, At: entry.Events[0].At, Seq: entry.Seq, Erased: true,
		}
		p.Bind(entry.Revision, inForce)
		return nil
	}
	if entry.Checkpoint != nil {
		return foldCheckpoint(timeline, p, entry)
	}
	if entry.Events[0].Type == event.Restored {
		return foldRestored(timeline, p, entry)
	}
	rules.SetEdition(p, entry.Edition)
	p.Chance.Seed = cmp.Or(entry.Seed, p.Chance.Seed)
	replay := newStepper(rules.Run{Player: p, Timeline: timeline, Replaying: true})
	for i := range entry.Events {
		e := &entry.Events[i]
		if p.Version == 0 {
			p.At, p.Enrolment = e.At, rules.EnrolmentOf(e)
			p.Bind(entry.Revision, inForce)
		}
		replay.flow(e.At)
		if err := replay.Replay(e); err != nil {
			return err
		}
	}
	return p.Stored(&entry.Record, entry.Seq)
}

// foldCheckpoint takes the state only for a player who is short of it.
func foldCheckpoint(timeline game.Timeline, p *projector.Player, entry *eventlog.Entry) error {
	if p.Version < entry.Checkpoint.Last.Version {
		kept, err := projector.UnmarshalSnapshot(entry.Checkpoint.State, timeline)
		if errors.Is(err, projector.ErrNoSnapshot) {
			return fmt.Errorf("%w: the checkpoint cannot be read", eventlog.ErrDamaged)
		}
		if err != nil {
			return err
		}
		*p = *kept
		p.Bind(p.Revision, p.Rules)
	}
	p.Seq = entry.Seq
	return nil
}
