package projector

import (
	"encoding/json"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// AppendState appends JSON that means the same as that of State. Every reply
// carries it, so it is written straight from the player.
func (p *Player) AppendState(text []byte) ([]byte, error) {
	t := jsonout.Text(text).Raw("{").String("player", p.ID).Int("version", p.Version).Int("at", p.At).String("rules", p.Rules.Hash)
	t = writeBalances(t, p.Rules.Currencies, p.Balances).Open("instances")
	for in := range p.Active {
		t = t.Open(in.ID).String("content", in.Content.ID).Int("last_activity", in.LastActivity).Bool("away", in.AwayAt <= p.At)
		t = in.writeKnown(writeBalances(t, in.Content.Currencies, in.Balances), "earned", in.Earned).Amount("prestige_gain", in.PrestigeGain())
		t = in.writeUpgrades(in.writeGenerators(t, p.At))
		t = in.writeTimers(in.writeBoosts(t), p.At)
		var economy wire.Instance
		p.addEconomy(&economy, in)
		var err error
		if t, err = writeEconomy(t, &economy); err != nil {
			return nil, err
		}
		t = t.Close()
	}
	return t.Close().Close(), nil
}

func writeBalances(t jsonout.Text, currencies []*game.Currency, balances amount.Map) jsonout.Text {
	t = t.Open("balances")
	for _, c := range currencies {
		t = t.Amount(c.ID, balances[c.ID])
	}
	return t.Close()
}

// writeKnown writes what Known returns, and makes no map where that is all of m.
func (in *Instance) writeKnown(t jsonout.Text, key string, m amount.Map) jsonout.Text {
	for id, a := range m {
		if in.Content.Item(id) == nil || a.IsZero() {
			return t.MaybeAmounts(key, in.Known(m))
		}
	}
	return t.MaybeAmounts(key, m)
}

func (in *Instance) writeGenerators(t jsonout.Text, now int64) jsonout.Text {
	start := len(t)
	t = t.Open("generators")
	for i, def := range in.Content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		t = t.Open(def.ID).Amount("count", g.Count)
		t = openBundle(t, "price", in.GeneratorPrice(i)).CloseOrDrop(len(t))
		t = openBundle(t, "payout", in.shownPayout(i, now)).CloseOrDrop(len(t))
		t = t.Amount("speed", millionths(rate.Speed)).Int("cycle", def.Cycle).Amount("progress", millionths(g.Progress)).
			Bool("running", g.Running).Bool("automated", rate.Automated)
		t = in.writeKnown(t, "held", g.Held).Close()
	}
	return t.CloseOrDrop(start)
}

func (in *Instance) writeUpgrades(t jsonout.Text) jsonout.Text {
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

func (in *Instance) writeBoosts(t jsonout.Text) jsonout.Text {
	start := len(t)
	t = t.Open("boosts")
	for _, def := range in.Content.Boosts {
		if ends, active := in.Boosts[def.ID]; active {
			t = t.Open(def.ID).Key("ends").Raw("[")
			for _, end := range ends {
				t = t.Next().Number(end)
			}
			t = t.Raw("]").Close()
		}
	}
	return t.CloseOrDrop(start)
}

func (in *Instance) writeTimers(t jsonout.Text, now int64) jsonout.Text {
	start := len(t)
	t = t.Open("timers")
	for _, def := range in.Content.Timers {
		if timer, running := in.Timers[def.ID]; running && !timer.Waiting {
			if t = t.Open(def.ID).Int("ends", timer.Ends); def.Finish != nil {
				t = openBundle(t, "finish", def.Finish.Price(timer.Ends-now)).Close()
			}
			t = t.Close()
		}
	}
	return t.CloseOrDrop(start)
}

// writeEconomy writes the fields that addEconomy sets.
func writeEconomy(t jsonout.Text, state *wire.Instance) (jsonout.Text, error) {
	t = t.MaybeInt("ends", state.Ends).MaybeAmounts("max", state.Max).MaybeAmounts("last_absence", state.LastAbsence).MaybeNested("locked", state.Locked)
	if len(state.Goals) > 0 {
		t = t.Key("goals").Raw("[")
		for _, id := range state.Goals {
			t = t.Next().Quote(id)
		}
		t = t.Raw("]")
	}
	if len(state.Offers) == 0 {
		return t, nil
	}
	offers, err := json.Marshal(state.Offers)
	return append(t.Key("offers"), offers...), err
}

// openBundle starts an object with the entries above 0.
func openBundle(t jsonout.Text, key string, bundle game.Bundle) jsonout.Text {
	t = t.Open(key)
	for _, entry := range bundle {
		if !entry.Amount.IsZero() {
			t = t.Amount(entry.ID, entry.Amount)
		}
	}
	return t
}
