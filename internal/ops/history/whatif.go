package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/projector"
)

// life is a player under one set of rules.
type life struct {
	rules  game.Timeline
	names  renaming
	player *projector.Player
	earned amount.Map
}

type twin struct {
	before, after life
	// skipped and now follow the recorded player.
	skipped, now int64
	refused      map[Refusal]int
}

// WhatIf plays every recorded request under the rules in force at now and under
// other rules, each from the start, and compares the two. It writes nothing.
func (h *History) WhatIf(ctx context.Context, other *game.Game, now int64) (*Comparison, error) {
	if err := h.timeline.Admits(other); err != nil {
		return nil, err
	}
	present, err := h.timeline.Load(h.timeline.InForce(now))
	if err != nil {
		return nil, err
	}
	before, after := life{rules: game.Timeline{{Game: present}}}, life{rules: game.Timeline{{Game: other}}}
	before.names, after.names = renaming{}, renaming{}
	for revision := range h.timeline.InForce(now) {
		before.names.follow(h.timeline.Game(revision + 1))
	}
	maps.Copy(after.names, before.names)
	after.names.follow(other)

	s, err := h.startSweep(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	all, leftOut := tally{earnings: map[string]*changes{}, refusals: map[Refusal]Refusal{}}, 0
	err = s.eachPlayer(ctx, func(_ game.Timeline, id string, records byplayer.Records) error {
		t := &twin{before: before, after: after}
		err := t.live(id, records)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case errors.Is(err, errBridged):
			leftOut++
		case errors.Is(err, errNoPast):
		case err != nil:
			return err
		default:
			all.add(id, t.before.earned, t.after.earned, t.refused)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	comparison := all.comparison()
	comparison.LeftOut, comparison.Scope = leftOut, h.Scope
	comparison.Removals, err = h.Removals(ctx, present, other, now)
	return comparison, err
}

// Why a player has no twin.
var (
	errBridged = errors.New("a repair has put a snapshot in place of some requests")
	errNoPast  = errors.New("the player is erased, or has no whole record")
)

// live plays all of a player's requests in both lives.
func (t *twin) live(id string, records byplayer.Records) error {
	t.before.player, t.after.player = &projector.Player{ID: id}, &projector.Player{ID: id}
	hasPlayed := false
	for entry, err := range records {
		switch {
		case err != nil:
			return err
		case entry.State != nil:
			return errBridged
		case entry.IsTombstone():
			return errNoPast
		}
		if err := t.play(entry); err != nil {
			return fmt.Errorf("player %s, sequence %d: %w", id, entry.Seq, err)
		}
		hasPlayed = true
	}
	if !hasPlayed {
		return errNoPast
	}
	t.before.finish(t.now)
	t.after.finish(t.now)
	t.before.earned = t.after.names.translateEarnings(t.before.earned, t.after.earned)
	return nil
}

func (t *twin) play(entry *eventlog.Entry) error {
	before, request, err := t.before.play(entry, t.skipped)
	if err != nil {
		return err
	}
	after, _, err := t.after.play(entry, t.skipped)
	for i, action := range protocol.ActionsOf(request) {
		if refusal := refusalOf(after, i); refusal != nil && refusalOf(before, i) == nil {
			if t.refused == nil {
				t.refused = map[Refusal]int{}
			}
			t.refused[Refusal{Action: action.Action, Item: action.Item, Code: refusal.Code}]++
		}
	}
	last := &entry.Events[len(entry.Events)-1]
	t.skipped += skipOf(entry)
	t.now = last.At - t.skipped
	return err
}

// refusalOf returns why the i-th action of a request was refused, or nil.
func refusalOf(outcome catchup.Outcome, i int) *wire.Error {
	if reply, _, _ := outcome.Reply(wire.Request{}); i < len(reply.Results) { // only the read of the rules can fail
		return reply.Results[i].Error
	}
	if outcome.Refusal != nil && outcome.Refusal.Index != nil && *outcome.Refusal.Index != i {
		return nil
	}
	return outcome.Refusal
}

func (l *life) play(entry *eventlog.Entry, skipped int64) (catchup.Outcome, wire.Request, error) {
	// Both lives have the same luck. It is the player's own if they had a seed from the start.
	rules := catchup.Rules{Timeline: l.rules, Seed: l.player.ID}
	entry = l.names.translateResults(entry, l.player, l.rules[0].Game)
	outcome, request, err := redo(rules, l.player, entry, skipped, l.adapt)
	if outcome.Record != nil {
		l.player = outcome.Next
		l.count(outcome.Record.Events)
	}
	return outcome, request, err
}

// adapt has a request fit this life's rules.
func (l *life) adapt(request *wire.Request) {
	request.Rules, request.Receipt, request.Version = "", "", nil
	l.names.translate(request, l.player, l.rules[0].Game)
	for i := range request.Actions {
		l.adapt(&request.Actions[i])
	}
}

func (l *life) count(events []event.Event) {
	for i := range events {
		l.earned.AddAll(display.Produced(&events[i]))
	}
}

// finish counts the time after the last request that was accepted.
func (l *life) finish(now int64) {
	if l.player.Version == 0 {
		return
	}
	if record, next := catchup.Expire(catchup.Rules{Timeline: l.rules}, l.player, now); record != nil {
		l.player = next
		l.count(record.Events)
	}
	for in := range l.player.Active {
		for _, stretch := range catchup.Stretches(l.player, in.ID, now+l.player.Skipped) {
			l.earned.AddAll(stretch.Earned)
		}
	}
}
