package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// State returns the player as the protocol shows them. It shares nothing that can change.
func (p *Player) State() *wire.State {
	state := &wire.State{
		Player: p.ID, Version: p.Version, At: p.At, Rules: p.Rules.Hash, Banned: p.Banned,
		Balances:  showBalances(p.Rules.Currencies, p.Balances),
		Instances: make(map[string]wire.Instance, len(p.Instances)),
		Data:      showData(p), Experiment: p.Enrolment.shown().Experiment, Variant: p.Enrolment.Variant,
	}
	for in := range p.Active {
		view := wire.Instance{Content: in.Content.ID}
		for _, m := range Mechanics {
			m.show(&view, p, in)
		}
		state.Instances[in.ID] = view
	}
	return state
}

// AppendState appends JSON that means the same as that of State. Every reply
// carries it, so it is written straight from the player. The error is always nil.
func (p *Player) AppendState(text []byte) ([]byte, error) {
	t := jsonout.Text(text).Raw("{")
	t = t.String("player", p.ID).Int("version", p.Version).Int("at", p.At).String("rules", p.Rules.Hash)
	t = writeBalances(t, p.Rules.Currencies, p.Balances)
	t = t.Open("instances")
	for in := range p.Active {
		t = t.Open(in.ID).String("content", in.Content.ID)
		for _, m := range Mechanics {
			t = m.write(t, p, in)
		}
		t = t.Close()
	}
	t = t.Close().MaybeTrue("banned", p.Banned).MaybeData(shownData(p))
	t = t.MaybeString("experiment", p.Enrolment.shown().Experiment).MaybeString("variant", p.Enrolment.Variant)
	return t.Close(), nil
}

// showPrice returns nil for what is not for sale, and an empty map for what is free.
func showPrice(price game.Bundle) amount.Map {
	shown := price.Map()
	if price != nil && shown == nil {
		return amount.Map{}
	}
	return shown
}

// writeKnown writes what Known returns, and makes no map where that is all of m.
func writeKnown(t jsonout.Text, in *Instance, key string, m amount.Map) jsonout.Text {
	for id, a := range m {
		if in.Content.Item(id) == nil || a.IsZero() {
			return t.MaybeAmounts(key, in.Known(m))
		}
	}
	return t.MaybeAmounts(key, m)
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
