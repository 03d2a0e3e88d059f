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
	report.Consumed, report.Bought = in.consumedSince.aboveZero(), in.boughtSince.aboveZero()
	report.RanOut, report.Halted = maps.Clone(in.ranOut), maps.Clone(in.halted)
	report.Tries, report.OutOfTries = in.tries, in.isOutOfTries()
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
		Content: in.ID, LastActivity: in.lastActivity, Away: in.away, Tries: in.tries,
		Balances: in.balances.all(), Earned: in.earned.aboveZero(), PrestigeGain: amountOf(in.prestigeGain()),
		Generators: map[string]wire.Generator{}, Upgrades: map[string]wire.Upgrade{},
		Boosts: map[string]wire.Boost{}, Timers: map[string]wire.Timer{},
	}
	shares := in.nextTick().shares
	for _, def := range in.Generators {
		g := in.generators[def.ID]
		var share *amount.Amount
		if def.Mode == game.ModeFlow && g.running {
			share = new(amountOf(shares[def.ID]))
		}
		var refund amount.Map
		if def.Refund != nil && in.sellable(def) > 0 {
			refund = in.refund(def, 1).aboveZero()
		}
		state.Generators[def.ID] = wire.Generator{
			Count: amountOf(g.count), Price: in.price(def.ID, def.Pricing, g.priced, 1).aboveZero(),
			Payout: in.payout(def).aboveZero(),
			Speed:  amountOf(in.speed(def)), Cycle: def.Cycle, Progress: amountOf(g.progress),
			Running: g.running, Automated: in.automated(def), Held: g.held.aboveZero(), Refund: refund,
			Uses: in.uses(def, in.awayRate()).aboveZero(), Share: share,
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
	in.showEconomy(&state)
	in.showChance(&state)
	in.showPrices(&state, now)
	return state
}

func (in *modelInstance) showEconomy(state *wire.Instance) {
	state.ActiveGoals, state.GoalResets = map[string]wire.Goal{}, map[string]int64{}
	state.Ends, state.Offers, state.Locked = in.ends, map[string]wire.Offer{}, map[string]amount.Map{}
	for id, raise := range in.raises() {
		state.Max.Add(id, in.Item(id).(*game.Currency).Max.Add(amountOf(raise)))
	}
	for _, def := range in.Goals {
		if in.reached[def.ID] {
			state.Goals = append(state.Goals, def.ID)
		} else if in.goals[def.ID].earned != nil {
			state.ActiveGoals[def.ID] = in.showGoal(def)
		}
		if def.Every != "" {
			state.GoalResets[def.ID] = in.goals[def.ID].resets
		}
	}
	for _, def := range in.Offers {
		state.Offers[def.ID] = in.showOffer(def)
		if def.Double {
			state.LastAbsence = in.absence.aboveZero()
		}
	}
	for id := range in.ItemIDs() {
		if item := in.Item(id); item.Kind() != "goal" && in.isLocked(item) {
			state.Locked[id] = in.lacks(item).all()
		}
	}
	in.model.missing = nil
}

func (in *modelInstance) showChance(state *wire.Instance) {
	state.Tables = map[string]wire.Table{}
	for _, def := range in.Tables {
		key := in.ID + "." + def.ID
		table := wire.Table{Draws: in.model.draws[key]}
		if within := def.Entries[len(def.Entries)-1].Within; within > 0 {
			table.Within = append(make([]int64, len(def.Entries)-1), within-in.model.misses[key])
		}
		state.Tables[def.ID] = table
	}
}

func (in *modelInstance) showPrices(state *wire.Instance, now int64) {
	state.Prices, state.Rewards = map[string]amount.Map{}, map[string]amount.Map{}
	show := func(id string, price exactAmounts, isAtLimit bool) {
		if len(price) > 0 {
			state.Prices[id] = price.all()
		}
		if isAtLimit {
			state.AtLimit = append(state.AtLimit, id)
		}
	}
	for _, def := range in.Boosts {
		show(def.ID, in.flatPrice(def.ID, def.Cost, nil), false)
	}
	for _, def := range in.Timers {
		show(def.ID, in.flatPrice(def.ID, def.Cost, def.CostFormulas), def.Cost != nil && in.isBuilt(def))
		if def.Cost != nil && def.RewardFormulas != nil {
			state.Rewards[def.ID] = in.amounts(def.Reward, def.RewardFormulas, 0).aboveZero()
		}
	}
	for _, def := range in.Offers {
		isUsedUp := def.Limit.Count > 0 && def.Limit.Per == "" && in.offers[def.ID].used == def.Limit.Count
		show(def.ID, in.flatPrice(def.ID, def.Cost, def.CostFormulas), isUsedUp || in.isUseless(def, now))
		if def.RewardFormulas != nil {
			state.Rewards[def.ID] = in.offerReward(def).aboveZero()
		}
	}
	slices.Sort(state.AtLimit)
}
