package game

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

var maxSpeed = amount.New(1e12)

// Holdings is what an instance has, as far as effects depend on it.
type Holdings interface {
	// Quantity returns a currency's balance, a generator's count, an upgrade's
	// level, or the number of a boost's active copies.
	Quantity(Item) amount.Amount
}

// Rate is how one generator works under the effects in force.
type Rate struct {
	// Payout and AwayPayout are what one cycle pays while the instance is
	// present and while it is away.
	Payout, AwayPayout Bundle
	// Speed is the progress gained per millisecond, in millionths of one.
	Speed     int64
	Automated bool
}

// sourcedEffect is an effect with the item that gives it.
type sourcedEffect struct {
	source        Item
	milestone     amount.Amount // the count at which it applies, if source is a generator
	payout, speed fraction
	bonus         *big.Int // millionths
	automate      bool
}

// Rate works out the rate of one of the content's generators.
func (c *Content) Rate(g *Generator, holdings Holdings) *Rate {
	payout, speed := fractionOne, fractionOne
	automated := g.Mode == ModeAuto
	// 1 + Σ bonus, in millionths of millionths, as a bonus may be times a balance.
	bonusScale := mul(million, million)
	bonus := new(big.Int).Set(bonusScale)
	for _, effects := range [][]sourcedEffect{c.everywhere, g.targeted} {
		for i := range effects {
			e := &effects[i]
			times := e.times(holdings)
			if times.IsZero() {
				continue
			}
			if e.bonus.Sign() > 0 {
				bonus.Add(bonus, mul(e.bonus, times.Millionths()))
			}
			if !e.payout.isOne() {
				payout = payout.times(e.payout.pow(times.UnitsUpTo(maxLevel)))
			}
			if !e.speed.isOne() {
				speed = speed.times(e.speed.pow(times.UnitsUpTo(maxLevel)))
			}
			automated = automated || e.automate
		}
	}
	payout = payout.times(fraction{mul(bonus, holdings.Quantity(g).Units()), bonusScale})
	rate := &Rate{
		Payout:    scaled(g.Pays, payout),
		Speed:     speed.floor6(million).Min(maxSpeed).Millionths().Int64(),
		Automated: automated,
	}
	rate.AwayPayout = rate.Payout
	if c.Offline.Rate.Cmp(one) != 0 {
		rate.AwayPayout = scaled(g.Pays, payout.times(fraction{c.Offline.Rate.Millionths(), million}))
	}
	return rate
}

// times returns how often the effect applies.
func (e *sourcedEffect) times(holdings Holdings) amount.Amount {
	quantity := holdings.Quantity(e.source)
	if _, isMilestone := e.source.(*Generator); !isMilestone {
		return quantity
	}
	if quantity.Cmp(e.milestone) >= 0 {
		return one
	}
	return amount.Amount{}
}

func scaled(b Bundle, by fraction) Bundle {
	result := make(Bundle, len(b))
	for i, entry := range b {
		result[i] = Entry{entry.ID, by.floor6(entry.Amount.Millionths()).Capped()}
	}
	return result
}

// indexEffects files each effect under the generators that it applies to.
func (c *Content) indexEffects() {
	index := func(source Item, milestone amount.Amount, effects []Effect) {
		for _, e := range effects {
			sourced := sourcedEffect{source, milestone, lowestTerms(e.Payout), lowestTerms(e.Speed), e.Bonus.Millionths(), e.Automate}
			if e.Target == nil {
				c.everywhere = append(c.everywhere, sourced)
			}
			for _, id := range e.Target {
				if g, ok := c.items[id].(*Generator); ok {
					g.targeted = append(g.targeted, sourced)
				}
			}
		}
	}
	for _, currency := range c.Currencies {
		index(currency, amount.Amount{}, currency.Effects)
	}
	for _, g := range c.Generators {
		for _, m := range g.Milestones {
			index(g, m.At, m.Effects)
		}
	}
	for _, u := range c.Upgrades {
		index(u, amount.Amount{}, u.Effects)
	}
	for _, b := range c.Boosts {
		index(b, amount.Amount{}, b.Effects)
	}
}
