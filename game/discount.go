package game

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

// Discounted returns the pricing under the discounts in force. If the cost has a formula, that holds only for the
// next unit.
func (p *Pricing) Discounted(holdings Holdings) *Pricing {
	factor := discountFactor(p.discounts, holdings).times(discountFactor(p.sharedDiscounts, holdings))
	cost := p.Cost
	if p.CostFormulas != nil {
		cost = evaluated(cost, p.CostFormulas, holdings)
	} else if factor.isOne() || cost == nil {
		return p
	}
	return &Pricing{Cost: discounted(cost, factor, p.units), Growth: p.Growth, growth: p.growth}
}

// FlatPrice returns what an item whose price does not grow costs, under the discounts in force.
// It is nil if the item has no cost, and for a generator or an upgrade.
func FlatPrice(item Item, holdings Holdings) Bundle {
	flat, ok := item.(flatPriced)
	if !ok {
		return nil
	}
	cost, formulas := flat.flatCost()
	if formulas != nil {
		cost = slices.DeleteFunc(evaluated(cost, formulas, holdings), func(e Entry) bool { return e.Amount.IsZero() })
	}
	factor := discountFactor(item.base().flatDiscounts, holdings)
	if factor.isOne() || cost == nil {
		return cost
	}
	return discounted(cost, factor, item.base().unitCosts)
}

// flatPriced is an item whose price does not grow with its units or levels.
type flatPriced interface{ flatCost() (Bundle, Formulas) }

// graded is an item with a Pricing.
type graded interface{ pricing() *Pricing }

func (p *Pricing) pricing() *Pricing { return p }

// discountsOn returns the list of the discounts that name an item, or nil if it can have none.
func discountsOn(item Item) *[]*sourcedEffect {
	if item, ok := item.(graded); ok {
		return &item.pricing().discounts
	}
	if _, ok := item.(flatPriced); ok {
		return &item.base().flatDiscounts
	}
	return nil
}

func discountFactor(discounts []*sourcedEffect, holdings Holdings) fraction {
	factor := fractionOne
	for _, e := range discounts {
		if times := e.times(holdings); !times.IsZero() {
			factor = factor.times(e.cost.pow(times.UnitsUpTo(maxLevel)))
		}
	}
	return factor
}

// discounted makes nothing free, and rounds the units of generators up.
func discounted(cost Bundle, factor fraction, units []string) Bundle {
	if factor.isOne() {
		cost = slices.Clone(cost)
	} else {
		cost = scaled(cost, factor)
	}
	for i, entry := range cost {
		if entry.Amount.IsZero() {
			entry.Amount = amount.FromMillionths(bigOne)
		}
		if slices.Contains(units, entry.ID) && !entry.Amount.IsWhole() {
			entry.Amount = one.Times(entry.Amount.Units()).Add(one)
		}
		cost[i] = entry
	}
	return cost
}

func (c *Content) indexDiscount(discount *sourcedEffect) {
	if discount.Target == nil {
		c.sharedDiscounts = append(c.sharedDiscounts, discount)
	}
	for _, id := range discount.Target {
		if list := discountsOn(c.items[id]); list != nil {
			*list = append(*list, discount)
		}
	}
}

// checkDiscounts makes sure that no purchase changes its own price halfway.
func (c contentParser) checkDiscounts() {
	releases := c.releases()
	check := func(item Item, pricing *Pricing) {
		if pricing.Cost == nil || len(pricing.discounts)+len(pricing.sharedDiscounts) == 0 {
			return
		}
		raised := c.raisedBy(item, releases)
		for _, discounts := range [][]*sourcedEffect{pricing.sharedDiscounts, pricing.discounts} {
			for _, e := range discounts {
				if !c.body.owner.mistakes.Full() && slices.ContainsFunc(raised, e.dependsOn) {
					c.place(e).forbidf("buying %q could itself set this discount on it off, so that ten at once "+
						"would cost more than ten singly; give the effect another target", item.base().ID)
				}
				isPaid := func(g *Generator) bool { return slices.Contains(pricing.units, g.ID) }
				if slices.ContainsFunc(e.counted, isPaid) {
					c.place(e).forbidf("paying for %q could itself end this discount on it, so that ten at once "+
						"would cost less than ten singly; give the effect another target", item.base().ID)
				}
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

// dependsOn reports whether getting more of an item can make the effect apply.
func (e *sourcedEffect) dependsOn(item Item) bool {
	g, _ := item.(*Generator)
	return item == e.source || slices.Contains(e.counted, g)
}

// raisedBy returns an item, and all that getting more of it can give through goals.
func (c contentParser) raisedBy(first Item, releases []release) []Item {
	raised, seen := []Item{first}, map[Item]bool{first: true, nil: true}
	add := func(item Item) {
		if !seen[item] {
			raised, seen[item] = append(raised, item), true
		}
	}
	for i := 0; i < len(raised); i++ {
		item := raised[i]
		if goal, ok := item.(*Goal); ok {
			for _, given := range goal.Reward {
				add(c.Item(given.ID))
			}
		}
		released := map[string]bool{}
		for _, r := range releases {
			if r.effect.dependsOn(item) {
				maps.Copy(released, r.currencies)
			}
		}
		for _, goal := range c.Goals {
			isReleased := func(need Entry) bool { return released[need.ID] }
			if goal.Count.has(item.base().ID) || slices.ContainsFunc(goal.Earned, isReleased) {
				add(goal)
			}
		}
	}
	return raised
}

// release is an effect that automates generators which hold some currencies, and so has those earned at once.
type release struct {
	effect     *sourcedEffect
	currencies map[string]bool
}

func (c contentParser) releases() (releases []release) {
	heldByAny := map[string]bool{}
	add := func(effects []*sourcedEffect, held map[string]bool) {
		for _, e := range effects {
			if e.Automate && len(held) > 0 {
				releases = append(releases, release{e, held})
			}
		}
	}
	for _, g := range c.Generators {
		if g.Mode != ModeCollect {
			continue
		}
		held := map[string]bool{}
		for _, paid := range g.Pays {
			held[paid.ID], heldByAny[paid.ID] = true, true
		}
		add(g.targeted, held)
	}
	add(c.everywhere, heldByAny)
	return releases
}
