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
	shared       exactAmounts
	missing      exactAmounts // what the last step lacked, if it was locked
	instances    map[string]*modelInstance
	// draws and misses are by table, and cycles by generator.
	draws, misses, cycles map[string]int64
	// isBlind has it draw nothing. blindCount is how many redemptions such a try accepted.
	isBlind    bool
	blindCount int64
	// holdsDraws has goals that draw wait for the action.
	holdsDraws bool
	// most, unless 0, is how many units a timer's try may do.
	most int64
}

type modelInstance struct {
	*game.Content
	model                        *model
	name                         string
	spent, done, earnedBeforeRun exactAmounts
	goals                        map[string]modelGoal
	shared, balances, earned     exactAmounts
	earnedSince, expiredSince    exactAmounts
	prestiged                    *big.Rat
	lastActivity                 int64
	away                         bool
	awaySince                    int64
	generators                   map[string]*modelGenerator
	levels                       map[string]int64
	boosts                       map[string][]int64 // the end of each copy
	timers                       map[string]int64   // the start of each that runs
	waiting, reached             map[string]bool    // refill timers and goals
	offers                       map[string]modelOffer
	absence                      exactAmounts // what doubling would credit
	ends                         int64
	// now, and the next report's news.
	now                        int64
	earnedPresent              exactAmounts
	filled                     map[string]int64
	cappedSince                *int64
	consumedSince, boughtSince exactAmounts
	ranOut, halted             map[string]int64
	tries                      int64
	// acting holds the timers that have a try in this millisecond.
	acting map[string]bool
	// fixed holds the effects while cycles complete, as a milestone waits for the millisecond's end.
	fixed []game.Effect
}

type modelGenerator struct {
	priced, heldCycles int64
	count, progress    *big.Rat
	running, stopped   bool
	held               exactAmounts
	// rest holds a made flow's fraction, under its own id, and what it carries of each currency.
	rest exactAmounts
}

func newModel(g *game.Game) *model {
	m := &model{game: g, now: epoch, shared: exactAmounts{}, instances: map[string]*modelInstance{}}
	m.draws, m.misses, m.cycles = map[string]int64{}, map[string]int64{}, map[string]int64{}
	for _, c := range g.Currencies {
		m.shared[c.ID] = rat(c.Start)
	}
	return m
}

// restorer returns a function that undoes all that happens from now on.
func (m *model) restorer() func() {
	saved := *m
	saved.shared, saved.instances = maps.Clone(m.shared), map[string]*modelInstance{}
	saved.draws, saved.misses, saved.cycles = maps.Clone(m.draws), maps.Clone(m.misses), maps.Clone(m.cycles)
	for id, original := range m.instances {
		in := *original
		in.shared = saved.shared
		for _, amounts := range []*exactAmounts{
			&in.balances, &in.earned, &in.earnedSince, &in.expiredSince, &in.spent, &in.done, &in.earnedBeforeRun,
			&in.consumedSince, &in.boughtSince,
		} {
			*amounts = maps.Clone(*amounts)
		}
		in.levels, in.timers, in.filled = maps.Clone(in.levels), maps.Clone(in.timers), maps.Clone(in.filled)
		in.ranOut, in.halted, in.acting = maps.Clone(in.ranOut), maps.Clone(in.halted), maps.Clone(in.acting)
		in.waiting, in.reached, in.goals = maps.Clone(in.waiting), maps.Clone(in.reached), maps.Clone(in.goals)
		in.offers, in.boosts, in.generators = maps.Clone(in.offers), maps.Clone(in.boosts), maps.Clone(in.generators)
		for id, g := range in.generators {
			in.generators[id] = new(*g)
			in.generators[id].held, in.generators[id].rest = maps.Clone(g.held), maps.Clone(g.rest)
		}
		for id, ends := range in.boosts {
			in.boosts[id] = slices.Clone(ends)
		}
		saved.instances[id] = &in
	}
	return func() {
		saved.missing = m.missing
		*m = saved
	}
}

func (m *model) sorted() (instances []*modelInstance) {
	for _, id := range slices.Sorted(maps.Keys(m.instances)) {
		instances = append(instances, m.instances[id])
	}
	return instances
}

func (m *model) install(name string, content *game.Content) *modelInstance {
	in := &modelInstance{
		Content: content, shared: m.shared, balances: exactAmounts{}, earned: exactAmounts{}, prestiged: whole(0),
		generators: map[string]*modelGenerator{}, levels: map[string]int64{},
		boosts: map[string][]int64{}, timers: map[string]int64{},
		waiting: map[string]bool{}, reached: map[string]bool{}, offers: map[string]modelOffer{},
		model: m, name: name, goals: map[string]modelGoal{},
		spent: exactAmounts{}, done: exactAmounts{}, earnedBeforeRun: exactAmounts{},
	}
	m.instances[name] = in
	in.ends, _ = closing(content.Schedule, m.now)
	in.touch(m.now)
	in.reset(m.now, func(game.Base) bool { return true })
	in.wake(m.now)
	m.reachGoals()
	return in
}

