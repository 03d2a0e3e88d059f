package game

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

var (
	maxSpeed   = amount.New(1e12)
	bonusScale = mul(million, million)
)

// Rate is how one generator works under the effects in force.
type Rate struct {
	// Payout and AwayPayout are what one cycle pays while the instance is present
	// and while it is away. For a generator that is Fed, that is per unit.
	Payout, AwayPayout Bundle
	// Speed is the progress gained per millisecond, in millionths of one.
	Speed     int64
	Automated bool
	// Present and Away are set for a flow or a repeat generator.
	Present, Away *Turnover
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

// includeFormula counts a formula's value once.
func (p *product) includeFormula(f *Formula, group string, holdings Holdings) {
	if f != nil {
		factor := valueOf(f, holdings, one)
		p.include(factor, fraction{factor.Millionths(), million}, group, one)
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
	bonus, owned := bonusScale, holdings.Quantity(g)
	for _, effects := range [][]*sourcedEffect{c.everywhere, g.targeted} {
		for _, e := range effects {
			if slices.Contains(e.counted, g) && owned.Cmp(e.milestone) < 0 { // as most are
				continue
			}
			times := e.times(holdings)
			if times.IsZero() {
				continue
			}
			if !e.Bonus.IsZero() {
				bonus = new(big.Int).Add(bonus, mul(e.Bonus.Millionths(), times.Millionths()))
			}
			if e.BonusFormula != nil {
				value := valueOf(e.BonusFormula, holdings, amount.Amount{})
				bonus = new(big.Int).Add(bonus, mul(value.Millionths(), million))
			}
			payout.include(e.Payout, e.payout, e.Group, times)
			payout.includeFormula(e.PayoutFormula, e.Group, holdings)
			speed.include(e.Speed, e.speed, e.Group, times)
			speed.includeFormula(e.SpeedFormula, e.Group, holdings)
			rate.Automated = rate.Automated || e.Automate
		}
	}
	count, each := owned.Units(), payout.value().times(fraction{bonus, bonusScale})
	factor := each
	if !g.Fed { // rounding must not depend on a count that grows from cycle to cycle
		factor.num = mul(each.num, count)
	}
	rate.Speed = speed.value().floor6(million).Min(maxSpeed).Millionths().Int64()
	rate.Payout = appendScaled(both.payout[:0], g.Pays, factor)
	rate.AwayPayout = rate.Payout
	if limits.Offline.Rate.Cmp(one) != 0 {
		rate.AwayPayout = scaled(g.Pays, factor.times(fraction{limits.Offline.Rate.Millionths(), million}))
		for i, entry := range rate.Payout {
			if _, made := c.items[entry.ID].(*Generator); made && !limits.Offline.Rate.IsZero() && !g.isFlow() {
				rate.AwayPayout[i] = entry
			}
		}
	}
	if g.isFlow() || g.Mode == ModeRepeat {
		rate.Automated = g.isFlow()
		rate.Present = c.turnover(g, count, each, rate.Speed, fractionOne)
		rate.Away = rate.Present
		if limits.Offline.Rate.Cmp(one) != 0 {
			rate.Away = c.turnover(g, count, each, rate.Speed, fraction{limits.Offline.Rate.Millionths(), million})
		}
	}
	return rate
}
