package game

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

// reviewTries looks for a timer whose count its item never allows at once.
func (r reviewer) reviewTries() {
	for _, placed := range r.tries {
		do := placed.timer.Do
		count, err := amount.Parse(do.Count)
		most := mostAtOnce(r.Item(do.Item))
		if err == nil && most > 0 && count.Cmp(amount.New(most)) > 0 {
			r.warnf(placed.timer, "can never succeed, as %q allows at most %d at once; write count: max", do.Item, most)
		}
	}
}

// mostAtOnce returns the largest count that an item's levels, charges and limit allow, or 0 for any.
func mostAtOnce(item Item) int64 {
	if upgrade, ok := item.(*Upgrade); ok {
		return upgrade.MaxLevel
	}
	offer, ok := item.(*Offer)
	if !ok {
		return 0
	}
	most, charges := offer.Allowance().Count, max(offer.Charges, 1)
	if offer.Cooldown > 0 && (most == 0 || charges < most) {
		return charges
	}
	return most
}

// reviewFlows looks for a flow so slow that rounding a tick to a millionth changes an amount by over a hundredth.
func (r reviewer) reviewFlows() {
	for _, i := range r.Flows {
		g := r.Generators[i]
		cycle := big.NewInt(g.Cycle)
		// A pay is rounded down, and a use is rounded up.
		review := func(verb string, amounts Bundle, sign int64) {
			for _, entry := range amounts {
				exact := mul(entry.Amount.Millionths(), big.NewInt(g.tick))
				rounding := new(big.Int).Mod(mul(exact, big.NewInt(sign)), cycle)
				if mul(rounding, big.NewInt(100)).Cmp(exact) > 0 {
					r.warnf(g, "%s so little %q in a tick that rounding to a millionth changes it by over 1%%; "+
						"count it in smaller units, or lengthen the tick", verb, entry.ID)
				}
			}
		}
		review("pays", g.Pays, 1)
		review("uses", g.Uses, -1)
	}
}
