package game

import (
	"math"
	"math/big"
	"slices"
	"sort"
	"sync"

	"github.com/idlewell/idlewell/game/amount"
)

const (
	maxGrowth = 1000
	// maxPricedUnits bounds n in a price that grows.
	maxPricedUnits = 100_000
	// hopelessBits is the size of gⁿ at which even a cost of one millionth is
	// far above the ceiling.
	hopelessBits = 10_100
	// exactBits is the size of gⁿ's numerator below which computing it in full
	// is quicker than bounding it.
	exactBits = 2048
	// rememberedPrices is how many prices of one more an item keeps, for all players to share.
	rememberedPrices = 4096
)

// Pricing is a cost that may grow with each unit or level.
//
// Its methods take n, the units priced so far, and k, the units to buy.
type Pricing struct {
	Cost   Bundle        `json:"cost,omitzero"` // nil if the item is not for sale
	Growth amount.Amount `json:"growth"`
	// CostFormulas is part of the price only after Discounted, which works them out for the next unit.
	CostFormulas Formulas `json:"cost_formulas,omitempty"`

	// units lists the generators that it costs.
	units  []string
	growth fraction
	// discounts holds the effects that name this cost, and sharedDiscounts those on every generator's.
	discounts, sharedDiscounts []*sourcedEffect
	// next is nil under a discount.
	next *priceTable
}

// priceTable holds the Bundle of Price(n, 1) under n, once it has been asked for.
type priceTable struct {
	sync.Map
	cost Bundle
}

// Room returns the largest k that may be priced.
func (p *Pricing) Room(n amount.Amount) amount.Amount {
	if p.growth.isOne() {
		return amount.Ceiling()
	}
	return amount.New(maxPricedUnits).Sub(n)
}

// Price returns total(n + k) − total(n), so that k at once cost what k single
// purchases do. k must be within Room. Like any Bundle, it must not be changed.
func (p *Pricing) Price(n, k amount.Amount) Bundle {
	units := n.UnitsUpTo(rememberedPrices)
	if p.next == nil || units == rememberedPrices || k.Cmp(one) != 0 || !slices.Equal(p.Cost, p.next.cost) {
		return p.price(n, k)
	}
	price, known := p.next.Load(units)
	if !known {
		price, _ = p.next.LoadOrStore(units, p.price(n, k))
	}
	return price.(Bundle)
}

func (p *Pricing) price(n, k amount.Amount) Bundle {
	if p.growth.isOne() && k.Cmp(one) == 0 && p.Cost != nil {
		return p.Cost
	}
	price := make(Bundle, len(p.Cost))
	for i, cost := range p.Cost {
		price[i].ID = cost.ID
		if p.growth.isOne() {
			price[i].Amount = cost.Amount.Times(k.Units())
			continue
		}
		before, after := n.UnitsUpTo(math.MaxInt64), n.Add(k).UnitsUpTo(math.MaxInt64)
		price[i].Amount = p.total(cost.Amount, after).Sub(p.total(cost.Amount, before))
	}
	return price
}

// Hopeless reports, without computing it, that a price is far above any balance.
func (p *Pricing) Hopeless(n, k amount.Amount) bool {
	if p.growth.isOne() || len(p.Cost) == 0 {
		return false
	}
	exponent := n.Add(k).UnitsUpTo(math.MaxInt64) - 1
	// g is below 2 to the power of bits, which settles it for all but a late game.
	if bits := p.growth.num.BitLen() - p.growth.den.BitLen() + 1; exponent < int64(hopelessBits/bits) {
		return false
	}
	return boundPower(p.growth, exponent, 64, false, hopelessBits) == nil
}

