package game

import (
	"slices"
	"sort"

	"github.com/idlewell/idlewell/game/amount"
)

// everything is the Holdings of a player who has all that there is, but so many levels of one upgrade, if any.
type everything struct {
	but    *Upgrade
	levels int64
}

func (e everything) Quantity(item Item) amount.Amount {
	if _, ok := item.(*Generator); ok {
		return amount.Ceiling()
	}
	if item == e.but {
		return amount.New(e.levels)
	}
	return amount.New(topQuantity(item))
}

// reviewPrices looks for a level of an upgrade that costs more than its currency can ever hold.
func (r reviewer) reviewPrices() {
	limits := r.Limits(everything{})
	for _, u := range r.Upgrades {
		for i, cost := range u.Cost {
			currency, ok := r.Item(cost.ID).(*Currency)
			if !ok || u.CostFormulas != nil {
				continue
			}
			highest := limits.Max(currency)
			passesMax := currency.Start.Cmp(highest) > 0 || r.Prestige != nil && r.Prestige.Currency == cost.ID
			if passesMax || highest.Cmp(amount.Ceiling()) == 0 {
				continue
			}
			levels, highest := r.affordableLevels(u, i, highest)
			if levels < u.MaxLevel {
				r.warnf(u, "can never reach level %d, which costs more than the highest max of %q, %s; "+
					"lower its max_level or its price, or raise that max", levels+1, cost.ID, highest.Short())
			}
		}
	}
}

// affordableLevels returns the levels that the currency of the i-th part of a cost can hold the price of, and its max
// then. The upgrade may itself raise that max, which helps only with the levels after.
func (r reviewer) affordableLevels(u *Upgrade, i int, highest amount.Amount) (int64, amount.Amount) {
	const rounds = 64
	currency, pricing := r.Item(u.Cost[i].ID).(*Currency), u.Discounted(everything{})
	raisesMax := slices.ContainsFunc(u.Effects, func(e Effect) bool { return e.Max.has(currency.ID) })
	var levels int64
	for range rounds {
		if raisesMax {
			highest = r.Limits(everything{u, levels}).Max(currency)
		}
		affordable := int64(sort.Search(int(u.MaxLevel), func(level int) bool {
			n := amount.New(int64(level))
			return pricing.Hopeless(n, one) || pricing.price(n, one)[i].Amount.Cmp(highest) > 0
		}))
		if affordable == levels || !raisesMax {
			return affordable, highest
		}
		levels = affordable
	}
	return u.MaxLevel, highest // it is still climbing
}
