package game

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

// The limits that keep the arithmetic of any legal game quick.
const (
	maxGrowth       = 1000
	maxLevel        = 10_000
	maxStacks       = 100
	maxFactorDigits = 50_000
)

// Sizes of numbers are counted in 64ths of a bit.
const (
	sizesPerBit   = 64
	maxFactorSize = maxFactorDigits * sizesPerBit * 3_321_929 / 1_000_000 // log₂ 10 bits a digit
)

func checkFirstPrice(g *Generator, at node) {
	tooLarge := func(price Entry) bool { return price.Amount.Cmp(amount.Ceiling()) > 0 }
	if g.Hopeless(g.Start, one) || slices.ContainsFunc(g.Price(g.Start, one), tooLarge) {
		at.failf("the first price of %q is above the limit of 1e3000; lower its start, cost or growth", g.ID)
	}
}

// checkFactorSizes bounds the fraction that Rate may have to compute.
func (c *Content) checkFactorSizes(section node) {
	sharedNum, sharedDen := factorSizes(c.everywhere)
	for i, p := range section.pairs() {
		if num, den := factorSizes(c.Generators[i].targeted); max(sharedNum+num, sharedDen+den) > maxFactorSize {
			p.key.failf("at their top levels, the factors that apply to %q make a fraction of more than %d digits; use fewer levels or decimals",
				p.key.Value, maxFactorDigits)
		}
	}
}

func factorSizes(effects []sourcedEffect) (num, den int64) {
	for _, e := range effects {
		top := int64(1)
		switch source := e.source.(type) {
		case *Upgrade:
			top = source.MaxLevel
		case *Boost:
			if source.Stacking == StackingStack {
				top = source.MaxStacks
			}
		}
		num += top * (size(e.payout.num) + size(e.speed.num))
		den += top * (size(e.payout.den) + size(e.speed.den))
	}
	return num, den
}

// size returns log₂ x in 64ths of a bit, rounded down.
func size(x *big.Int) int64 {
	if x.IsInt64() {
		return int64(max(pow(x, sizesPerBit).BitLen()-1, 0))
	}
	return int64(x.BitLen()-1) * sizesPerBit
}