func (in *modelInstance) touch(now int64) {
	in.lastActivity, in.away, in.earnedSince, in.expiredSince = now, false, exactAmounts{}, exactAmounts{}
	in.now, in.earnedPresent, in.filled, in.cappedSince = now, exactAmounts{}, map[string]int64{}, nil
	in.consumedSince, in.boughtSince, in.tries = exactAmounts{}, exactAmounts{}, 0
	in.ranOut, in.halted = map[string]int64{}, map[string]int64{}
}

// reset gives the chosen items their installed state.
func (in *modelInstance) reset(now int64, chosen func(game.Base) bool) {
	for _, def := range in.Currencies {
		if chosen(def.Base) {
			in.balances[def.ID], in.earnedBeforeRun[def.ID] = rat(def.Start), in.earned.get(def.ID)
		}
	}
	for _, def := range in.Generators {
		if n := units(rat(def.Start)); chosen(def.Base) {
			in.generators[def.ID] = &modelGenerator{
				count: whole(n), priced: n, progress: whole(0), held: exactAmounts{}, rest: exactAmounts{},
			}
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
			in.cancel(def.ID)
			if def.Autostart {
				in.timers[def.ID] = now
			}
		}
	}
	for _, def := range in.Offers {
		if chosen(def.Base) {
			delete(in.offers, def.ID)
		}
	}
	for _, def := range in.Goals {
		if chosen(def.Base) {
			in.resetGoal(def)
		}
	}
}

func (in *modelInstance) cancel(timer string) {
	delete(in.timers, timer)
	delete(in.waiting, timer)
	delete(in.acting, timer)
}

func (m *model) advance(to int64) {
	for m.now < to {
		m.now++
		for _, in := range m.sorted() {
			in.fixed = in.inForce()
			in.now = m.now
			if in.away && in.awaySince == m.now-1 {
				in.earnedPresent = maps.Clone(in.earnedSince)
			}
			in.acting = map[string]bool{}
			if !in.standsStill(m.now - 1) {
				in.runGenerators()
				if m.now%m.game.Tick == 0 {
					in.runFlows()
				}
			} else if in.cappedSince == nil {
				in.cappedSince = new(m.now - 1)
			}
			in.runCountedTimers(m.now, m.game.Tick)
			in.fixed = nil
			in.wake(m.now)
			in.endBoosts(m.now)
		}
		for _, in := range m.sorted() {
			m.endTimers(in.name)
		}
		m.reachGoals()
		for _, in := range m.sorted() {
			if m.now == in.ends {
				in.giveFinalRewards()
				delete(m.instances, in.name)
			}
			if !in.away && m.now == in.lastActivity+in.Offline.After {
				in.away, in.awaySince = true, m.now
			}
		}
	}
}

func (in *modelInstance) standsStill(at int64) bool {
	if !in.away || in.Offline.Cap == nil {
		return false
	}
	limit := *in.Offline.Cap
	for _, e := range in.inForce() {
		limit += e.OfflineCap
	}
	return at-in.awaySince >= limit
}

// runGenerators lives through one millisecond, instant by instant.
func (in *modelInstance) runGenerators() {
	type completion struct {
		at  *big.Rat
		def *game.Generator
	}
	var due []completion
	for _, def := range in.Generators {
		g := in.generators[def.ID]
		if !g.running || def.Mode == game.ModeFlow {
			continue
		}
		speed := in.speed(def)
		for g.progress = add(g.progress, speed); g.progress.Cmp(whole(def.Cycle)) >= 0; {
			g.progress = sub(g.progress, whole(def.Cycle))
			due = append(due, completion{sub(whole(1), quo(g.progress, speed)), def})
		}
	}
	slices.SortStableFunc(due, func(a, b completion) int { return a.at.Cmp(b.at) })
	made := exactAmounts{}
	for i, c := range due {
		if in.generators[c.def.ID].running {
			in.completeCycle(c.def, made)
		}
		if i+1 == len(due) || due[i+1].at.Cmp(c.at) != 0 {
			for id, n := range made {
				in.generators[id].count = add(in.generators[id].count, n)
			}
			clear(made)
		}
	}
}

