package game

import "math/big"

// These keep the arithmetic of any legal game quick. A factor that is a formula may have 3,000 digits.
const (
	maxFactorDigits   = 50_000
	maxFormulaFactors = 64
)

// Sizes of numbers are counted in 64ths of a bit.
const (
	sizesPerBit   = 64
	maxFactorSize = maxFactorDigits * sizesPerBit * 3_321_929 / 1_000_000 // log₂ 10 bits a digit
)

// factorSize is the size that the fractions of some effects can reach together.
type factorSize struct{ num, den, cost, formulas int64 }

// checkFactorSizes bounds the fractions that a rate or a price may have to compute.
func (c contentParser) checkFactorSizes() {
	everywhere, sharedDiscounts := sizeOf(c.everywhere), sizeOf(c.sharedDiscounts)
	for _, item := range c.items {
		var largest int64
		if discounts := discountsOn(item); discounts != nil {
			largest = sizeOf(*discounts).cost
		}
		if g, ok := item.(*Generator); ok {
			own := sizeOf(g.targeted)
			largest = max(largest+sharedDiscounts.cost, everywhere.num+own.num, everywhere.den+own.den)
			if everywhere.formulas+own.formulas > maxFormulaFactors {
				c.keys[item].forbidf("more than %d factors on %q are formulas; make some a bonus, or join them in one",
					maxFormulaFactors, g.ID)
			}
		}
		if largest > maxFactorSize {
			c.keys[item].forbidf("at their top levels, the factors that apply to %q make a fraction of more than "+
				"%d digits; use fewer levels or decimals", item.base().ID, maxFactorDigits)
		}
	}
}

func sizeOf(effects []*sourcedEffect) (total factorSize) {
	for _, e := range effects {
		top := topQuantity(e.source)
		if e.Group != "" { // its factors add
			top = 1
		}
		total.num += top * (size(e.payout.num) + size(e.speed.num))
		total.den += top * (size(e.payout.den) + size(e.speed.den))
		total.cost += top * size(e.cost.den)
		if e.Group == "" && (e.PayoutFormula != nil || e.SpeedFormula != nil) {
			total.formulas++
		}
	}
	return total
}

// topQuantity returns how often the factors of an item's effects can apply.
func topQuantity(item Item) int64 {
	if u, ok := item.(*Upgrade); ok {
		return u.MaxLevel
	}
	if b, ok := item.(*Boost); ok && b.Stacking == StackingStack {
		return b.MaxStacks
	}
	return 1
}

// size returns log₂ x in 64ths of a bit, rounded down.
func size(x *big.Int) int64 {
	if x.IsInt64() {
		return int64(max(pow(x, sizesPerBit).BitLen()-1, 0))
	}
	return int64(x.BitLen()-1) * sizesPerBit
}
