// Package loader builds a player from a snapshot and the records after it. Its public face is catchup.Loader.
package loader

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/projector"
)

// Log is what a load needs of eventlog.Log.Recent.
type Log interface {
	Last(ctx context.Context, player string) (*eventlog.Entry, error)
	Read(ctx context.Context, player string, first, last uint64) iter.Seq2[*eventlog.Entry, error]
}

// Snapshots is what it needs of projector.Snapshots.
type Snapshots interface {
	Load(ctx context.Context, player string, timeline game.Timeline) (*projector.Player, error)
}

// Loader builds players.
type Loader struct {
	Log Log
	// Snapshots may be nil.
	Snapshots Snapshots
	Fold      func(game.Timeline, *projector.Player, *eventlog.Entry) error
}

// Load is catchup.Loader.Load.
func (l Loader) Load(
	ctx context.Context, timeline game.Timeline, id string, known *projector.Player,
) (p *projector.Player, folded int, err error) {
	// The snapshot is read first, so the log can only be behind it if something is lost.
	if known == nil && l.Snapshots != nil {
		known, _ = l.Snapshots.Load(ctx, id, timeline) // without one, the log has it all
	}
	last, err := l.Log.Last(ctx, id)
	if err != nil {
		return &projector.Player{ID: id}, 0, err
	}
	for {
		p, folded, err = l.loadUpTo(ctx, timeline, id, known, last)
		if !errors.Is(err, eventlog.ErrDamaged) {
			return p, folded, err
		}
		// A trim may have come meanwhile, and then a checkpoint has too.
		later, laterErr := l.Log.Last(ctx, id)
		if laterErr != nil {
			return p, 0, laterErr
		}
		if later == nil || last != nil && later.Seq <= last.Seq {
			return p, folded, err
		}
		last = later
	}
}

func (l Loader) loadUpTo(
	ctx context.Context, timeline game.Timeline, id string, known *projector.Player, last *eventlog.Entry,
) (p *projector.Player, folded int, err error) {
	if err := checkReaches(last, known); err != nil || last == nil {
		return &projector.Player{ID: id}, 0, err
	}
	if known != nil && known.Seq == last.Seq && isAfter(known, last) {
		return known, 0, nil
	}
	if last.Checkpoint != nil {
		p = &projector.Player{ID: id}
		return p, 1, l.Fold(timeline, p, last)
	}
	if known != nil && known.Version > 0 && known.Seq < last.Seq {
		p = known.Clone()
		if folded, err = l.foldTail(ctx, timeline, p, last); !errors.Is(err, errForeign) {
			return p, folded, err
		}
	}
	p = &projector.Player{ID: id}
	folded, err = l.foldTail(ctx, timeline, p, last)
	return p, folded, err
}

// checkReaches fails if a player's records end before a state that was made from them.
func checkReaches(last *eventlog.Entry, known *projector.Player) error {
	switch {
	case known == nil || known.Version == 0:
		return nil
	case last == nil:
		return &damage.Gap{Player: known.ID, Reached: known.Version}
	case last.IsTombstone() || lastVersion(last) >= known.Version:
		return nil
	}
	return &damage.Gap{Player: known.ID, After: lastVersion(last), Reached: known.Version, Seq: last.Seq}
}

func lastVersion(entry *eventlog.Entry) int64 { return entry.Events[len(entry.Events)-1].Version }

// errForeign means that a state did not come from this log, as after a restore, or that its record is archived.
var errForeign = errors.New("the state does not match the log")

// isAfter reports whether p can be the state after an entry.
func isAfter(p *projector.Player, entry *eventlog.Entry) bool {
	e := &entry.Events[len(entry.Events)-1]
	return p.Seq == entry.Seq && p.Version == e.Version && p.At == e.At &&
		p.Revision == entry.Revision && p.Edition == entry.Edition
}

func (l Loader) foldTail(
	ctx context.Context, timeline game.Timeline, p *projector.Player, last *eventlog.Entry,
) (folded int, err error) {
	anchored, hasGap := p.Version == 0, false
	for entry, err := range l.Log.Read(ctx, p.ID, p.Seq, last.Seq) {
		switch {
		case err != nil:
			return 0, err
		case !anchored && !isAfter(p, entry):
			return 0, errForeign
		case !anchored:
			anchored = true
		case entry.Checkpoint != nil || entry.IsTombstone() || !hasGap && record.Follows(&entry.Record, p.Version):
			if err := l.Fold(timeline, p, entry); err != nil {
				return 0, err
			}
			folded, hasGap = folded+1, false
		default: // what is missing may be archived, and then a checkpoint is to come
			hasGap = true
		}
	}
	if hasGap {
		return 0, &damage.Gap{Player: p.ID, After: p.Version, Reached: lastVersion(last), Seq: last.Seq}
	}
	if p.Seq != last.Seq {
		return 0, fmt.Errorf("the records of player %s changed while they were read", p.ID)
	}
	return folded, nil
}
