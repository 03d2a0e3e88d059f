package game

import (
	"math/big"
)

// maxFactorDigits keeps the arithmetic of any legal game quick.
const maxFactorDigits = 50_000

// Sizes of numbers are counted in 64ths of a bit.
const (
	sizesPerBit   = 64
	maxFactorSize = maxFactorDigits * sizesPerBit * 3_321_929 / 1_000_000 // log₂ 10 bits a digit
)

// checkFactorSizes bounds the fraction that Rate may have to compute.
func (c contentParser) checkFactorSizes() {
	check := func(item Item, num, den int64) {
		if max(num, den) > maxFactorSize {
			c.keys[item].failf("at their top levels, the factors that apply to %q make a fraction of more than %d digits; use fewer levels or decimals",
				item.base().ID, maxFactorDigits)
		}
	}
	sharedNum, sharedDen := factorSizes(c.everywhere)
	for _, g := range c.Generators {
		num, den := factorSizes(g.targeted)
		_, discount := factorSizes(g.discounts)
		check(g, sharedNum+num, max(sharedDen+den, discount))
	}
	for _, u := range c.Upgrades {
		_, discount := factorSizes(u.discounts)
		check(u, 0, discount)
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
		if e.Group != "" { // its factors add
			top = 1
		}
		num += top * (size(e.payout.num) + size(e.speed.num))
		den += top * (size(e.payout.den) + size(e.speed.den) + size(e.cost.den))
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
