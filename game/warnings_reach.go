package game

import (
	"sort"

	"github.com/idlewell/idlewell/game/amount"
)

// everything is the Holdings of a player who has all that there is.
type everything struct{}

func (everything) Quantity(item Item) amount.Amount {
	if _, ok := item.(*Generator); ok {
		return amount.Ceiling()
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
			pricing := u.Discounted(everything{})
			levels := sort.Search(int(u.MaxLevel), func(level int) bool {
				n := amount.New(int64(level))
				return pricing.Hopeless(n, one) || pricing.price(n, one)[i].Amount.Cmp(highest) > 0
			})
			if levels < int(u.MaxLevel) {
				r.warnf(u, "can never reach level %d, which costs more than the highest max of %q, %s; "+
					"lower its max_level or its price, or raise that max", levels+1, cost.ID, highest.Short())
			}
		}
	}
}
