package game

import (
	"github.com/idlewell/idlewell/game/amount"
)

// Currency is an item with a balance.
type Currency struct {
	Base
	Shared  bool          `json:"-"`
	Start   amount.Amount `json:"start"`
	Max     amount.Amount `json:"max"`
	Effects []Effect      `json:"effects,omitempty"`
}

// Kind returns "currency" or "shared currency".
func (c *Currency) Kind() string {
	if c.Shared {
		return "shared currency"
	}
	return "currency"
}

func (c contentParser) parseCurrency(currency *Currency, n node) {
	f := c.itemFields(currency, n, "start", "max", "effects", "keep")
	currency.Keep = f.optional("keep").flag()
	currency.Start = f.optional("start").amount(amount.Amount{})
	currency.Max = f.optional("max").amount(amount.Ceiling())
	for _, entry := range f.optional("effects").list() {
		effect := c.parseEffect(entry, nil)
		if len(effect.formulas()) > 0 {
			entry.failf("a currency's own effect takes no formula; put it under the content's effects, "+
				`as in {bonus: "=0.02 * %s"}`, currency.ID)
		}
		if effect.Automate || effect.Payout.Cmp(one) != 0 || effect.Speed.Cmp(one) != 0 || !effect.Cost.IsZero() ||
			effect.changesLimits() {
			entry.forbidf("a currency's effect can only be a bonus")
		}
		currency.Effects = append(currency.Effects, effect)
	}
}

// checkPaidOverTime checks what something pays over and over. If that changed
// the payouts, a catch-up would have to step through each payment.
func (c contentParser) checkPaidOverTime(key node, payer string) {
	if currency, ok := reference[*Currency](c, key, "currency"); ok && len(currency.Effects) > 0 {
		key.forbidf("%q has effects, so %s cannot pay it", currency.ID, payer)
	}
}

func parseSharedCurrency(p pair) *Currency {
	currency := &Currency{Base: Base{ID: p.key.id()}, Shared: true, Max: amount.Ceiling()}
	currency.Start = itemFields(currency, p.value, "start").optional("start").amount(amount.Amount{})
	return currency
}
