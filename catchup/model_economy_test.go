package catchup_test

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

type modelOffer struct{ ready, used, dayEnds int64 }

func (in *modelInstance) meets(c game.Condition) bool {
	return !slices.ContainsFunc(c.Earned, func(e game.Entry) bool {
		return in.earned.get(e.ID).Cmp(rat(e.Amount)) < 0
	}) &&
		!slices.ContainsFunc(c.Count, func(e game.Entry) bool {
			return in.generators[e.ID].count.Cmp(rat(e.Amount)) < 0
		})
}

func (in *modelInstance) reachGoals(now int64) {
	for again := true; again; {
		again = false
		for _, def := range in.Goals {
			if !in.reached[def.ID] && in.meets(def.Condition) {
				in.fixed = in.inForce()
				in.reached[def.ID], again = true, true
				in.reward(now, exactAmountsOf(def.Reward), in.gain)
			}
		}
	}
}

func (in *modelInstance) giveFinalRewards() {
	for _, final := range in.Final {
		if in.meets(final.Condition) {
			in.gain(exactAmountsOf(final.Reward))
		}
	}
}

// closing returns the end of the occurrence that is open, or 0 with no schedule.
func closing(s *game.Schedule, now int64) (end int64, open bool) {
	if s == nil {
		return 0, true
	}
	for start := s.Start; start <= now; start += s.Every {
		if now < start+s.Duration {
			return start + s.Duration, true
		}
		if s.Every == 0 {
			break
		}
	}
	return 0, false
}

// admits says whether an action may install a content.
func (m *model) admits(content *game.Content, action wire.Action) wire.Code {
	if _, open := closing(content.Schedule, m.now); !open {
		return wire.ErrNotOpen
	}
	if fromBackend(action) {
		return accepted
	}
	if content.BackendInstalls {
		return wire.ErrLocked
	}
	m.missing = lacking(content.Requires, func(name string) *big.Rat {
		instance, id, _ := strings.Cut(name, ".")
		if in := m.instances[instance]; in != nil {
			return in.quantity(id)
		}
		return m.shared.get(name)
	})
	if len(m.missing) > 0 {
		return wire.ErrLocked
	}
	return accepted
}

func lacking(required game.Bundle, has func(id string) *big.Rat) exactAmounts {
	missing := exactAmounts{}
	for id, n := range exactAmountsOf(required) {
		if short := sub(n, has(id)); short.Sign() > 0 {
			missing[id] = short
		}
	}
	return missing
}

func (in *modelInstance) lacks(item game.Item) exactAmounts {
	return lacking(game.Requirements(item), in.quantity)
}

func (in *modelInstance) quantity(id string) *big.Rat {
	switch in.Item(id).(type) {
	case *game.Currency:
		return in.balancesOf(id)[id]
	case *game.Generator:
		return in.generators[id].count
	case *game.Upgrade:
		return whole(in.levels[id])
	case *game.Boost:
		return whole(int64(len(in.boosts[id])))
	case *game.Timer, *game.Goal, *game.Offer:
		if _, on := in.timers[id]; on || in.reached[id] {
			return whole(1)
		}
	}
	return whole(0)
}

func (in *modelInstance) offer(id string, now int64) modelOffer {
	o := in.offers[id]
	if now >= o.dayEnds {
		o.used, o.dayEnds = 0, 0
	}
	return o
}

func (in *modelInstance) redeem(r wire.Request, now int64, zone *time.Location) wire.Code {
	def, ok := in.Item(r.Item).(*game.Offer)
	o := in.offer(r.Item, now)
	switch {
	case !ok:
		return wire.ErrWrongItem
	case def.Backend && r.Action == wire.Redeem:
		return wire.ErrNotForSale
	case len(in.lacks(def)) > 0:
		return wire.ErrLocked
	case now < o.ready:
		return wire.ErrCoolingDown
	case def.DailyLimit > 0 && o.used == def.DailyLimit:
		return wire.ErrAtLimit
	case def.Double && len(in.absence.aboveZero()) == 0:
		return wire.ErrNothingToDouble
	case in.isUseless(def, now):
		return wire.ErrAtLimit
	case !in.affords(in.flatPrice(def.ID, def.Cost)):
		return wire.ErrCannotAfford
	}
	_, offset := time.UnixMilli(now).In(zone).Zone()
	sinceMidnight := (now + int64(offset)*duration.Second) % duration.Day
	in.offers[def.ID] = modelOffer{
		ready: now + def.Cooldown, used: o.used + 1, dayEnds: now - sinceMidnight + duration.Day,
	}
	reported, price := maps.Clone(in.earnedSince), in.flatPrice(def.ID, def.Cost)
	in.warp(def.Warp, now)
	if def.Double {
		in.credit(in.absence)
		in.absence = nil
	}
	in.earnedSince = reported
	in.pay(price)
	in.reward(now, exactAmountsOf(def.Reward), in.gain)
	return accepted
}

