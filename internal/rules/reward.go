package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// splitReward splits a reward into its currencies, and what fits of its other items.
func (p *Player) splitReward(in *Instance, reward amount.Map) (currency, items amount.Map) {
	for id, n := range reward {
		item := in.Content.Item(id)
		if isCurrency(item) {
			currency.Add(id, n)
		} else {
			items.Add(id, mechanicOf(item).fit(in, item, n, p.At))
		}
	}
	return currency, items
}

// addReward puts into an event what fits of a reward, once the event's cost is paid.
func (p *Player) addReward(e *event.Event, in *Instance, reward game.Bundle) {
	var currency amount.Map
	currency, e.Items = p.splitReward(in, reward.Map())
	for id, n := range currency {
		limit := in.Limits().Max(in.Content.Item(id).(*game.Currency))
		balance := p.Balance(in, id).Sub(e.Spent[id])
		e.Gained.Add(id, fitting(n, balance, limit))
	}
}
