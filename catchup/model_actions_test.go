package catchup_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
)

const accepted wire.Code = ""

// play answers a step with a refusal's code, or with the report if one is due.
func (m *model) play(step script.Step) (code wire.Code, report *event.Report) {
	m.advance(step.At + m.skipped)
	m.missing = nil
	r := step.Request
	r.Instance = cmp.Or(r.Instance, m.game.Contents[0].ID)
	switch r.Action {
	case wire.ReadState:
		if !m.acted {
			code = wire.ErrUnknownPlayer
		}
	case wire.Skip:
		m.skipped += r.Duration
		m.advance(m.now + r.Duration)
	case wire.Open:
		code = m.open(r)
	case wire.Close:
		if m.instances[r.Instance] == nil {
			code = wire.ErrUnknownInstance
		}
		delete(m.instances, r.Instance)
	default:
		code, report = m.tryAndEnter(r)
	}
	m.acted = m.acted || code == accepted
	return code, report
}

func (m *model) open(r wire.Request) wire.Code {
	switch content := m.game.Content(r.Content); {
	case content == nil:
		return wire.ErrUnknownContent
	case m.instances[r.Instance] != nil, r.Instance != r.Content && m.game.Content(r.Instance) != nil:
		return wire.ErrAlreadyOpen
	default:
		if code := m.admits(content, r.Action); code != accepted {
			return code
		}
		m.install(r.Instance, content)
		return accepted
	}
}

// tryAndEnter decides an action's refusals with no draw made, and undoes one that is refused.
func (m *model) tryAndEnter(r wire.Request) (wire.Code, *event.Report) {
	restore := m.restorer()
	m.isBlind = true
	code, _ := m.enter(r)
	redeemed := m.blindCount
	restore()
	if code != accepted {
		return code, nil
	}
	restore = m.restorer()
	m.blindCount = redeemed
	code, report := m.enter(r)
	m.blindCount = 0
	if code != accepted {
		restore()
	}
	return code, report
}

func (m *model) enter(r wire.Request) (wire.Code, *event.Report) {
	in, installed := m.instances[r.Instance]
	if !installed {
		if m.game.Content(r.Instance) == nil {
			return wire.ErrUnknownInstance, nil
		}
		in = &modelInstance{Content: m.game.Content(r.Instance)}
	}
	if code := in.knows(r); code != accepted {
		return code, nil
	}
	if !installed {
		if code := m.admits(in.Content, r.Action); code != accepted {
			return code, nil
		}
		m.holdsDraws = r.Item != ""
		in = m.install(r.Instance, in.Content)
	}
	m.holdsDraws = r.Item != ""
	in.now = m.now
	if !fromBackend(r.Action) {
		in.renewGoals()
	}
	m.holdsDraws = false
	report, wasAway := in.report(m.now), in.away
	active := !fromBackend(r.Action) && (r.Action != wire.Pause || !wasAway)
	if active && wasAway && (!report.Brief || len(in.absence.aboveZero()) == 0) {
		in.absence = maps.Clone(in.earnedSince)
	}
	if active {
		in.halted = map[string]int64{}
	}
	var code wire.Code
	if r.Action == wire.Redeem || r.Action == wire.Award {
		m.blindCount, code = in.redeem(r)
	} else {
		code = in.act(r, m.now)
	}
	if code != accepted {
		return code, nil
	}
	in.wake(m.now)
	if active {
		halted := in.halted
		in.touch(m.now)
		in.halted = halted // a halt in a warp is logged after the action
	}
	if active && r.Action == wire.Pause {
		in.away, in.awaySince = true, m.now
	}
	if r.Action == wire.Finish {
		in.endTimer(in.Item(r.Item).(*game.Timer), m.now)
		in.touch(m.now)
	}
	m.reachGoals()
	if !active || !wasAway && r.Action != wire.Resume {
		report = nil
	}
	return accepted, report
}

func fromBackend(a wire.Action) bool {
	return slices.Contains([]wire.Action{wire.Grant, wire.Award, wire.Revoke, wire.Open}, a)
}

func (in *modelInstance) knows(r wire.Request) wire.Code {
	for _, id := range append(slices.Collect(maps.Keys(r.Items)), r.Item) {
		if id != "" && in.Item(id) == nil {
			return wire.ErrUnknownItem
		}
	}
	return accepted
}

func (in *modelInstance) act(r wire.Request, now int64) wire.Code {
	item := in.Item(r.Item)
	switch r.Action {
	case wire.Finish:
		return in.payToFinish(item, now)
	case wire.Revoke:
		in.revoke(r.Items, now)
	case wire.Buy:
		return in.buy(item, r.Count, now)
	case wire.Sell:
		return in.sell(item, r.Count, now)
	case wire.Start:
		return in.start(item, now)
	case wire.Stop:
		return in.stop(item)
	case wire.Collect:
		if def, ok := item.(*game.Generator); !ok || def.Mode != game.ModeCollect {
			return wire.ErrWrongItem
		}
		if in.generators[r.Item].heldCycles == 0 {
			return wire.ErrNothingToCollect
		}
		in.collect(in.generators[r.Item])
	case wire.Prestige:
		gain := in.prestigeGain()
		if gain.Sign() <= 0 {
			return wire.ErrNothingToGain
		}
		currency := in.Prestige.Currency
		in.absence, in.prestiged = nil, add(in.prestiged, gain)
		in.balancesOf(currency).add(currency, gain)
		in.reset(now, func(item game.Base) bool {
			kind := in.Item(item.ID).Kind()
			return !item.Keep && item.ID != currency && kind != "goal" && kind != "offer"
		})
	case wire.Grant:
		items := exactAmounts{}
		for id, n := range r.Items {
			items[id] = rat(n)
		}
		in.reward(now, in.draw(items), func(gift exactAmounts) {
			for id, n := range gift {
				in.balancesOf(id).add(id, n)
			}
		})
	}
	return accepted
}

