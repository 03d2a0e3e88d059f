package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// upgrades have levels, and their effects apply once for each.
type upgrades struct{ inertItem }

// UpgradePrice returns the price of the next level of the content's i-th
// upgrade, or nil if there is none to buy.
func (in *Instance) UpgradePrice(i int) game.Bundle {
	def := in.Content.Upgrades[i]
	if in.upgradePrices[i] == nil && def.Cost != nil && in.Levels[def.ID] < def.MaxLevel {
		in.upgradePrices[i] = def.Discounted(in).Price(amount.New(in.Levels[def.ID]), one)
	}
	return in.upgradePrices[i]
}

func (upgrades) decider(action wire.Action, item game.Item) decider {
	if _, ok := item.(*game.Upgrade); ok && action == wire.Buy {
		return buyUpgrade
	}
	return nil
}

func buyUpgrade(d *decision) *wire.Error {
	def := d.item.(*game.Upgrade)
	level := d.in.Levels[def.ID]
	return d.buyUnits(&def.Pricing, amount.New(level), amount.New(def.MaxLevel-level))
}

func (upgrades) applier(t event.Type, item game.Item) applier {
	if _, ok := item.(*game.Upgrade); ok && t == event.Bought {
		return func(c *change) { upgrades{}.give(c.in, c.item, c.Count, c.At) }
	}
	return nil
}

func (upgrades) reset(in *Instance, item game.Item, _ int64) {
	in.Levels = without(in.Levels, item.(*game.Upgrade).ID)
}

func (upgrades) hasState(in *Instance, id string) bool { return has(in.Levels, id) }

func (upgrades) rename(in *Instance, from, to string) { in.Levels = moved(in.Levels, from, to) }

func (upgrades) quantity(in *Instance, item game.Item) amount.Amount {
	return amount.New(in.Levels[item.(*game.Upgrade).ID])
}

func (upgrades) fit(in *Instance, item game.Item, n amount.Amount, _ int64) amount.Amount {
	def := item.(*game.Upgrade)
	return n.Min(amount.New(def.MaxLevel - in.Levels[def.ID]))
}

func (upgrades) give(in *Instance, item game.Item, n amount.Amount, _ int64) {
	def := item.(*game.Upgrade)
	in.Levels = with(in.Levels, def.ID, in.Levels[def.ID]+n.UnitsUpTo(def.MaxLevel))
	in.forgetEffects()
}

func (upgrades) take(in *Instance, item game.Item, n amount.Amount, _ int64) {
	id := item.(*game.Upgrade).ID
	in.Levels = with(in.Levels, id, in.Levels[id]-n.UnitsUpTo(in.Levels[id]))
	in.forgetEffects()
}

func (upgrades) show(view *wire.Instance, _ *Player, in *Instance) {
	view.Upgrades = make(map[string]wire.Upgrade, len(in.Content.Upgrades))
	for i, def := range in.Content.Upgrades {
		view.Upgrades[def.ID] = wire.Upgrade{Level: in.Levels[def.ID], Price: showPrice(in.UpgradePrice(i))}
	}
}

func (upgrades) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	start := len(t)
	t = t.Open("upgrades")
	for i, def := range in.Content.Upgrades {
		t = t.Open(def.ID).Int("level", in.Levels[def.ID])
		if price := in.UpgradePrice(i); price != nil {
			t = openBundle(t, "price", price).Close()
		}
		t = t.Close()
	}
	return t.CloseOrDrop(start)
}
