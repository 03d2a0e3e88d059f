package catchup_test

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

func (in *modelInstance) giveFinalRewards() {
	for _, final := range in.Final {
		if in.shareOf(final.Condition).Cmp(whole(1)) == 0 {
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
	case *game.Offer:
		return whole(in.offers[id].total)
	case *game.Timer, *game.Goal, *game.Table:
		if _, on := in.timers[id]; on || in.reached[id] {
			return whole(1)
		}
	}
	return whole(0)
}

func (in *modelInstance) warp(length, now int64) {
	away := in.away
	in.away = false
	for passed := range length {
		in.fixed = in.inForce()
		in.runGenerators()
		if (passed+1)%in.model.game.Tick == 0 {
			in.runFlows()
		}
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
		case *game.Currency, *game.Generator:
			in.lose(id, n)
		case *game.Upgrade:
			in.levels[id] -= units(n)
		case *game.Timer:
			in.cancel(id)
		case *game.Goal, *game.Offer, *game.Table: // nothing takes these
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

func (in *modelInstance) isBuilt(def *game.Timer) bool {
	reward := in.amounts(def.Reward, def.RewardFormulas, 0)
	return len(reward) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(reward)), func(id string) bool {
		u, ok := in.Item(id).(*game.Upgrade)
		return !ok || in.levels[u.ID] < u.MaxLevel
	})
}

// lose takes currencies and units of generators.
func (in *modelInstance) lose(id string, n *big.Rat) {
	g := in.generators[id]
	if g == nil {
		in.balancesOf(id).add(id, new(big.Rat).Neg(n))
		return
	}
	g.count = sub(g.count, n)
	if g.count.Sign() == 0 {
		g.progress, g.running = whole(0), false
	}
}
