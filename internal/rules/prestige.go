package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// prestiges trade an instance's progress for a currency.
type prestiges struct{ inert }

// PrestigeGain returns what a prestige would give now.
func (in *Instance) PrestigeGain() amount.Amount {
	def := in.Content.Prestige
	if def == nil {
		return zero
	}
	return def.Total(in.Earned[def.From]).Sub(in.Prestiged)
}

func (prestiges) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Prestige {
		return prestige
	}
	return nil
}

func prestige(d *decision) *wire.Error {
	in, e := d.in, &d.event
	e.Count = in.PrestigeGain()
	if e.Count.IsZero() {
		return refuse(wire.ErrNothingToGain, "a prestige of %s would give nothing now", in.ID)
	}
	reward := in.Content.Prestige.Currency
	addBalanceResets(e, in, in.Content.ResetByPrestige)
	e.Gained.Add(reward, d.Player.underCeiling(in, reward, e.Count))
	return nil
}

func (prestiges) applier(t event.Type, _ game.Item) applier {
	if t == event.Prestiged {
		return applyPrestiged
	}
	return nil
}

func applyPrestiged(c *change) {
	c.in.Prestiged = c.in.Prestiged.Add(c.Count)
	c.resetItems(c.in.Content.ResetByPrestige)
}

func (prestiges) show(view *wire.Instance, _ *Player, in *Instance) {
	view.PrestigeGain = in.PrestigeGain()
}

func (prestiges) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	return t.Amount("prestige_gain", in.PrestigeGain())
}