// Affordable returns the largest k, up to limit, whose price the balances
// cover. limit must be within Room.
func (p *Pricing) Affordable(n, limit amount.Amount, balance func(currency string) amount.Amount) amount.Amount {
	if p.growth.isOne() {
		for _, cost := range p.Cost {
			units := balance(cost.ID).Millionths()
			limit = limit.Min(one.Times(units.Quo(units, cost.Amount.Millionths())))
		}
		return limit
	}
	tooDear := func(i int) bool {
		k := amount.New(int64(i) + 1)
		return p.Hopeless(n, k) || slices.ContainsFunc(p.Price(n, k), func(price Entry) bool {
			return price.Amount.Cmp(balance(price.ID)) > 0
		})
	}
	// The answer is mostly small and large counts are slow to price, so find a bound from below.
	room, bound := int(limit.UnitsUpTo(maxPricedUnits)), 1
	for bound < room && !tooDear(bound-1) {
		bound *= 4
	}
	return amount.New(int64(sort.Search(min(bound, room), tooDear)))
}

// total returns floor6(cost × (gⁿ − 1) / (g − 1)) for g above 1.
//
// The fraction gⁿ can have a million digits where the result has ten. So it is
// bounded from both sides in fixed point, at about the result's size, and
// computed in full only if the two bounds keep rounding differently.
func (p *Pricing) total(cost amount.Amount, n int64) amount.Amount {
	g := p.growth
	series := func(power fraction) amount.Amount {
		return fraction{
			mul(new(big.Int).Sub(power.num, power.den), g.den),
			mul(new(big.Int).Sub(g.num, g.den), power.den),
		}.floor6(cost.Millionths())
	}
	fullBits := n * int64(g.num.BitLen())
	for precision := 192; fullBits > exactBits && int64(precision) < n*int64(g.den.BitLen()-1); {
		scale := new(big.Int).Lsh(bigOne, uint(precision))
		low := series(fraction{boundPower(g, n, precision, false, math.MaxInt32), scale})
		high := series(fraction{boundPower(g, n, precision, true, math.MaxInt32), scale})
		if low.Cmp(high) == 0 {
			return low
		}
		precision = max(2*precision, high.Millionths().BitLen()+128)
	}
	return series(g.pow(n))
}

// boundPower returns a bound on gⁿ × 2^precision, from above if up is set and
// from below otherwise. It gives up and returns nil once gⁿ passes maxBits.
func boundPower(g fraction, n int64, precision int, up bool, maxBits int) *big.Int {
	round := func(x *big.Int) *big.Int {
		if up {
			x.Add(x, bigOne)
		}
		return x
	}
	product := func(a, b *big.Int) *big.Int {
		x := mul(a, b)
		return round(x.Rsh(x, uint(precision)))
	}
	base := new(big.Int).Lsh(g.num, uint(precision))
	base = round(base.Quo(base, g.den))
	result := new(big.Int).Lsh(bigOne, uint(precision))
	exponent := big.NewInt(n)
	for bit := exponent.BitLen() - 1; bit >= 0; bit-- {
		result = product(result, result)
		if exponent.Bit(bit) == 1 {
			result = product(result, base)
		}
		if result.BitLen()-precision > maxBits {
			return nil
		}
	}
	return result
}

func (c contentParser) parsePricing(p *Pricing, owner Item, f fields) amounts {
	id, key := owner.base().ID, f.optional("growth")
	growth := key.amount(one)
	if growth.Cmp(one) < 0 || growth.Cmp(amount.New(maxGrowth)) > 0 {
		key.failf("growth must be from 1 to %d", maxGrowth)
		growth = one
	}
	cost := c.parseCost(f.optional("cost"), &place{owner: id, readsOnlyN: true})
	switch grows := growth.Cmp(one) > 0; {
	case grows && cost.formulas != nil:
		key.failf(`a cost with a formula has no growth; write it into the formula, as in "=10 * %s ^ n"`, growth)
	case grows && cost.units != nil:
		key.failf(`a cost in generators has no growth, as units are whole; write a formula, such as "=10 * %s ^ n"`,
			growth)
	case cost.has(id):
		f.optional("cost").failf("%s cannot cost itself; make that trade an offer", id)
	}
	*p = Pricing{
		Cost: cost.fixed, CostFormulas: cost.formulas, units: cost.units,
		Growth: growth, growth: lowestTerms(growth), next: &priceTable{cost: cost.fixed},
	}
	return cost
}
