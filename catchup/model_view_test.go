package catchup_test

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

func (p exactAmounts) all() amount.Map {
	m := amount.Map{}
	for id, n := range p {
		m[id] = amountOf(n)
	}
	return m
}

func (p exactAmounts) aboveZero() amount.Map {
	m := p.all()
	for id, n := range p {
		if n.Sign() == 0 {
			delete(m, id)
		}
	}
	return m
}

func (in *modelInstance) report(now int64) *event.Report {
	report := &event.Report{
		From: in.lastActivity, To: now, Earned: in.earnedSince.aboveZero(), Expired: in.expiredSince.aboveZero(),
	}
	if in.away {
		report.AwaySince, report.Brief = new(in.awaySince), now-in.awaySince < in.Offline.After
	}
	if in.away && now > in.awaySince {
		for id, n := range in.earnedSince {
			report.EarnedAway.Add(id, amountOf(sub(n, in.earnedPresent.get(id))))
		}
	}
	report.Filled, report.CappedSince = maps.Clone(in.filled), in.cappedSince
	for _, def := range in.Timers {
		gave := func(e game.Entry) bool { return !e.Amount.IsZero() && !report.Earned[e.ID].IsZero() }
		if def.Repeat && !report.Expired[def.ID].IsZero() && !slices.ContainsFunc(def.Reward, gave) {
			report.Idle = append(report.Idle, def.ID)
		}
	}
	slices.Sort(report.Idle)
	return report
}

// state has no version, as the model makes no events.
func (m *model) state() *wire.State {
	state := &wire.State{
		Player: "player", At: m.now, Rules: m.game.Hash, Balances: m.shared.all(),
		Instances: map[string]wire.Instance{},
	}
	for id, in := range m.instances {
		state.Instances[id] = in.state(m.now)
	}
	return state
}

func (in *modelInstance) state(now int64) wire.Instance {
	state := wire.Instance{
		Content: in.ID, LastActivity: in.lastActivity, Away: in.away,
		Balances: in.balances.all(), Earned: in.earned.aboveZero(), PrestigeGain: amountOf(in.prestigeGain()),
		Generators: map[string]wire.Generator{}, Upgrades: map[string]wire.Upgrade{},
		Boosts: map[string]wire.Boost{}, Timers: map[string]wire.Timer{},
	}
	for _, def := range in.Generators {
		g := in.generators[def.ID]
		state.Generators[def.ID] = wire.Generator{
			Count: amountOf(g.count), Price: in.price(def.ID, def.Pricing, g.priced, 1).aboveZero(),
			Payout: in.payout(def).aboveZero(),
			Speed:  amountOf(in.speed(def)), Cycle: def.Cycle, Progress: amountOf(g.progress),
			Running: g.running, Automated: in.automated(def), Held: g.held.aboveZero(),
		}
	}
	for _, def := range in.Upgrades {
		upgrade := wire.Upgrade{Level: in.levels[def.ID]}
		if def.Cost != nil && upgrade.Level < def.MaxLevel {
			upgrade.Price = in.price(def.ID, def.Pricing, upgrade.Level, 1).aboveZero()
		}
		state.Upgrades[def.ID] = upgrade
	}
	for id, ends := range in.boosts {
		if len(ends) > 0 {
			state.Boosts[id] = wire.Boost{Ends: ends}
		}
	}
	for _, def := range in.Timers {
		if start, running := in.timers[def.ID]; running && !in.waiting[def.ID] {
			state.Timers[def.ID] = wire.Timer{Ends: start + def.Duration, Finish: in.finishPrice(def, now)}
		}
	}
	in.showEconomy(&state, now)
	in.showPrices(&state, now)
	return state
}

func (in *modelInstance) showEconomy(state *wire.Instance, now int64) {
	state.Ends, state.Offers, state.Locked = in.ends, map[string]wire.Offer{}, map[string]amount.Map{}
	for id, raise := range in.raises() {
		state.Max.Add(id, in.Item(id).(*game.Currency).Max.Add(amountOf(raise)))
	}
	for _, def := range in.Goals {
		if in.reached[def.ID] {
			state.Goals = append(state.Goals, def.ID)
		}
	}
	for _, def := range in.Offers {
		o, shown := in.offer(def.ID, now), wire.Offer{}
		if def.DailyLimit > 0 {
			shown.Left, shown.Resets = new(def.DailyLimit-o.used), o.dayEnds
			if o.used == def.DailyLimit {
				o.ready = max(o.ready, o.dayEnds)
			}
		}
		if o.ready > now {
			shown.Ready = o.ready
		}
		state.Offers[def.ID] = shown
		if def.Double {
			state.LastAbsence = in.absence.aboveZero()
		}
	}
	for id := range in.ItemIDs() {
		if missing := in.lacks(in.Item(id)); len(missing) > 0 {
			state.Locked[id] = missing.all()
		}
	}
}

func (in *modelInstance) showPrices(state *wire.Instance, now int64) {
	state.Prices = map[string]amount.Map{}
	show := func(id string, cost game.Bundle, isAtLimit bool) {
		if len(cost) > 0 {
			state.Prices[id] = in.flatPrice(id, cost).all()
		}
		if isAtLimit {
			state.AtLimit = append(state.AtLimit, id)
		}
	}
	for _, def := range in.Boosts {
		show(def.ID, def.Cost, false)
	}
	for _, def := range in.Timers {
		show(def.ID, def.Cost, def.Cost != nil && in.isBuilt(def))
	}
	for _, def := range in.Offers {
		show(def.ID, def.Cost, in.isUseless(def, now))
	}
	slices.Sort(state.AtLimit)
}
