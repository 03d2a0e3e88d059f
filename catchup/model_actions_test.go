package catchup_test

import (
	"cmp"
	"maps"
	"math"
	"math/big"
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
		code, report = m.enter(r)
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
		m.instances[r.Instance] = m.install(content)
		return accepted
	}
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
	shared := maps.Clone(m.shared)
	if !installed {
		if code := m.admits(in.Content, r.Action); code != accepted {
			return code, nil
		}
		in = m.install(in.Content)
	}
	in.now = m.now
	report, wasAway, earlier := in.report(m.now), in.away, in.absence
	active := !fromBackend(r.Action) && (r.Action != wire.Pause || !wasAway)
	if active && wasAway && (!report.Brief || len(in.absence.aboveZero()) == 0) {
		in.absence = maps.Clone(in.earnedSince)
	}
	var code wire.Code
	if r.Action == wire.Redeem || r.Action == wire.Award {
		code = in.redeem(r, m.now, m.game.Timezone)
	} else {
		code = in.act(r, m.now)
	}
	if code != accepted {
		in.absence = earlier
		if code == wire.ErrLocked {
			m.missing = in.lacks(in.Item(r.Item))
		}
		maps.Copy(m.shared, shared) // the install's goals may have given some
		return code, nil
	}
	m.instances[r.Instance] = in
	in.wake(m.now)
	if active {
		in.touch(m.now)
	}
	if active && r.Action == wire.Pause {
		in.away, in.awaySince = true, m.now
	}
	if r.Action == wire.Finish {
		in.endTimer(in.Item(r.Item).(*game.Timer), m.now)
		in.touch(m.now)
	}
	in.reachGoals(m.now)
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
		in.reset(now, func(item game.Base) bool { return !item.Keep && item.ID != currency })
	case wire.Grant:
		items := exactAmounts{}
		for id, n := range r.Items {
			items[id] = rat(n)
		}
		in.reward(now, items, func(gift exactAmounts) {
			for id, n := range gift {
				in.balancesOf(id).add(id, n)
			}
		})
	}
	return accepted
}

func (in *modelInstance) buy(item game.Item, count string, now int64) (code wire.Code) {
	var k int64
	switch def := item.(type) {
	case *game.Generator:
		g := in.generators[def.ID]
		k, code = in.buyUnits(def, def.ID, def.Pricing, g.priced, math.MaxInt64, count)
		g.count, g.priced = add(g.count, whole(k)), g.priced+k
	case *game.Upgrade:
		k, code = in.buyUnits(def, def.ID, def.Pricing, in.levels[def.ID], def.MaxLevel-in.levels[def.ID], count)
		in.levels[def.ID] += k
	case *game.Boost:
		ends := activated(def, in.boosts[def.ID], now)
		switch {
		case cmp.Or(count, "1") != "1":
			return wire.ErrBadRequest
		case def.Cost == nil:
			return wire.ErrNotForSale
		case len(in.lacks(def)) > 0:
			return wire.ErrLocked
		case slices.Equal(ends, in.boosts[def.ID]):
			return wire.ErrAtLimit
		case !in.pay(in.flatPrice(def.ID, def.Cost)):
			return wire.ErrCannotAfford
		}
		in.boosts[def.ID] = ends
	case nil, *game.Currency, *game.Timer, *game.Goal, *game.Offer:
		return wire.ErrWrongItem
	}
	return code
}

func (in *modelInstance) buyUnits(
	item game.Item, id string, p game.Pricing, n, room int64, count string,
) (int64, wire.Code) {
	if p.Cost == nil {
		return 0, wire.ErrNotForSale
	}
	if len(in.lacks(item)) > 0 {
		return 0, wire.ErrLocked
	}
	k, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 64)
	if count == wire.CountMax {
		k = max(1, units(largest(func(k *big.Rat) bool {
			return units(k) <= room && in.affords(in.price(id, p, n, units(k)))
		})))
	}
	if k > room {
		return 0, wire.ErrAtLimit
	}
	if !in.pay(in.price(id, p, n, k)) {
		return 0, wire.ErrCannotAfford
	}
	return k, accepted
}

func (in *modelInstance) affords(cost exactAmounts) bool {
	for id, n := range cost {
		if in.balancesOf(id)[id].Cmp(n) < 0 {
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
		in.balancesOf(id).add(id, new(big.Rat).Neg(n))
	}
	return true
}

func (in *modelInstance) start(item game.Item, now int64) wire.Code {
	if def, ok := item.(*game.Timer); ok {
		switch _, running := in.timers[def.ID]; {
		case def.Cost == nil:
			return wire.ErrNotForSale
		case len(in.lacks(def)) > 0:
			return wire.ErrLocked
		case running:
			return wire.ErrAlreadyRunning
		case in.isBuilt(def):
			return wire.ErrAtLimit
		case !in.pay(in.flatPrice(def.ID, def.Cost)):
			return wire.ErrCannotAfford
		}
		in.timers[def.ID] = now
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
		return accepted
	}
}

func (in *modelInstance) stop(item game.Item) wire.Code {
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
