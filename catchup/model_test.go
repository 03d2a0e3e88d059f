package catchup_test

import (
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
)

// model is the rules in their slowest, most obvious form: it lives through
// every millisecond. It reads a parsed game's definitions and calls none of the
// product's arithmetic. It knows neither changes of rules nor the 1e3000 ceiling.
type model struct {
	game         *game.Game
	now, skipped int64
	acted        bool
	shared       purse
	instances    map[string]*modelInstance
}

type modelInstance struct {
	*game.Content
	shared, balances, earned  purse
	earnedSince, expiredSince purse
	prestiged                 *big.Rat
	lastActivity              int64
	away                      bool
	awaySince                 int64
	generators                map[string]*modelGenerator
	levels                    map[string]int64
	boosts                    map[string][]int64 // the end of each copy
	timers                    map[string]int64   // the start of each that runs
}

type modelGenerator struct {
	count, priced, heldCycles int64
	progress                  *big.Rat
	running                   bool
	held                      purse
}

func newModel(g *game.Game) *model {
	m := &model{game: g, shared: purse{}, instances: map[string]*modelInstance{}}
	for _, c := range g.Currencies {
		m.shared[c.ID] = rat(c.Start)
	}
	return m
}

func (m *model) install(content *game.Content) *modelInstance {
	in := &modelInstance{
		Content: content, shared: m.shared, balances: purse{}, earned: purse{}, prestiged: whole(0),
		generators: map[string]*modelGenerator{}, levels: map[string]int64{},
		boosts: map[string][]int64{}, timers: map[string]int64{},
	}
	in.touch(m.now)
	in.reset(m.now, func(game.Base) bool { return true })
	return in
}

func (in *modelInstance) touch(now int64) {
	in.lastActivity, in.away, in.earnedSince, in.expiredSince = now, false, purse{}, purse{}
}

// reset gives the chosen items their installed state.
func (in *modelInstance) reset(now int64, chosen func(game.Base) bool) {
	for _, def := range in.Currencies {
		if chosen(def.Base) {
			in.balances[def.ID] = rat(def.Start)
		}
	}
	for _, def := range in.Generators {
		if n := units(rat(def.Start)); chosen(def.Base) {
			in.generators[def.ID] = &modelGenerator{count: n, priced: n, progress: whole(0), held: purse{}}
		}
	}
	for _, def := range in.Upgrades {
		if chosen(def.Base) {
			in.levels[def.ID] = 0
		}
	}
	for _, def := range in.Boosts {
		if chosen(def.Base) {
			delete(in.boosts, def.ID)
		}
	}
	for _, def := range in.Timers {
		if chosen(def.Base) {
			if delete(in.timers, def.ID); def.Autostart {
				in.timers[def.ID] = now
			}
		}
	}
	in.wake()
}

func (m *model) advance(to int64) {
	for m.now < to {
		m.now++
		for _, in := range m.instances {
			in.runGenerators(m.now)
			in.runCountedTimers(m.now, m.game.Tick)
			in.endBoosts(m.now)
			in.endTimers(m.now)
			if !in.away && m.now == in.lastActivity+in.Offline.After {
				in.away, in.awaySince = true, m.now
			}
		}
	}
}

func (in *modelInstance) runGenerators(now int64) {
	if limit := in.Offline.Cap; in.away && limit != nil && now > in.awaySince+*limit {
		return
	}
	for _, def := range in.Generators {
		g := in.generators[def.ID]
		if !g.running {
			continue
		}
		g.progress = add(g.progress, in.speed(def))
		for g.running && g.progress.Cmp(whole(def.Cycle)) >= 0 {
			g.progress = sub(g.progress, whole(def.Cycle))
			switch payout := in.payout(def); {
			case in.automated(def):
				in.credit(payout)
			case def.Mode == game.ModeStart:
				in.credit(payout)
				g.running, g.progress = false, whole(0)
			default:
				g.held.addAll(payout)
				if g.heldCycles++; g.heldCycles == units(rat(def.Holds)) {
					g.running, g.progress = false, whole(0)
				}
			}
		}
	}
}

func (in *modelInstance) runCountedTimers(now, tick int64) {
	for _, def := range in.Timers {
		start, running := in.timers[def.ID]
		if running && def.Continuous && (now-start)%tick == 0 {
			in.credit(purseOf(def.Reward))
		}
		if running && def.Repeat && now == start+def.Duration {
			if !def.Continuous {
				in.credit(purseOf(def.Reward))
			}
			in.timers[def.ID] = now
			in.expiredSince.add(def.ID, whole(1))
		}
	}
}

func (in *modelInstance) endBoosts(now int64) {
	for id := range in.boosts {
		for len(in.boosts[id]) > 0 && in.boosts[id][0] == now {
			in.boosts[id] = in.boosts[id][1:]
			in.expiredSince.add(id, whole(1))
		}
	}
}

func (in *modelInstance) endTimers(now int64) {
	for _, id := range slices.Sorted(maps.Keys(in.timers)) {
		if def := in.Item(id).(*game.Timer); now == in.timers[id]+def.Duration {
			delete(in.timers, id)
			in.expiredSince.add(id, whole(1))
			if !def.Continuous {
				in.reward(now, purseOf(def.Reward), in.credit)
			}
		}
	}
}

// reward gives items, and leaves the currencies among them to pay.
func (in *modelInstance) reward(now int64, items purse, pay func(purse)) {
	for id, n := range items {
		switch def := in.Item(id).(type) {
		case *game.Currency:
			pay(purse{id: n})
		case *game.Generator:
			in.generators[id].count += units(n)
		case *game.Upgrade:
			in.levels[id] = min(in.levels[id]+units(n), def.MaxLevel)
		case *game.Boost:
			for range units(n) {
				in.boosts[id] = activated(def, in.boosts[id], now)
			}
		case *game.Timer:
			if _, running := in.timers[id]; !running && n.Sign() > 0 {
				in.timers[id] = now
			}
		}
	}
	in.wake()
}

func activated(def *game.Boost, ends []int64, now int64) []int64 {
	switch {
	case def.Stacking == game.StackingRefresh:
		return []int64{now + def.Duration}
	case def.Stacking == game.StackingExtend:
		return []int64{min(slices.Max(append([]int64{now}, ends...))+def.Duration, now+def.MaxDuration)}
	case int64(len(ends)) < def.MaxStacks:
		return append(slices.Clone(ends), now+def.Duration)
	}
	return ends
}

// wake starts the generators that run on their own.
func (in *modelInstance) wake() {
	for _, def := range in.Generators {
		switch g := in.generators[def.ID]; {
		case g.count == 0:
		case in.automated(def):
			in.collect(g)
		case def.Mode == game.ModeCollect:
			g.running = g.heldCycles < units(rat(def.Holds))
		}
	}
}

func (in *modelInstance) collect(g *modelGenerator) {
	in.credit(g.held)
	g.held, g.heldCycles, g.running = purse{}, 0, true
}

func (in *modelInstance) purse(currency string) purse {
	if _, shared := in.shared[currency]; shared {
		return in.shared
	}
	return in.balances
}

func (in *modelInstance) credit(amounts purse) {
	for id, n := range amounts {
		if def := in.Item(id).(*game.Currency); def.Max.Cmp(ceiling) < 0 {
			if room := sub(rat(def.Max), in.purse(id)[id]); room.Cmp(n) < 0 {
				n = room
			}
		}
		if n.Sign() > 0 {
			in.purse(id).add(id, n)
			in.earned.add(id, n)
			in.earnedSince.add(id, n)
		}
	}
}
