package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

func parseRefund(g *Generator, n node) *amount.Amount {
	if !n.present() {
		return nil
	}
	refund := n.amount(one)
	if refund.Cmp(one) > 0 {
		n.forbidf("a refund above 1 would mint money; write 0.25 to give a quarter of the price back")
	}
	if g.Cost == nil {
		n.failf("a refund is a part of the price, so %s needs a cost", g.ID)
	}
	return &refund
}

// checkRefunds makes sure that no unit can be bought at a discount, and sold for more once that has lapsed.
func (c contentParser) checkRefunds() {
	for _, g := range c.Generators {
		if g.Refund == nil || g.Refund.Cmp(one) > 0 {
			continue
		}
		lowest := one
		for _, e := range slices.Concat(g.sharedDiscounts, g.discounts) {
			if c.canLapse(e, g) {
				lowest = e.cost.pow(topQuantity(e.source)).floor6(lowest.Millionths())
			}
		}
		if g.Refund.Cmp(lowest) > 0 {
			c.keys[g].forbidf("%q can be bought at %s of its price, under discounts that lapse, so a refund of %s "+
				"would mint money; lower it to %[2]s, or give those discounts another target", g.ID, lowest, g.Refund)
		}
	}
}

// canLapse reports whether a player can lose a discount and still have the units that they bought under it.
func (c *Content) canLapse(discount *sourcedEffect, of *Generator) bool {
	if _, isBoost := discount.source.(*Boost); isBoost {
		return true
	}
	if goal, isGoal := discount.source.(*Goal); isGoal && goal.Every != "" {
		return true
	}
	canFall := func(g *Generator) bool { return g.Refund != nil || c.isSpent(g) || c.isResetWithout(g, of) }
	if discount.counted != nil {
		return slices.ContainsFunc(discount.counted, canFall)
	}
	return discount.source != nil && c.isResetWithout(discount.source, of)
}

// isSpent reports whether some cost names a generator.
func (c *Content) isSpent(g *Generator) bool {
	for _, item := range c.items {
		timer, _ := item.(*Timer)
		if slices.Contains(item.base().unitCosts, g.ID) ||
			timer != nil && timer.Finish != nil && timer.Finish.Cost.has(g.ID) {
			return true
		}
	}
	return false
}

// isResetWithout reports whether a prestige or an offer resets one item and leaves another alone.
func (c *Content) isResetWithout(reset, kept Item) bool {
	resetID, keptID := reset.base().ID, kept.base().ID
	return c.isResetByPrestige(resetID) && !c.isResetByPrestige(keptID) ||
		slices.ContainsFunc(c.Offers, func(o *Offer) bool {
			return slices.Contains(o.Reset, resetID) && !slices.Contains(o.Reset, keptID)
		})
}
