// Package history answers questions about the past from the log alone: a
// player's state at any time, an absence step by step, whether all that is
// stored agrees with the rules, and what other rules would have paid.
package history

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

// History reads one game's past. It is not safe for concurrent use.
type History struct {
	Log *eventlog.Log
	// Scope narrows what reads every player: Verify, Rebuild, WhatIf and Removals.
	Scope byplayer.Scope
	// Meter, which may be nil, counts the work.
	Meter    *progress.Meter
	timeline game.Timeline
}

// Open reads the timeline.
func Open(ctx context.Context, log *eventlog.Log) (*History, error) {
	timeline, err := catchup.OpenTimeline(ctx, log, nil)
	if err == nil && len(timeline) == 0 {
		err = fmt.Errorf("game %s has no rules yet", log.Game())
	}
	return &History{Log: log, timeline: timeline}, err
}

// Timeline returns the timeline as far as it has been read.
func (h *History) Timeline() game.Timeline { return h.timeline }

// covered yields entries once the timeline reaches their revision, as the game may be running.
func (h *History) covered(
	ctx context.Context, entries iter.Seq2[*eventlog.Entry, error],
) iter.Seq2[*eventlog.Entry, error] {
	return func(yield func(*eventlog.Entry, error) bool) {
		for entry, err := range entries {
			if err == nil && entry.Revision > len(h.timeline) {
				var longer game.Timeline
				if longer, err = catchup.OpenTimeline(ctx, h.Log, h.timeline); err == nil {
					h.timeline = longer
				}
			}
			if err == nil {
				h.Meter.Add(1)
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

// Records yields all of a player's records, or an error that is wire.ErrUnknownPlayer.
func (h *History) Records(ctx context.Context, player string) iter.Seq2[*eventlog.Entry, error] {
	return func(yield func(*eventlog.Entry, error) bool) {
		last, err := h.Log.Last(ctx, player)
		if err == nil && last == nil {
			err = protocol.Refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", player)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		if last.IsTombstone() { // the archive may not have forgotten them yet
			last.Checkpoint = nil
			yield(last, nil)
			return
		}
		h.covered(ctx, h.Log.Read(ctx, player, 0, last.Seq))(yield)
	}
}

// Walk folds a player's events one by one. It calls before with the player as
// they are before each, and stops if that returns false.
func (h *History) Walk(
	ctx context.Context, id string, before func(*projector.Player, *event.Event) bool,
) (p *projector.Player, complete bool, err error) {
	p = &projector.Player{ID: id}
	for entry, err := range h.Records(ctx, id) {
		if err == nil && entry.IsTombstone() {
			err = protocol.Refuse(wire.ErrUnknownPlayer, "player %q has been erased", id)
		}
		if err != nil {
			return nil, false, err
		}
		for i := range entry.Events {
			if !before(p, &entry.Events[i]) {
				return p, false, nil
			}
			if err := h.foldEvents(p, entry, entry.Events[i:i+1]); err != nil {
				return nil, false, err
			}
		}
	}
	return p, true, nil
}

func (h *History) foldEvents(p *projector.Player, of *eventlog.Entry, events []event.Event) error {
	part := *of
	part.Events, part.Request = events, nil
	if events[len(events)-1].Version != of.Events[len(of.Events)-1].Version {
		part.State = nil
	}
	return catchup.Fold(h.timeline, p, &part)
}

// foldEach folds a record that is not stored, with a call before each event.
func (h *History) foldEach(
	p *projector.Player, record *eventlog.Record, before func(*projector.Player, *event.Event),
) error {
	for i := range record.Events {
		before(p, &record.Events[i])
		if err := h.foldEvents(p, &eventlog.Entry{Record: *record}, record.Events[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// StateAt returns a player's state at a time on their own clock, after all events of that millisecond.
func (h *History) StateAt(ctx context.Context, id string, at int64) (*wire.State, error) {
	p, complete, err := h.Walk(ctx, id, func(_ *projector.Player, e *event.Event) bool { return e.At <= at })
	if err != nil {
		return nil, err
	}
	if p.Version == 0 {
		return nil, protocol.Refuse(wire.ErrUnknownPlayer, "player %q had not acted by then", id)
	}
	// While there is a later event, the log says when the rules changed for this player.
	timeline := h.timeline
	if !complete {
		timeline = timeline[:p.Revision]
	}
	return Present(timeline, p, at-p.Skipped).State(), nil
}

// StateAtTyped is StateAt for a time as people type it. "now" and "2h ago" are by the player's clock.
func (h *History) StateAtTyped(ctx context.Context, id, text string, now int64) (*wire.State, error) {
	clock, err := h.lifetime(ctx, id, now)
	if err != nil {
		return nil, err
	}
	at, err := duration.ParseTime(text, clock.To)
	if err != nil {
		return nil, err
	}
	return h.StateAt(ctx, id, at)
}

// Window is a time on a player's clock.
type Window struct{ From, To int64 }

// lifetime runs from a player's first event to a real time.
func (h *History) lifetime(ctx context.Context, id string, now int64) (life Window, err error) {
	p, _, err := h.Walk(ctx, id, func(_ *projector.Player, e *event.Event) bool {
		life.From = cmp.Or(life.From, e.At)
		return true
	})
	if err == nil {
		life.To = max(now+p.Skipped, p.At)
	}
	return life, err
}

// Present moves a copy of a player who has events to a real time.
func Present(timeline game.Timeline, p *projector.Player, now int64) *projector.Player {
	return catchup.Decide(catchup.Rules{Timeline: timeline}, p, wire.Request{Action: wire.ReadState}, now).Present
}
