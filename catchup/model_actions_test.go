package catchup_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/script"
)

const accepted wire.Code = ""

// play answers a step with a refusal's code, or with the report if one is due.
func (m *model) play(step script.Step) (code wire.Code, report *event.Report) {
	m.advance(step.At + m.skipped)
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
		m.instances[r.Instance] = m.install(content)
		return accepted
	}
}

func (m *model) enter(r wire.Request) (wire.Code, *event.Report) {
	in := m.instances[r.Instance]
	if in == nil {
		if m.game.Content(r.Instance) == nil {
			return wire.ErrUnknownInstance, nil
		}
		in = m.install(m.game.Content(r.Instance))
	}
	report := in.report(m.now)
	if code := in.act(r, m.now); code != accepted {
		return code, nil
	}
	m.instances[r.Instance] = in
	in.wake()
	wasAway := in.away
	if r.Action == wire.Grant || r.Action == wire.Pause && wasAway {
		return accepted, nil
	}
	if in.touch(m.now); r.Action == wire.Pause {
		in.away, in.awaySince = true, m.now
	}
	if !wasAway && r.Action != wire.Resume {
		report = nil
	}
	return accepted, report
}

func (in *modelInstance) act(r wire.Request, now int64) wire.Code {
	item := in.Item(r.Item)
	if r.Item != "" && item == nil {
		return wire.ErrUnknownItem
	}
	switch r.Action {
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
		in.prestiged = add(in.prestiged, gain)
		in.purse(currency).add(currency, gain)
		in.reset(now, func(item game.Base) bool { return !item.Keep && item.ID != currency })
	case wire.Grant:
		items := purse{}
		for id, n := range r.Items {
			if items[id] = rat(n); in.Item(id) == nil {
				return wire.ErrUnknownItem
			}
		}
		in.reward(now, items, func(gift purse) {
			for id, n := range gift {
				in.purse(id).add(id, n)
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
		k, code = in.buyUnits(def.Pricing, g.priced, math.MaxInt64, count)
		g.count, g.priced = g.count+k, g.priced+k
	case *game.Upgrade:
		k, code = in.buyUnits(def.Pricing, in.levels[def.ID], def.MaxLevel-in.levels[def.ID], count)
		in.levels[def.ID] += k
	case *game.Boost:
		ends := activated(def, in.boosts[def.ID], now)
		switch {
		case cmp.Or(count, "1") != "1":
			return wire.ErrBadRequest
		case def.Cost == nil:
			return wire.ErrNotForSale
		case slices.Equal(ends, in.boosts[def.ID]):
			return wire.ErrAtLimit
		case !in.pay(purseOf(def.Cost)):
			return wire.ErrCannotAfford
		}
		in.boosts[def.ID] = ends
	default:
		return wire.ErrWrongItem
	}
	return code
}

func (in *modelInstance) buyUnits(p game.Pricing, n, room int64, count string) (int64, wire.Code) {
	if p.Cost == nil {
		return 0, wire.ErrNotForSale
	}
	k, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 64)
	if count == wire.CountMax {
		k = max(1, units(largest(func(k *big.Rat) bool { return units(k) <= room && in.affords(price(p, n, units(k))) })))
	}
	if k > room {
		return 0, wire.ErrAtLimit
	}
	if !in.pay(price(p, n, k)) {
		return 0, wire.ErrCannotAfford
	}
	return k, accepted
}

func (in *modelInstance) affords(cost purse) bool {
	for id, n := range cost {
		if in.purse(id)[id].Cmp(n) < 0 {
			return false
		}
	}
	return true
}

func (in *modelInstance) pay(cost purse) bool {
	if !in.affords(cost) {
		return false
	}
	for id, n := range cost {
		in.purse(id).add(id, new(big.Rat).Neg(n))
	}
	return true
}

func (in *modelInstance) start(item game.Item, now int64) wire.Code {
	if def, ok := item.(*game.Timer); ok {
		switch _, running := in.timers[def.ID]; {
		case def.Cost == nil:
			return wire.ErrNotForSale
		case running:
			return wire.ErrAlreadyRunning
		case !in.pay(purseOf(def.Cost)):
			return wire.ErrCannotAfford
		}
		in.timers[def.ID] = now
		return accepted
	}
	switch def, ok := item.(*game.Generator); {
	case !ok || def.Mode != game.ModeStart:
		return wire.ErrWrongItem
	case in.generators[def.ID].count == 0:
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
	delete(in.timers, def.ID)
	return accepted
}
