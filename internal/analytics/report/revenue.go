package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// Revenue is what one product of a store took in one currency, which is "" where the store gave no price.
type Revenue struct {
	Store    string `json:"store"`
	Product  string `json:"product"`
	Currency string `json:"currency,omitempty"`
	// Payers counts the players who bought it, and Sold and Refunded its units.
	Payers   int   `json:"payers"`
	Sold     int64 `json:"sold"`
	Refunded int64 `json:"refunded"`
	// Gross is what players paid, before the store's share and tax. Refunds is what they got back.
	Gross   amount.Amount `json:"gross"`
	Refunds amount.Amount `json:"refunds"`
}

type sale struct{ currency, store, product string }

// noteSale passes over ads and the sandbox, where nobody pays.
func (p *player) noteSale(e *event.Event) {
	purchase := e.Purchase
	if purchase == nil || purchase.Ad || purchase.Sandbox {
		return
	}
	key := sale{purchase.Currency, purchase.Store, purchase.Product}
	sum := p.sales[key]
	if e.Type == event.Revoked {
		sum.Refunded, sum.Refunds = sum.Refunded+purchase.Quantity, sum.Refunds.Add(purchase.Price)
	} else {
		sum.Payers, sum.Sold, sum.Gross = 1, sum.Sold+purchase.Quantity, sum.Gross.Add(purchase.Price)
	}
	if p.sales == nil {
		p.sales = map[sale]Revenue{}
	}
	p.sales[key] = sum
}

func (a *Accumulator) revenue() (payers int, revenue []Revenue) {
	sums := map[sale]Revenue{}
	for _, p := range a.players {
		isPayer := 0
		for key, own := range p.sales {
			isPayer = max(isPayer, own.Payers)
			sum := sums[key]
			sums[key] = Revenue{
				Store: key.store, Product: key.product, Currency: key.currency,
				Payers: sum.Payers + own.Payers, Sold: sum.Sold + own.Sold, Refunded: sum.Refunded + own.Refunded,
				Gross: sum.Gross.Add(own.Gross), Refunds: sum.Refunds.Add(own.Refunds),
			}
		}
		payers += isPayer
	}
	return payers, slices.SortedFunc(maps.Values(sums), func(x, y Revenue) int {
		return cmp.Or(cmp.Compare(x.Currency, y.Currency), cmp.Compare(x.Store, y.Store),
			cmp.Compare(x.Product, y.Product))
	})
}
