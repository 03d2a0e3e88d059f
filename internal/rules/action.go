package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// decision is an action that is being decided.
type decision struct {
	*Run
	request wire.Request
	// event is the action's, for the decider to fill in.
	event event.Event
	// in and item are those that the request names. in is nil for an action on the player as a whole.
	in   *Instance
	item game.Item
}

// decider checks an action, and fills in its event.
type decider func(d *decision) *wire.Error

var refuse = protocol.Refuse

// always decides an action that needs no check.
func always(*decision) *wire.Error { return nil }

// Act carries out an action. After a refusal the run must be thrown away.
func (r *Run) Act(request wire.Request) *wire.Error {
	if request.Instance == "" {
		request.Instance = r.Player.Rules.Contents[0].ID
	}
	action := protocol.Describe(request.Action)
	d := &decision{Run: r, request: request}
	d.event = event.Event{Type: action.Event, Item: request.Item, Reason: request.Reason}
	if !action.OnPlayer {
		if refusal := d.enter(); refusal != nil {
			return refusal
		}
		d.item = d.in.Content.Item(request.Item)
		d.event.Instance = d.in.ID
		d.event.Report = d.report()
	}
	decide := findDecider(request.Action, d.item)
	if decide == nil {
		return refuse(wire.ErrWrongItem, "%s needs %s, which the %s %s is not",
			request.Action, action.Item, d.item.Kind(), request.Item)
	}
	if refusal := decide(d); refusal != nil {
		return refusal
	}
	r.emit(d.event)
	return nil
}

func findDecider(action wire.Action, item game.Item) decider {
	for _, m := range Mechanics {
		if decide := m.decider(action, item); decide != nil {
			return decide
		}
	}
	return nil
}

// checkItems checks that a content has the items that a request names.
func checkItems(content *game.Content, request wire.Request) *wire.Error {
	ids := slices.Sorted(maps.Keys(request.Items))
	for _, id := range ids {
		item := content.Item(id)
		if item != nil && !isCurrency(item) && !request.Items[id].IsWhole() {
			return refuse(wire.ErrBadRequest, "the %s %s comes in whole units", item.Kind(), id)
		}
	}
	for _, id := range append(ids, request.Item) {
		if id != "" && content.Item(id) == nil {
			hint := ident.Suggest(id, content.ItemIDs())
			return refuse(wire.ErrUnknownItem, "%s has no item %q%s", content.ID, id, hint)
		}
	}
	for _, id := range ids {
		if item := content.Item(id); !mechanicOf(item).isGivable() {
			return refuse(wire.ErrWrongItem, "the %s %s can be neither given nor taken", item.Kind(), id)
		}
	}
	return nil
}
