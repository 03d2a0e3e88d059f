package projector

import (
	"math"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// give adds n units, levels or activations of an item, or starts a timer.
func (in *Instance) give(item game.Item, n amount.Amount, now int64) {
	switch def := item.(type) {
	case *game.Generator:
		in.addUnits(def, n)
	case *game.Upgrade:
		in.Levels[def.ID] += n.UnitsUpTo(def.MaxLevel)
		in.forgetEffects()
	case *game.Boost:
		ends, _ := def.Activate(in.Boosts[def.ID], now, n.UnitsUpTo(def.MaxDuration+def.MaxStacks))
		in.setBoost(def.ID, ends)
	case *game.Timer:
		in.Timers[def.ID] = Timer{Start: now, Ends: now + def.Duration}
	}
}

// take is the reverse of give. It leaves a generator's price, and what it holds, alone.
func (in *Instance) take(item game.Item, n amount.Amount, now int64) {
	switch def := item.(type) {
	case *game.Generator:
		g := in.Generators[def.ID]
		if g.Count = g.Count.Sub(n); g.Count.IsZero() {
			g.Progress = 0
		}
		in.Generators[def.ID] = g
	case *game.Upgrade:
		in.Levels[def.ID] -= n.UnitsUpTo(in.Levels[def.ID])
	case *game.Boost:
		ends, _ := def.Deactivate(in.Boosts[def.ID], now, n.UnitsUpTo(math.MaxInt64))
		in.setBoost(def.ID, ends)
	case *game.Timer:
		delete(in.Timers, def.ID)
	}
	in.forgetEffects()
}

func (in *Instance) setBoost(id string, ends []int64) {
	if len(ends) != len(in.Boosts[id]) {
		in.forgetEffects()
	}
	if len(ends) == 0 {
		delete(in.Boosts, id)
	} else {
		in.Boosts[id] = ends
	}
}

// installItems gives each item that is new to the instance its installed state.
// The start values of currencies are not set here, as they belong in the ledger.
func (in *Instance) installItems(now int64) {
	for _, def := range in.Content.Currencies {
		in.Balances[def.ID] = in.Balances[def.ID].Capped()
	}
	for _, def := range in.Content.Generators {
		g, known := in.Generators[def.ID]
		if !known {
			g = Generator{Count: def.Start, Priced: def.Start}
		}
		g.Progress = min(g.Progress, def.Cycle*1e6)
		in.Generators[def.ID] = g
	}
	// What came due while its item was removed ends as the item returns.
	for _, def := range in.Content.Boosts {
		if ends := slices.Clone(in.Boosts[def.ID]); len(ends) > 0 {
			for i := range ends {
				ends[i] = max(ends[i], now)
			}
			in.Boosts[def.ID] = ends
		}
	}
	if in.Ends != 0 {
		in.Ends = max(in.Ends, now)
	}
	in.KnownTimers = slices.Clone(in.KnownTimers)
	for _, def := range in.Content.Timers {
		t, running := in.Timers[def.ID]
		at, known := slices.BinarySearch(in.KnownTimers, def.ID)
		if !known {
			in.KnownTimers = slices.Insert(in.KnownTimers, at, def.ID)
		}
		switch {
		case running && t.Ends > now:
		case running && !def.Repeat && !t.Waiting:
			in.Timers[def.ID] = Timer{Start: t.Start, Ends: now}
		case running, def.Autostart && !known:
			in.give(def, one, now)
		}
	}
}

// resetItems returns every item without keep, but for currencies, to its installed state.
func (in *Instance) resetItems(now int64) {
	for _, def := range in.Content.Generators {
		if !def.Keep {
			in.Generators[def.ID] = Generator{Count: def.Start, Priced: def.Start}
		}
	}
	for _, def := range in.Content.Upgrades {
		if !def.Keep {
			delete(in.Levels, def.ID)
		}
	}
	for _, def := range in.Content.Boosts {
		if !def.Keep {
			delete(in.Boosts, def.ID)
		}
	}
	for _, def := range in.Content.Timers {
		if def.Keep {
			continue
		}
		if delete(in.Timers, def.ID); def.Autostart {
			in.give(def, one, now)
		}
	}
	in.forgetEffects()
}

// settle starts and stops generators as their modes and effects now demand, and
// returns what those that no longer wait for a collection had held.
func (in *Instance) settle() (released amount.Map) {
	for i, def := range in.Content.Generators {
		g := in.Generators[def.ID]
		automated := in.Rate(i).Automated
		if g.Running && automated && g.HeldCycles.IsZero() && g.Held == nil && !g.Count.IsZero() { // as most are
			continue
		}
		if automated || def.Mode != game.ModeCollect {
			released.AddAll(in.takeHeld(&g))
		}
		switch {
		case g.Count.IsZero():
			g.Running = false
		case automated:
			g.Running = true
		case def.Mode == game.ModeCollect:
			g.Running = g.HeldCycles.Cmp(def.Holds) < 0
		}
		in.Generators[def.ID] = g
	}
	return released
}

// takeHeld empties a generator, except of currencies that the rules no longer have.
func (in *Instance) takeHeld(g *Generator) (taken amount.Map) {
	var kept amount.Map
	for id, held := range g.Held {
		if in.Content.Item(id) == nil {
			kept.Add(id, held)
		} else {
			taken.Add(id, held)
		}
	}
	g.Held, g.HeldCycles = kept, amount.Amount{}
	return taken
}
