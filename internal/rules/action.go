package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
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
	// blindCount is the count that was accepted with no draw made, or 0.
	blindCount amount.Amount
	// mostDraws is how many draws the action could take so far.
	mostDraws int64
	// isApplied says that the decider has applied the event, in steps.
	isApplied bool
	// by is the timer that tries the action, or "".
	by string
	// isDry has the decider only look for a refusal, and ignore an offer's schedule. It then changes nothing.
	isDry bool
	// lack is how much of one item a refusal found missing, if that is why.
	lack game.Entry
}

// decider checks an action, and fills in its event.
type decider func(d *decision) *wire.Error

var refuse = protocol.Refuse

// always decides an action that needs no check.
func always(*decision) *wire.Error { return nil }

// Act carries out an action. After a refusal the run must be thrown away.
func (r *Run) Act(request wire.Request) *wire.Error { return r.act(request, "") }

func (r *Run) act(request wire.Request, by string) *wire.Error {
	if request.Instance == "" {
		request.Instance = r.Player.Rules.Contents[0].ID
	}
	d := &decision{Run: r, request: request, by: by}
	if r.mayDrawEarly(request) {
		// A refusal must not depend on a draw, or it would show one that is then not used up.
		blind := &decision{Run: r.forkBlind(), request: request, by: by}
		if refusal := blind.carryOut(); refusal != nil {
			return refusal
		}
		d.blindCount = countOf(&blind.event)
	}
	return d.carryOut()
}

func (d *decision) carryOut() *wire.Error {
	request := &d.request
	action := protocol.Describe(request.Action)
	d.event = event.Event{
		Type: action.Event, Item: request.Item, By: d.by, Device: request.Device, Reason: request.Reason,
		Transaction: request.Transaction, Purchase: request.Purchase, Prize: request.Prize,
	}
	if !action.OnPlayer {
		if refusal := d.enter(); refusal != nil {
			return refusal
		}
		if action.Sender == protocol.Player && d.by == "" {
			d.prepare()
		}
		d.item = d.in.Content.Item(request.Item)
		d.event.Instance = d.in.ID
		if d.carriesReport() {
			d.takeGifts()
			d.event.Report = reportOf(d.Player, d.in)
		}
	}
	decide := findDecider(request.Action, d.item)
	if decide == nil {
		return refuse(wire.ErrWrongItem, "%s needs %s, which the %s %s is not",
			request.Action, action.Item, d.item.Kind(), request.Item)
	}
	if refusal := decide(d); refusal != nil {
		return refusal
	}
	if d.isApplied {
		d.log(d.event)
	} else {
		d.emit(d.event)
	}
	if d.in != nil && has(d.unpaidCycles, d.in.ID) { // in a warp
		logHalts(d.Run, d.in)
	}
	return nil
}

func (d *decision) prepare() {
	for _, m := range Mechanics {
		if m.prepare(d.Run, d.in) {
			d.concludeBeforehand()
		}
	}
}

// concludeBeforehand leaves goals that draw until after an action on an item, whose refusal must not show a draw.
func (d *decision) concludeBeforehand() {
	d.holdsDraws = d.request.Item != ""
	d.conclude()
	d.holdsDraws = false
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
	if len(request.Items) == 0 && content.Item(request.Item) != nil { // as with most requests
		return nil
	}
	if len(request.Cost) > 0 {
		if refusal := checkItems(content, wire.Request{Action: wire.Revoke, Items: request.Cost}); refusal != nil {
			return refusal
		}
	}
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
		switch item := content.Item(id); {
		case !mechanicOf(item).isGivable():
			return refuse(wire.ErrWrongItem, "the %s %s can be neither given nor taken", item.Kind(), id)
		case isTable(item) && request.Action == wire.Revoke:
			return refuse(wire.ErrWrongItem, "nobody has the table %s; take what its draws gave", id)
		}
	}
	return nil
}
