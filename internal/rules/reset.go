package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// A prestige and an offer both return items to their installed state. Balances go through the event's ledger.

// resetting is what a reset took and gave of items other than currencies, for the report.
type resetting struct{ lost, gained amount.Map }

// addBalanceResets puts the reset of the currencies among some items into an event that has its cost.
func addBalanceResets(e *event.Event, in *Instance, ids []string) {
	for _, id := range ids {
		if def, ok := in.Content.Item(id).(*game.Currency); ok {
			e.Lost.Add(id, in.Balances[id].Sub(e.Spent[id]))
			e.Gained.Add(id, def.Start)
		}
	}
}

func (c *change) resetItems(ids []string) {
	c.reset = new(resetting)
	for _, id := range ids {
		item := c.in.Content.Item(id)
		mechanic, before := mechanicOf(item), c.in.Quantity(item)
		mechanic.reset(c.in, item, c.At)
		if mechanic.isGivable() {
			c.reset.lost.Add(id, before.Sub(c.in.Quantity(item)))
			c.reset.gained.Add(id, c.in.Quantity(item).Sub(before))
		}
	}
	c.in.forgetEffects()
	clear(c.in.values)
}
