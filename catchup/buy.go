package catchup

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

func (r *run) buy(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	e.Count = one
	if request.Count != "" && request.Count != wire.CountMax {
		if err := e.Count.UnmarshalText([]byte(request.Count)); err != nil {
			return refuse(wire.ErrBadRequest, "count: %v", err)
		}
	}
	switch def := in.Content.Item(request.Item).(type) {
	case *game.Generator:
		n := in.Generators[def.ID].Priced
		return r.buyUnits(in, def.Discounted(in), n, def.Room(n), request, e)
	case *game.Upgrade:
		level := in.Levels[def.ID]
		return r.buyUnits(in, def.Discounted(in), amount.New(level), amount.New(def.MaxLevel-level), request, e)
	case *game.Boost:
		return r.buyBoost(in, def, request, e)
	default:
		return wrongItem(request, def, "a generator, an upgrade or a boost")
	}
}

// buyUnits buys on top of n units or levels, with room for so many more.
func (r *run) buyUnits(in *projector.Instance, pricing *game.Pricing, n, room amount.Amount, request wire.Request, e *event.Event) *wire.Error {
	if pricing.Cost == nil {
		return refuse(wire.ErrNotForSale, "%s is not for sale", e.Item)
	}
	if refusal := r.checkUnlocked(in, in.Content.Item(e.Item), e.Item); refusal != nil {
		return refusal
	}
	if e.Count.Cmp(room) > 0 {
		return refuse(wire.ErrAtLimit, "there is room for %s more %s", room.Short(), e.Item)
	}
	if request.Count == wire.CountMax {
		// If not even one is affordable, the refusal below names the price of one.
		if most := pricing.Affordable(n, room, func(id string) amount.Amount { return r.player.Balance(in, id) }); !most.IsZero() {
			e.Count = most
		}
	}
	if pricing.Hopeless(n, e.Count) {
		return refuse(wire.ErrCannotAfford, "%s %s cost more than 1e3000", e.Count.Short(), e.Item)
	}
	return r.charge(in, pricing.Price(n, e.Count), e.Count, e)
}

func (r *run) buyBoost(in *projector.Instance, def *game.Boost, request wire.Request, e *event.Event) *wire.Error {
	if request.Count == wire.CountMax || e.Count.Cmp(one) != 0 {
		return refuse(wire.ErrBadRequest, "a boost is bought one at a time")
	}
	if def.Cost == nil {
		return refuse(wire.ErrNotForSale, "%s is not for sale", def.ID)
	}
	if refusal := r.checkUnlocked(in, def, def.ID); refusal != nil {
		return refusal
	}
	if _, effective := def.Activate(in.Boosts[def.ID], r.player.At, 1); effective == 0 {
		return refuse(wire.ErrAtLimit, "another %s would change nothing now", def.ID)
	}
	return r.charge(in, def.Cost, one, e)
}

// charge puts the price of count of the event's item into the event, if the player has that much.
func (r *run) charge(in *projector.Instance, price game.Bundle, count amount.Amount, e *event.Event) *wire.Error {
	for _, part := range price {
		if balance := r.player.Balance(in, part.ID); balance.Cmp(part.Amount) < 0 {
			return refuse(wire.ErrCannotAfford, "%s %s cost %s %s; the balance is %s",
				count.Short(), e.Item, part.Amount.Short(), part.ID, balance.Short())
		}
	}
	e.Spent = price.Map()
	return nil
}