func (in *modelInstance) buy(item game.Item, count string, now int64) wire.Code {
	switch def := item.(type) {
	case *game.Generator:
		g := in.generators[def.ID]
		return in.buyUnits(def, def.Pricing, g.priced, math.MaxInt64, count, func() {
			g.count, g.priced = add(g.count, whole(1)), g.priced+1
		})
	case *game.Upgrade:
		level := in.levels[def.ID]
		return in.buyUnits(def, def.Pricing, level, def.MaxLevel-level, count, func() { in.levels[def.ID]++ })
	case *game.Boost:
		ends := activated(def, in.boosts[def.ID], now)
		switch {
		case cmp.Or(count, "1") != "1":
			return wire.ErrBadRequest
		case def.Cost == nil:
			return wire.ErrNotForSale
		case in.isLocked(def):
			return wire.ErrLocked
		case slices.Equal(ends, in.boosts[def.ID]):
			return wire.ErrAtLimit
		case !in.pay(in.flatPrice(def.ID, def.Cost, nil)):
			return wire.ErrCannotAfford
		}
		in.boosts[def.ID] = ends
		in.noteDone(def.ID)
	case nil, *game.Currency, *game.Timer, *game.Goal, *game.Offer, *game.Table:
		return wire.ErrWrongItem
	}
	return accepted
}

// buyUnits buys one after another.
func (in *modelInstance) buyUnits(item game.Item, p game.Pricing, n, room int64, count string, add func()) wire.Code {
	id := game.BaseOf(item).ID
	wanted, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 64)
	switch {
	case p.Cost == nil:
		return wire.ErrNotForSale
	case in.isLocked(item):
		return wire.ErrLocked
	case max(wanted, 1) > room:
		return wire.ErrAtLimit
	case count == wire.CountMax:
		wanted = min(room, cmp.Or(in.model.most, room))
	}
	for k := range wanted {
		code := accepted
		if in.isLocked(item) {
			code = wire.ErrLocked
		} else if !in.pay(in.price(id, p, n+k, 1)) {
			code = wire.ErrCannotAfford
		}
		if code != accepted && count == wire.CountMax && k > 0 {
			in.model.missing = nil
			break
		}
		if code != accepted {
			return code
		}
		add()
		in.noteDone(id)
	}
	return accepted
}

func (in *modelInstance) sell(item game.Item, count string, now int64) wire.Code {
	def, ok := item.(*game.Generator)
	if !ok {
		return wire.ErrWrongItem
	}
	k, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 64)
	if count == wire.CountMax {
		k = max(in.sellable(def), 1)
	}
	switch {
	case def.Refund == nil:
		return wire.ErrNotForSale
	case k > in.sellable(def):
		return wire.ErrNotOwned
	}
	refund := in.refund(def, k)
	in.fixed = in.inForce()
	in.lose(def.ID, whole(k))
	in.generators[def.ID].priced -= k
	in.reward(now, refund, in.gain)
	return accepted
}

func (in *modelInstance) affords(cost exactAmounts) bool {
	for id, n := range cost {
		if in.quantity(id).Cmp(n) < 0 {
			return false
		}
	}
	return true
}

func (in *modelInstance) pay(cost exactAmounts) bool {
	if !in.affords(cost) {
		return false
	}
	for id, n := range cost {
		in.lose(id, n)
		in.spent.add(id, n)
	}
	return true
}

func (in *modelInstance) start(item game.Item, now int64) wire.Code {
	if isWork(item) {
		return in.startWork(item.(*game.Generator))
	}
	if def, ok := item.(*game.Timer); ok {
		switch _, running := in.timers[def.ID]; {
		case def.Cost == nil:
			return wire.ErrNotForSale
		case in.isLocked(def):
			return wire.ErrLocked
		case running:
			return wire.ErrAlreadyRunning
		case in.isBuilt(def):
			return wire.ErrAtLimit
		case !in.pay(in.flatPrice(def.ID, def.Cost, def.CostFormulas)):
			return wire.ErrCannotAfford
		}
		in.timers[def.ID] = now
		in.noteDone(def.ID)
		return accepted
	}
	switch def, ok := item.(*game.Generator); {
	case !ok || def.Mode != game.ModeStart:
		return wire.ErrWrongItem
	case in.generators[def.ID].count.Sign() == 0:
		return wire.ErrNotOwned
	case in.generators[def.ID].running:
		return wire.ErrAlreadyRunning
	default:
		in.generators[def.ID].running = true
		in.noteDone(def.ID)
		return accepted
	}
}

func (in *modelInstance) stop(item game.Item) wire.Code {
	if isWork(item) {
		return in.stopWork(item.(*game.Generator))
	}
	def, ok := item.(*game.Timer)
	if !ok {
		return wire.ErrWrongItem
	}
	if def.Cost == nil {
		return wire.ErrNotForSale
	}
	if _, running := in.timers[def.ID]; !running {
		return wire.ErrNotRunning
	}
	in.cancel(def.ID)
	return accepted
}
