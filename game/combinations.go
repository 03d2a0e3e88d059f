package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

// place returns where an effect's source is declared.
func (c contentParser) place(e *sourcedEffect) node {
	if e.source == nil {
		return c.body.optional("milestones")
	}
	return c.keys[e.source]
}

// checkRefills makes sure that only a refill timer can fill its currency between two events.
func (c contentParser) checkRefills() {
	for _, t := range c.Timers {
		if !t.Refill {
			continue
		}
		var currency *Currency
		if len(t.Reward) == 1 && !t.Reward[0].Amount.IsZero() {
			currency, _ = c.items[t.Reward[0].ID].(*Currency)
		}
		if currency == nil || currency.Max.Cmp(amount.Ceiling()) == 0 || t.Continuous {
			c.keys[t].failf("a refill timer is not continuous, and rewards exactly one currency of the content that has a max")
			continue
		}
		const why = "%q is refilled by the timer %q, so %s: the instant at which it is full would have to be searched for"
		for _, g := range c.Generators {
			if g.Pays.has(currency.ID) {
				c.keys[g].failf(why, currency.ID, t.ID, "no generator may pay it")
			}
		}
		for _, other := range c.Timers {
			if other != t && (other.Repeat || other.Continuous) && other.Reward.has(currency.ID) {
				c.keys[other].failf(why, currency.ID, t.ID, "no other repeating or continuous timer may pay it")
			}
		}
		for i := range c.onLimits {
			e := &c.onLimits[i]
			if e.Max.has(currency.ID) && slices.ContainsFunc(e.counted, func(g *Generator) bool { return g.Fed }) {
				c.place(e).failf(why, currency.ID, t.ID, "no milestone that a chain reaches may raise its max")
			}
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
