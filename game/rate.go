package game

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

var (
	maxSpeed   = amount.New(1e12)
	bonusScale = mul(million, million)
)

// Holdings is what an instance has, as far as effects depend on it.
type Holdings interface {
	// Quantity returns a currency's balance, a generator's count, an upgrade's
	// level, the number of a boost's active copies, or 1 for a goal that is reached.
	Quantity(Item) amount.Amount
}

// Rate is how one generator works under the effects in force.
type Rate struct {
	// Payout and AwayPayout are what one cycle pays while the instance is present
	// and while it is away. For a generator that is Fed, that is per unit.
	Payout, AwayPayout Bundle
	// Speed is the progress gained per millisecond, in millionths of one.
	Speed     int64
	Automated bool
}

// sourcedEffect is an effect with what gives it.
type sourcedEffect struct {
	Effect
	// source is nil for a milestone of the content.
	source Item
	// counted holds the generators that must each number milestone, if it is one.
	counted             []*Generator
	milestone           amount.Amount
	payout, speed, cost fraction
}

func (e *Effect) changesRates() bool {
	return e.Automate || e.Payout.Cmp(one) != 0 || e.Speed.Cmp(one) != 0 || !e.Bonus.IsZero()
}

func (e *Effect) changesLimits() bool {
	return len(e.Max) > 0 || e.OfflineCap > 0 || !e.OfflineRate.IsZero()
}

// times returns how often the effect applies.
func (e *sourcedEffect) times(holdings Holdings) amount.Amount {
	if e.counted == nil && e.source != nil {
		return holdings.Quantity(e.source)
	}
	for _, g := range e.counted {
		if holdings.Quantity(g).Cmp(e.milestone) < 0 {
			return amount.Amount{}
		}
	}
	return one
}

// product multiplies factors, but for those of one group, which add.
type product struct {
	fraction
	sums map[string]amount.Amount
}

func (p *product) include(factor amount.Amount, exact fraction, group string, times amount.Amount) {
	switch {
	case exact.isOne():
	case group == "":
		p.fraction = p.times(exact.pow(times.UnitsUpTo(maxLevel)))
	case p.sums == nil:
		p.sums = map[string]amount.Amount{group: factor.Times(times.Units())}
	default:
		p.sums[group] = p.sums[group].Add(factor.Times(times.Units()))
	}
}

func (p *product) value() fraction {
	value := p.fraction
	for _, sum := range p.sums {
		value = value.times(fraction{sum.Millionths(), million})
	}
	return value
}

// Rate works out the rate of one of the content's generators.
func (c *Content) Rate(g *Generator, holdings Holdings, limits *Limits) *Rate {
	payout, speed := product{fraction: fractionOne}, product{fraction: fractionOne}
	var both struct { // side by side in memory, as every reply reads them
		rate   Rate
		payout [1]Entry
	}
	rate := &both.rate
	rate.Automated = g.Mode == ModeAuto
	// 1 + Σ bonus, in millionths of millionths, as a bonus may be times a balance.
	bonus := bonusScale
	for _, effects := range [][]sourcedEffect{c.everywhere, g.targeted} {
		for i := range effects {
			e := &effects[i]
			times := e.times(holdings)
			if times.IsZero() {
				continue
			}
			if !e.Bonus.IsZero() {
				bonus = new(big.Int).Add(bonus, mul(e.Bonus.Millionths(), times.Millionths()))
			}
			payout.include(e.Payout, e.payout, e.Group, times)
			speed.include(e.Speed, e.speed, e.Group, times)
			rate.Automated = rate.Automated || e.Automate
		}
	}
	if !g.Fed { // rounding must not depend on a count that grows from cycle to cycle
		bonus = mul(bonus, holdings.Quantity(g).Units())
	}
	factor := payout.value().times(fraction{bonus, bonusScale})
	rate.Speed = speed.value().floor6(million).Min(maxSpeed).Millionths().Int64()
	rate.Payout = appendScaled(both.payout[:0], g.Pays, factor)
	if rate.AwayPayout = rate.Payout; limits.Offline.Rate.Cmp(one) != 0 {
		rate.AwayPayout = scaled(g.Pays, factor.times(fraction{limits.Offline.Rate.Millionths(), million}))
		for i, entry := range rate.Payout {
			if _, made := c.items[entry.ID].(*Generator); made && !limits.Offline.Rate.IsZero() {
				rate.AwayPayout[i] = entry
			}
		}
	}
	return rate
}

func scaled(b Bundle, by fraction) Bundle { return appendScaled(make(Bundle, 0, len(b)), b, by) }

func appendScaled(to, b Bundle, by fraction) Bundle {
	for _, entry := range b {
		to = append(to, Entry{entry.ID, by.floor6(entry.Amount.Millionths()).Capped()})
	}
	return to
}

// indexEffects files each effect under what it applies to.
func (c *Content) indexEffects() {
	for _, currency := range c.Currencies {
		c.index(sourcedEffect{source: currency}, currency.Effects)
	}
	for _, g := range c.Generators {
		for _, m := range g.Milestones {
			c.index(sourcedEffect{source: g, counted: []*Generator{g}, milestone: m.At}, m.Effects)
		}
	}
	for _, m := range c.Milestones {
		c.index(sourcedEffect{counted: c.Generators, milestone: m.At}, m.Effects)
	}
	for _, u := range c.Upgrades {
		c.index(sourcedEffect{source: u}, u.Effects)
	}
	for _, b := range c.Boosts {
		c.index(sourcedEffect{source: b}, b.Effects)
	}
	for _, g := range c.Goals {
		c.index(sourcedEffect{source: g}, g.Effects)
	}
}

func (c *Content) index(sourced sourcedEffect, effects []Effect) {
	for _, e := range effects {
		sourced.Effect, sourced.payout, sourced.speed, sourced.cost = e, lowestTerms(e.Payout), lowestTerms(e.Speed), fractionOne
		discount := sourcedEffect{Effect: Effect{Target: e.Target}, source: sourced.source, counted: sourced.counted, milestone: sourced.milestone,
			payout: fractionOne, speed: fractionOne, cost: lowestTerms(e.Cost)}
		if e.changesLimits() {
			c.onLimits = append(c.onLimits, sourced)
		}
		if e.Target == nil && e.changesRates() {
			c.everywhere = append(c.everywhere, sourced)
		}
		for _, id := range e.Target {
			if g, ok := c.items[id].(*Generator); ok && e.changesRates() {
				g.targeted = append(g.targeted, sourced)
			}
		}
		if !e.Cost.IsZero() {
			c.indexDiscount(discount)
		}
	}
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
