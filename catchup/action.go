package catchup

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
)

var refuse = protocol.Refuse

// decider checks an action in an instance, and fills in its event.
type decider func(r *run, in *projector.Instance, request wire.Request, e *event.Event) *wire.Error

var deciders = map[wire.Action]struct {
	event  event.Type
	decide decider
}{
	wire.Resume:   {event.Resumed, nil},
	wire.Pause:    {event.Paused, nil},
	wire.Buy:      {event.Bought, (*run).buy},
	wire.Start:    {event.Started, (*run).start},
	wire.Stop:     {event.Stopped, (*run).stop},
	wire.Collect:  {event.Collected, (*run).collect},
	wire.Prestige: {event.Prestiged, (*run).prestige},
	wire.Redeem:   {event.Redeemed, (*run).redeem},
	wire.Award:    {event.Awarded, (*run).redeem},
	wire.Finish:   {event.Finished, (*run).finish},
	wire.Grant:    {event.Granted, (*run).grant},
	wire.Revoke:   {event.Revoked, (*run).revoke},
}

// act carries out an action. After a refusal the run must be thrown away.
func (r *run) act(request wire.Request, allowSkip bool) *wire.Error {
	if request.Instance == "" {
		request.Instance = r.player.Rules.Contents[0].ID
	}
	switch request.Action {
	case wire.Skip:
		return r.skip(request, allowSkip)
	case wire.Open:
		return r.open(request)
	case wire.Close:
		return r.close(request)
	}
	in, refusal := r.enter(request)
	if refusal != nil {
		return refusal
	}
	action := deciders[request.Action]
	e := event.Event{Type: action.event, Instance: in.ID, Item: request.Item, Reason: request.Reason}
	now := r.player.At
	returns := in.AwayAt <= now && request.Action != wire.Pause && protocol.SenderOf(request.Action) == protocol.Player
	if returns || request.Action == wire.Resume {
		e.Report = &event.Report{From: in.LastActivity, To: now, Earned: in.Known(in.EarnedSince), Expired: in.Known(in.ExpiredSince)}
		if returns {
			e.Report.AwaySince = new(in.AwayAt)
		}
	}
	if action.decide != nil {
		if refusal := action.decide(r, in, request, &e); refusal != nil {
			return refusal
		}
	}
	r.emit(e)
	return nil
}

// enter returns the request's instance, installed if need be, once it is known
// to have the items that the request names.
func (r *run) enter(request wire.Request) (*projector.Instance, *wire.Error) {
	in, content := r.player.Instance(request.Instance), r.player.Rules.Content(request.Instance)
	if in != nil {
		content = in.Content
	}
	if in != nil && content == nil {
		return nil, refuse(wire.ErrUnknownInstance, "instance %s is of the content %s, which the rules no longer have; the backend can close it", in.ID, in.ContentID)
	}
	if content == nil {
		return nil, r.unknownInstance(request.Instance)
	}
	if refusal := checkItems(content, request); refusal != nil {
		return nil, refusal
	}
	if in != nil {
		return in, nil
	}
	refusal := r.install(content, request)
	return r.player.Instance(request.Instance), refusal
}

func checkItems(content *game.Content, request wire.Request) *wire.Error {
	ids := slices.Sorted(maps.Keys(request.Items))
	for _, id := range ids {
		item := content.Item(id)
		if _, divisible := item.(*game.Currency); item != nil && !divisible && !request.Items[id].IsWhole() {
			return refuse(wire.ErrBadRequest, "the %s %s comes in whole units", item.Kind(), id)
		}
	}
	for _, id := range append(ids, request.Item) {
		if id != "" && content.Item(id) == nil {
			return refuse(wire.ErrUnknownItem, "%s has no item %q%s", content.ID, id, ident.Suggest(id, content.ItemIDs()))
		}
	}
	for _, id := range ids {
		switch item := content.Item(id).(type) {
		case *game.Goal, *game.Offer:
			return refuse(wire.ErrWrongItem, "the %s %s can be neither given nor taken", item.Kind(), id)
		}
	}
	return nil
}

func wrongItem(request wire.Request, item game.Item, needs string) *wire.Error {
	return refuse(wire.ErrWrongItem, "%s needs %s, which the %s %s is not", request.Action, needs, item.Kind(), request.Item)
}

func (r *run) start(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	item := in.Content.Item(request.Item)
	if def, ok := item.(*game.Timer); ok {
		if def.Cost == nil {
			return refuse(wire.ErrNotForSale, "only the backend starts %s", def.ID)
		}
		if refusal := r.checkUnlocked(in, def, def.ID); refusal != nil {
			return refusal
		}
		if _, running := in.Timers[def.ID]; running {
			return refuse(wire.ErrAlreadyRunning, "%s is running", def.ID)
		}
		return r.charge(in, def.Cost, one, e)
	}
	if def, ok := item.(*game.Generator); !ok || def.Mode != game.ModeStart {
		return wrongItem(request, item, "a timer or a generator of mode start")
	}
	switch g := in.Generators[request.Item]; {
	case g.Count.IsZero():
		return refuse(wire.ErrNotOwned, "the player has no %s", request.Item)
	case g.Running:
		return refuse(wire.ErrAlreadyRunning, "%s is running", request.Item)
	}
	return nil
}

func (r *run) stop(in *projector.Instance, request wire.Request, _ *event.Event) *wire.Error {
	item := in.Content.Item(request.Item)
	def, ok := item.(*game.Timer)
	if !ok {
		return wrongItem(request, item, "a timer")
	}
	if def.Cost == nil {
		return refuse(wire.ErrNotForSale, "a player can neither start nor stop %s", def.ID)
	}
	if _, running := in.Timers[def.ID]; !running {
		return refuse(wire.ErrNotRunning, "%s is not running", def.ID)
	}
	return nil
}

func (r *run) collect(in *projector.Instance, request wire.Request, _ *event.Event) *wire.Error {
	item := in.Content.Item(request.Item)
	if def, ok := item.(*game.Generator); !ok || def.Mode != game.ModeCollect {
		return wrongItem(request, item, "a generator of mode collect")
	}
	if in.Generators[request.Item].HeldCycles.IsZero() {
		return refuse(wire.ErrNothingToCollect, "%s holds no cycle", request.Item)
	}
	return nil
}

func (r *run) prestige(in *projector.Instance, _ wire.Request, e *event.Event) *wire.Error {
	if e.Count = in.PrestigeGain(); e.Count.IsZero() {
		return refuse(wire.ErrNothingToGain, "a prestige of %s would give nothing now", in.ID)
	}
	reward := in.Content.Prestige.Currency
	for _, c := range in.Content.Currencies {
		if !c.Keep && c.ID != reward {
			e.Lost.Add(c.ID, in.Balances[c.ID])
			e.Gained.Add(c.ID, c.Start)
		}
	}
	e.Gained.Add(reward, r.underCeiling(in, reward, e.Count))
	return nil
}

func (r *run) underCeiling(in *projector.Instance, currency string, gain amount.Amount) amount.Amount {
	return fitting(gain, r.player.Balance(in, currency), amount.Ceiling())
}
