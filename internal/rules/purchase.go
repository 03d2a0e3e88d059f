package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// readCount puts the count of a purchase into the event. It is 1 for "max".
func (d *decision) readCount() *wire.Error {
	d.event.Count = one
	if d.request.Count == "" || d.request.Count == wire.CountMax {
		return nil
	}
	if err := d.event.Count.UnmarshalText([]byte(d.request.Count)); err != nil {
		return refuse(wire.ErrBadRequest, "count: %v", err)
	}
	return nil
}

// buyUnits buys on top of so many units or levels, with room for so many more.
func (d *decision) buyUnits(pricing *game.Pricing, priced, room amount.Amount) *wire.Error {
	e := &d.event
	if refusal := d.readCount(); refusal != nil {
		return refusal
	}
	if pricing.Cost == nil {
		return refuse(wire.ErrNotForSale, "%s is not for sale", e.Item)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if e.Count.Cmp(room) > 0 {
		return refuse(wire.ErrAtLimit, "there is room for %s more %s", room.Short(), e.Item)
	}
	if d.request.Count == wire.CountMax {
		balance := func(currency string) amount.Amount { return d.Player.Balance(d.in, currency) }
		// If not even one is affordable, the refusal below names the price of one.
		if most := pricing.Affordable(priced, room, balance); !most.IsZero() {
			e.Count = most
		}
	}
	if pricing.Hopeless(priced, e.Count) {
		return refuse(wire.ErrCannotAfford, "%s %s cost more than 1e3000", e.Count.Short(), e.Item)
	}
	return d.charge(pricing.Price(priced, e.Count), e.Count)
}

// charge puts the price of count of the item into the event, if the player has that much.
func (d *decision) charge(price game.Bundle, count amount.Amount) *wire.Error {
	for _, part := range price {
		balance := d.Player.Balance(d.in, part.ID)
		if balance.Cmp(part.Amount) < 0 {
			return refuse(wire.ErrCannotAfford, "%s %s cost %s %s; the balance is %s",
				count.Short(), d.event.Item, part.Amount.Short(), part.ID, balance.Short())
		}
	}
	d.event.Spent = price.Map()
	return nil
}