func (in *modelInstance) warp(length, now int64) {
	away := in.away
	in.away = false
	for range length {
		in.fixed = in.inForce()
		in.runGenerators()
		in.fixed = nil
		in.wake(now)
	}
	in.away = away
}

func (in *modelInstance) finishPrice(def *game.Timer, now int64) amount.Map {
	if def.Finish == nil {
		return nil
	}
	price := exactAmountsOf(def.Finish.Cost)
	per, ends := def.Finish.Per, in.timers[def.ID]+def.Duration
	for paidTo := now + per; per > 0 && paidTo < ends; paidTo += per {
		price.addAll(exactAmountsOf(def.Finish.Cost))
	}
	return price.all()
}

func (in *modelInstance) payToFinish(item game.Item, now int64) wire.Code {
	def, ok := item.(*game.Timer)
	if !ok {
		return wire.ErrWrongItem
	}
	price := exactAmounts{}
	for id, n := range in.finishPrice(def, now) {
		price[id] = rat(n)
	}
	switch _, running := in.timers[def.ID]; {
	case def.Finish == nil:
		return wire.ErrNotForSale
	case !running:
		return wire.ErrNotRunning
	case !in.pay(price):
		return wire.ErrCannotAfford
	}
	return accepted
}

func (in *modelInstance) revoke(items amount.Map, now int64) {
	for id, asked := range items {
		n := lesser(rat(asked), in.quantity(id))
		switch def := in.Item(id).(type) {
		case *game.Currency:
			in.pay(exactAmounts{id: n})
		case *game.Generator:
			g := in.generators[id]
			g.count = sub(g.count, n)
			if g.count.Sign() == 0 {
				g.progress = whole(0)
			}
		case *game.Upgrade:
			in.levels[id] -= units(n)
		case *game.Timer:
			in.cancel(id)
		case *game.Goal, *game.Offer: // nothing takes these
		case *game.Boost:
			for range units(rat(asked)) {
				switch ends := in.boosts[id]; {
				case len(ends) == 0:
				case def.Stacking == game.StackingExtend && ends[0]-def.Duration > now:
					ends[0] -= def.Duration
				default:
					in.boosts[id] = ends[:len(ends)-1]
				}
			}
		}
	}
}

// isUseless says whether an offer would take a price, and give nothing.
func (in *modelInstance) isUseless(def *game.Offer, now int64) bool {
	if len(def.Cost) == 0 || len(def.Reward) == 0 || def.Warp > 0 || def.Double {
		return false
	}
	price := in.flatPrice(def.ID, def.Cost)
	for id, n := range exactAmountsOf(def.Reward).aboveZero() {
		switch given := in.Item(id).(type) {
		case *game.Currency:
			left := greater(whole(0), sub(in.quantity(id), price.get(id)))
			if left.Cmp(add(rat(given.Max), in.raises().get(id))) < 0 {
				return false
			}
		case *game.Upgrade:
			if in.levels[id] < given.MaxLevel {
				return false
			}
		case *game.Boost:
			if !n.IsZero() && !slices.Equal(in.boosts[id], activated(given, in.boosts[id], now)) {
				return false
			}
		case *game.Generator, *game.Timer, *game.Goal, *game.Offer:
			return false
		}
	}
	return true
}

func (in *modelInstance) isBuilt(def *game.Timer) bool {
	return len(def.Reward) > 0 && !slices.ContainsFunc(def.Reward, func(given game.Entry) bool {
		u, ok := in.Item(given.ID).(*game.Upgrade)
		return !ok || in.levels[u.ID] < u.MaxLevel
	})
}
