package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// resets return items to their installed state, for a prestige or an offer. Balances go through the event's ledger.
type resets struct{ inert }

// resetting is what an event has reset.
type resetting struct {
	currencies []string
	// lost and gained are of the other items, for the report.
	lost, gained amount.Map
}

// settle begins the next run of each currency that was reset.
func (resets) settle(c *change) {
	if c.reset == nil || c.player.isFirstEdition() {
		return
	}
	for _, id := range c.reset.currencies {
		if earned := c.earnedBefore(id); !earned.IsZero() {
			c.in.EarnedBeforeRun = with(c.in.EarnedBeforeRun, id, earned)
			c.in.forgetReadersOf(id)
		}
	}
}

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
		if isCurrency(item) {
			c.reset.currencies = append(c.reset.currencies, id)
			continue
		}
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
