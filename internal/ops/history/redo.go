package history

import (
	"cmp"
	"errors"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/projector"
)

// redo makes the decision of a record again, at its real time, for a player
// under some timeline. skipped is how far the recorded player's clock was ahead.
func redo(
	rules catchup.Rules, p *projector.Player, entry *eventlog.Entry, skipped int64, edit func(*wire.Request),
) (outcome catchup.Outcome, request wire.Request, err error) {
	last := &entry.Events[len(entry.Events)-1]
	now := last.At - skipOf(entry) - skipped
	rules.AllowSkip, rules.Callback = true, recordedCallbacks(entry)
	rules.Call, rules.Gifts, rules.Notifies = recordedCalls(entry), recordedGifts(entry), last.Type == event.Notified
	rules.Seed = cmp.Or(entry.Seed, rules.Seed)
	if last.Type == event.CaughtUp && p.Version > 0 {
		outcome.Record, outcome.Next = catchup.Part(rules, p, now)
		return outcome, request, nil
	}
	if entry.Request == nil {
		outcome.Record, outcome.Next = catchup.Expire(rules, p, now)
		return outcome, request, nil
	}
	if err := jsonv2.Unmarshal(entry.Request, &request); err != nil || !protocol.IsAction(request.Action) {
		return outcome, request, errors.New("its request cannot be read")
	}
	request.Device, rules.Recorded = record.Device(&entry.Record), record.Results(&entry.Record)
	for i := range min(len(request.Actions), len(entry.Results)) {
		request.Actions[i].ID = entry.Results[i].ID
	}
	edit(&request)
	if request.Action == wire.Import { // its events may be older than its rules
		rules.Timeline = rules.Timeline[:min(len(rules.Timeline), entry.Revision)]
		if request.Save != nil && request.Save.LastSeen != 0 {
			now = max(now, rules.Timeline[len(rules.Timeline)-1].At)
		}
	}
	return catchup.Decide(rules, p, request, now), request, nil
}

// Redo decides a record's request again, at its recorded time, for a player whose past has
// changed. It returns the new record, which is nil if nothing happens, or the refusal.
func Redo(timeline game.Timeline, p *projector.Player, record *eventlog.Record) (*eventlog.Record, error) {
	entry := &eventlog.Entry{Record: *record}
	rules := catchup.Rules{Timeline: timeline, Edition: &record.Edition}
	outcome, _, err := redo(rules, p, entry, p.Skipped, func(r *wire.Request) { r.ID = record.ID })
	if err == nil && outcome.Refusal != nil {
		err = outcome.Refusal
	}
	return outcome.Record, err
}

// skipOf returns how far a record moved its player's clock.
func skipOf(entry *eventlog.Entry) (length int64) {
	for i := range entry.Events {
		length += entry.Events[i].Duration
	}
	return length
}

// recordedCallbacks answers for a studio's callbacks with what they did at the time.
func recordedCallbacks(entry *eventlog.Entry) catchup.Callback {
	used := 0
	return func(_ *projector.Player, in *projector.Instance, timer *game.Timer, _ amount.Amount) *event.Callback {
		for i := used; i < len(entry.Events); i++ {
			if e := &entry.Events[i]; e.Type == event.TimerExpired && e.Instance == in.ID && e.Item == timer.ID {
				used = i + 1
				return e.Callback
			}
		}
		return nil
	}
}

// recordedCalls answers for a studio's custom actions with what they staged at the time.
func recordedCalls(
	entry *eventlog.Entry,
) func(*projector.Player, *projector.Instance, wire.Request) (*event.Call, *wire.Error) {
	used := 0
	return func(_ *projector.Player, _ *projector.Instance, request wire.Request) (*event.Call, *wire.Error) {
		for i := used; i < len(entry.Events); i++ {
			if e := &entry.Events[i]; e.Call != nil && e.Name == request.Name {
				used = i + 1
				return e.Call, nil
			}
		}
		return nil, protocol.Refuse(wire.ErrCallFailed, "the record has no result of %s", request.Name)
	}
}

// recordedGifts returns the gifts that a record gave, each with as much as fitted.
func recordedGifts(entry *eventlog.Entry) (gifts []wire.Gift) {
	for i := range entry.Events {
		if e := &entry.Events[i]; e.Type == event.Gifted {
			gift := wire.Gift{Name: e.Name, Instance: e.Instance, Reason: e.Reason, Expires: e.Until}
			gift.Items.AddAll(e.Gained)
			gift.Items.AddAll(e.Items)
			gifts = append(gifts, gift)
		}
	}
	return gifts
}