func (in *modelInstance) completeCycle(def *game.Generator, made exactAmounts) {
	g, payout := in.generators[def.ID], in.payout(def)
	for id, n := range payout {
		if in.generators[id] != nil {
			made.add(id, n)
			delete(payout, id)
		}
	}
	if def.Mode == game.ModeRepeat && !in.payForCycle(def) {
		return
	}
	in.drop(def)
	switch {
	case in.automated(def), def.Mode == game.ModeRepeat:
		in.credit(payout)
	case def.Mode == game.ModeStart:
		in.credit(payout)
		g.running, g.progress = false, whole(0)
	default:
		g.held.addAll(payout)
		g.heldCycles++
		if g.heldCycles == units(rat(def.Holds)) {
			in.noteFilled(def.ID)
			g.running, g.progress = false, whole(0)
		}
	}
}

func (in *modelInstance) runCountedTimers(now, tick int64) {
	for _, def := range in.Timers {
		start, running := in.timers[def.ID]
		running = running && !in.waiting[def.ID]
		if running && def.Continuous && (now-start)%tick == 0 {
			in.credit(exactAmountsOf(def.Reward))
		}
		if running && def.Do != nil && now == start+def.Duration {
			in.timers[def.ID], in.acting[def.ID] = now, true
		} else if running && def.Repeat && now == start+def.Duration {
			if !def.Continuous {
				in.credit(exactAmountsOf(def.Reward))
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
	in.wake(now)
}

func (m *model) endTimers(instance string) {
	for _, id := range slices.Sorted(maps.Keys(m.instances[instance].timers)) {
		in := m.instances[instance]
		if def := in.Item(id).(*game.Timer); in.acting[id] {
			m.try(instance, def)
		} else if !def.Repeat && m.now == in.timers[id]+def.Duration {
			in.endTimer(def, m.now)
		}
	}
}

func (in *modelInstance) endTimer(def *game.Timer, now int64) {
	reward := exactAmounts{}
	if !def.Continuous {
		reward = in.draw(in.amounts(def.Reward, def.RewardFormulas, 0))
	}
	in.cancel(def.ID)
	in.expiredSince.add(def.ID, whole(1))
	in.reward(now, reward, in.credit)
}

// reward gives items, and leaves the currencies among them to pay.
func (in *modelInstance) reward(now int64, items exactAmounts, pay func(exactAmounts)) {
	in.fixed = in.inForce() // what fits is judged before any of it is given
	for id, n := range items {
		switch def := in.Item(id).(type) {
		case *game.Currency:
			pay(exactAmounts{id: n})
		case *game.Generator:
			in.generators[id].count = add(in.generators[id].count, n)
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
		case *game.Goal, *game.Offer, *game.Table: // nothing gives these, and a table has been drawn from
		}
	}
	in.fixed = nil
	in.wake(now)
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

// wake starts what runs on its own, and stops what cannot run.
func (in *modelInstance) wake(now int64) {
	for _, def := range in.Generators {
		switch g := in.generators[def.ID]; {
		case g.count.Sign() == 0 || g.stopped:
			if in.automated(def) { // what it held before it was revoked
				in.collect(g)
			}
			g.running = false
		case in.automated(def):
			in.collect(g)
		case def.Mode == game.ModeCollect:
			g.running = g.heldCycles < units(rat(def.Holds))
		}
	}
	for _, def := range in.Timers {
		if _, on := in.timers[def.ID]; on && def.Refill {
			if in.waiting[def.ID] {
				in.timers[def.ID] = now
			}
			in.waiting[def.ID] = in.fitting(def.Reward[0].ID, whole(1)).Sign() == 0
		}
	}
}

func (in *modelInstance) collect(g *modelGenerator) {
	in.credit(g.held)
	g.held, g.heldCycles, g.running = exactAmounts{}, 0, true
}

func (in *modelInstance) balancesOf(currency string) exactAmounts {
	if _, shared := in.shared[currency]; shared {
		return in.shared
	}
	return in.balances
}

// fitting returns how much of an amount fits under a currency's max.
func (in *modelInstance) fitting(id string, n *big.Rat) *big.Rat {
	def := in.Item(id).(*game.Currency)
	if def.Max.Cmp(ceiling) == 0 {
		return n
	}
	room := sub(add(rat(def.Max), in.raises().get(id)), in.balancesOf(id)[id])
	return greater(whole(0), lesser(n, room))
}

func (in *modelInstance) credit(amounts exactAmounts) {
	for id, n := range amounts {
		n = in.fitting(id, n)
		in.balancesOf(id).add(id, n)
		in.earned.add(id, n)
		in.earnedSince.add(id, n)
		if n.Sign() > 0 && in.fitting(id, whole(1)).Sign() == 0 {
			in.noteFilled(id)
		}
	}
}

func (in *modelInstance) noteFilled(id string) {
	if _, known := in.filled[id]; !known {
		in.filled[id] = in.now
	}
}

// gain is credit for what is not earnings.
func (in *modelInstance) gain(amounts exactAmounts) {
	for id, n := range amounts {
		in.balancesOf(id).add(id, in.fitting(id, n))
	}
}
