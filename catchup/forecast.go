package catchup

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// forecast lets time pass for a copy of the player, until what the request asks about is so.
func (r *run) forecast(request wire.Request) (*wire.Forecast, *wire.Error) {
	future := r.fork(r.player)
	p := future.player
	if request.Instance == "" {
		request.Instance = p.Rules.Contents[0].ID
	}
	in := p.Instance(request.Instance)
	if in == nil || in.Content == nil {
		return nil, refuse(wire.ErrUnknownInstance, "instance %q is not installed", request.Instance)
	}
	if refusal := checkItems(in.Content, request); refusal != nil {
		return nil, refusal
	}
	when, isSo, refusal := future.question(in, request)
	if refusal != nil {
		return nil, refusal
	}
	horizon := p.At + duration.Max
	if request.Present {
		if in.AwayAt <= p.At { // the first heartbeat ends this absence
			in.LastAbsence = in.Known(in.EarnedSince)
		}
		in.LastActivity, in.AwayAt = horizon, horizon+1
	}
	future.awaited = func(p *projector.Player) bool {
		in := p.Instance(request.Instance)
		return in != nil && in.Content != nil && isSo(p, in)
	}
	if !r.meter.within(MaxWork, func() { future.advance(horizon) }) {
		return nil, refuse(wire.ErrAtLimit, "this forecast takes more work than one request may")
	}
	if future.awaited(p) {
		return &wire.Forecast{When: when, At: &p.At}, nil
	}
	return &wire.Forecast{When: when}, nil
}

type question func(p *projector.Player, in *projector.Instance) bool

// question returns the test for what a forecast asks. It looks the item up each time, as the rules may change.
func (r *run) question(in *projector.Instance, request wire.Request) (wire.When, question, *wire.Error) {
	item, when := in.Content.Item(request.Item), request.When
	action := wire.Request{Action: wire.Buy, Instance: in.ID, Item: request.Item, Count: request.Count}
	natural, canFill := wire.WhenAffordable, false
	switch def := item.(type) {
	case *game.Currency:
		natural = wire.WhenFull
	case *game.Goal:
		natural = wire.WhenReached
	case *game.Generator:
		canFill = def.Mode == game.ModeCollect
	case *game.Timer:
		action.Action = wire.Start
	case *game.Offer:
		action.Action = wire.Redeem
	}
	if when == "" {
		when = natural
	}
	switch {
	case when != natural && (when != wire.WhenFull || !canFill):
		return when, nil, refuse(wire.ErrWrongItem, "the %s %s cannot be %s", item.Kind(), request.Item, when)
	case request.Count != "" && (when != wire.WhenAffordable || action.Action != wire.Buy || request.Count == wire.CountMax):
		return when, nil, refuse(wire.ErrBadRequest, "a forecast takes a count only for a purchase, and as a number")
	case when == wire.WhenReached:
		return when, func(_ *projector.Player, in *projector.Instance) bool { return in.Goals[request.Item] }, nil
	case when == wire.WhenFull:
		return when, func(p *projector.Player, in *projector.Instance) bool { return isFull(p, in, request.Item) }, nil
	}
	try := func(p *projector.Player) *wire.Error {
		action := action
		if offer, ok := p.Instance(in.ID).Content.Item(action.Item).(*game.Offer); ok && offer.Backend {
			action.Action = wire.Award
		}
		return r.fork(p).act(action, false)
	}
	if refusal := try(r.player); refusal != nil && (refusal.Code == wire.ErrNotForSale || refusal.Code == wire.ErrBadRequest) {
		return when, nil, refusal
	}
	return when, func(p *projector.Player, _ *projector.Instance) bool { return try(p) == nil }, nil
}

func isFull(p *projector.Player, in *projector.Instance, item string) bool {
	switch def := in.Content.Item(item).(type) {
	case *game.Currency:
		return p.Balance(in, item).Cmp(in.Limits().Max(def)) >= 0
	case *game.Generator:
		return in.Generators[item].HeldCycles.Cmp(def.Holds) >= 0
	}
	return false
}
