package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// prices shows what the items that cost the same each time would cost now. Others show their own.
type prices struct{ inert }

// ware is such an item.
type ware struct {
	id    string
	price game.Bundle
	// isAtLimit says that it would give nothing now.
	isAtLimit bool
}

func allWares(p *Player, in *Instance) []ware {
	found := make([]ware, 0, 8)
	for _, m := range Mechanics {
		found = m.wares(found, p, in)
	}
	return found
}

func atLimit(wares []ware) (ids []string) {
	for _, w := range wares {
		if w.isAtLimit {
			ids = append(ids, w.id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (prices) show(view *wire.Instance, p *Player, in *Instance) {
	wares := allWares(p, in)
	view.Prices = map[string]amount.Map{}
	for _, w := range wares {
		if len(w.price) > 0 {
			view.Prices[w.id] = w.price.Map()
		}
	}
	view.AtLimit = atLimit(wares)
}

func (prices) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	wares, start := allWares(p, in), len(t)
	t = t.Open("prices")
	for _, w := range wares {
		t = openBundle(t, w.id, w.price).CloseOrDrop(len(t))
	}
	return t.CloseOrDrop(start).MaybeStrings("at_limit", atLimit(wares))
}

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
			cost, have := tellApart(part.Amount, balance)
			return refuse(wire.ErrCannotAfford, "%s %s cost %s %s; the balance is %s",
				count.Short(), d.event.Item, cost, part.ID, have)
		}
	}
	d.event.Spent = price.Map()
	return nil
}

// tellApart writes a cost and a lesser balance so that they do not look alike.
func tellApart(cost, balance amount.Amount) (string, string) {
	const readable = 24 // digits
	switch {
	case cost.Short() != balance.Short():
		return cost.Short(), balance.Short()
	case len(cost.String()) <= readable:
		return cost.String(), balance.String()
	}
	return cost.Short(), cost.Sub(balance).Short() + " less"
}
