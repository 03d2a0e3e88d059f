package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

// Discounted returns the pricing under the discounts in force.
func (p *Pricing) Discounted(holdings Holdings) *Pricing {
	factor := fractionOne
	for i := range p.discounts {
		if times := p.discounts[i].times(holdings); !times.IsZero() {
			factor = factor.times(p.discounts[i].cost.pow(times.UnitsUpTo(maxLevel)))
		}
	}
	if factor.isOne() || p.Cost == nil {
		return p
	}
	cost := scaled(p.Cost, factor)
	for i := range cost {
		if cost[i].Amount.IsZero() {
			cost[i].Amount = amount.FromMillionths(bigOne)
		}
	}
	return &Pricing{Cost: cost, Growth: p.Growth, growth: p.growth}
}

func (c *Content) indexDiscount(discount sourcedEffect) {
	if discount.Target == nil {
		for _, g := range c.Generators {
			g.discounts = append(g.discounts, discount)
		}
	}
	for _, id := range discount.Target {
		switch item := c.items[id].(type) {
		case *Generator:
			item.discounts = append(item.discounts, discount)
		case *Upgrade:
			item.discounts = append(item.discounts, discount)
		}
	}
}

// checkDiscounts makes sure that no purchase changes its own price halfway.
func (c contentParser) checkDiscounts() {
	check := func(item Item, pricing *Pricing) {
		for i := range pricing.discounts {
			if e := &pricing.discounts[i]; pricing.Cost != nil && c.setsOff(item, e, map[Item]bool{}) {
				c.place(e).failf("buying %q could itself set this discount on it off, so that ten at once would cost more than ten singly; give the effect another target",
					item.base().ID)
			}
		}
	}
	for _, g := range c.Generators {
		check(g, &g.Pricing)
	}
	for _, u := range c.Upgrades {
		if u.MaxLevel > 1 {
			check(u, &u.Pricing)
		}
	}
}

// setsOff reports whether getting more of an item can make an effect apply, at once or through goals.
func (c contentParser) setsOff(item Item, e *sourcedEffect, seen map[Item]bool) bool {
	if item == nil || seen[item] {
		return false
	}
	seen[item] = true
	if g, isGenerator := item.(*Generator); item == e.source || isGenerator && slices.Contains(e.counted, g) {
		return true
	}
	if goal, isGoal := item.(*Goal); isGoal && slices.ContainsFunc(goal.Reward, func(given Entry) bool { return c.setsOff(c.Item(given.ID), e, seen) }) {
		return true
	}
	return slices.ContainsFunc(c.Goals, func(goal *Goal) bool {
		return (goal.Count.has(item.base().ID) || c.releases(item, goal.Earned)) && c.setsOff(goal, e, seen)
	})
}

// releases reports whether more of an item can automate a generator that holds one of the currencies.
func (c contentParser) releases(item Item, currencies Bundle) bool {
	counted, _ := item.(*Generator)
	return slices.ContainsFunc(c.Generators, func(g *Generator) bool {
		return g.Mode == ModeCollect && slices.ContainsFunc(currencies, func(currency Entry) bool { return g.Pays.has(currency.ID) }) &&
			slices.ContainsFunc(slices.Concat(c.everywhere, g.targeted), func(e sourcedEffect) bool {
				return e.Automate && (e.source == item || slices.Contains(e.counted, counted))
			})
	})
}
