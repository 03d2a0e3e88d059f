package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// sales give back a part of the price for units of a generator that were bought.
type sales struct{ inert }

func (sales) decider(action wire.Action, item game.Item) decider {
	if _, ok := item.(*game.Generator); ok && action == wire.Sell {
		return sell
	}
	return nil
}

func sell(d *decision) *wire.Error {
	def, e := d.item.(*game.Generator), &d.event
	if refusal := d.readCount(); refusal != nil {
		return refusal
	}
	if def.Refund == nil {
		return refuse(wire.ErrNotForSale, "%s has no refund, so it cannot be sold", def.ID)
	}
	owned := sellable(d.in, def)
	if game.CountsSingly(def) {
		wanted, refusal := d.wantedSingly(owned)
		if refusal != nil {
			return refusal
		}
		e.Count = amount.New(wanted)
	} else if d.request.Count == wire.CountMax {
		e.Count = owned
	}
	if owned.IsZero() || e.Count.Cmp(owned) > 0 {
		return refuse(wire.ErrNotOwned, "only units that were bought can be sold, and the player has %s such %s",
			owned.Short(), def.ID)
	}
	d.addReward(e, d.in, refund(d.in, def, e.Count, d.ChargeFormulas).Map())
	return nil
}

func sellable(in *Instance, def *game.Generator) amount.Amount {
	g := in.Generators[def.ID]
	return g.Count.Min(g.Priced.Sub(def.Start))
}

// refund returns what selling so many units gives. It calls afterUnit where it must price each.
func refund(in *Instance, def *game.Generator, count amount.Amount, afterUnit func()) game.Bundle {
	left := in.Generators[def.ID].Priced.Sub(count)
	var price game.Bundle
	if def.CostFormulas == nil {
		price = slices.Clone(def.Discounted(in).Price(left, count))
	} else {
		for i := range count.UnitsUpTo(maxSingly) {
			price = sum(price, unitPrice(in, &def.Pricing, left.Add(amount.New(i))))
			afterUnit()
		}
	}
	for i, part := range price {
		millionths := part.Amount.Times(def.Refund.Millionths()).Units()
		if !isCurrency(in.Content.Item(part.ID)) {
			millionths.Sub(millionths, new(big.Int).Rem(millionths, one.Millionths()))
		}
		price[i].Amount = amount.FromMillionths(millionths).Capped()
	}
	return price
}

// nextRefund returns what selling one would give, or nil if there is none to sell.
func nextRefund(in *Instance, def *game.Generator) game.Bundle {
	if def.Refund == nil || sellable(in, def).IsZero() {
		return nil
	}
	return refund(in, def, one, func() {})
}

func (sales) applier(t event.Type, item game.Item) applier {
	if _, ok := item.(*game.Generator); ok && t == event.Sold {
		return applySold
	}
	return nil
}

func applySold(c *change) {
	def := c.item.(*game.Generator)
	generators{}.take(c.in, def, c.Count, c.At)
	setPriced(c.in, def, c.in.Generators[def.ID].Priced.Sub(c.Count))
}
