package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// workOut returns a reward with what its formulas come to now. It may still name tables.
func workOut(in *Instance, fixed game.Bundle, formulas game.Formulas) amount.Map {
	reward := fixed.Map()
	for id, f := range formulas {
		reward.Add(id, in.Evaluate(f))
	}
	return reward
}

// showReward returns an empty map for a reward that comes to nothing.
func showReward(reward amount.Map) amount.Map {
	if reward == nil {
		return amount.Map{}
	}
	return reward
}

// splitReward splits a reward into its currencies, and what fits of its other items.
func splitReward(in *Instance, reward amount.Map) (currency, items amount.Map) {
	for id, n := range reward {
		item := in.Content.Item(id)
		if isCurrency(item) {
			currency.Add(id, n)
		} else {
			items.Add(id, mechanicOf(item).fit(in, item, n, in.player.At))
		}
	}
	return currency, items
}

// fitReward returns what fits of a reward, once some currencies have been spent.
func fitReward(in *Instance, reward, spent amount.Map) (gained, items amount.Map) {
	currency, items := splitReward(in, reward)
	for id, n := range currency {
		def := in.Content.Item(id).(*game.Currency)
		gained.Add(id, fitting(n, in.Quantity(def).Sub(spent[id]), in.Limits().Max(def)))
	}
	return gained, items
}

// addReward makes a reward's draws, and puts what fits into an event that has no cost.
func (r *Run) addReward(e *event.Event, in *Instance, reward amount.Map) {
	e.Gained, e.Items = fitReward(in, r.draw(e, in, reward), nil)
}
