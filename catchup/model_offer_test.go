package catchup_test

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/duration"
)

type modelOffer struct {
	// lacking counts the charges that are used, and recharges is when the next comes back.
	lacking, recharges int64
	// used counts the redemptions of the period that ends at periodEnds.
	used, periodEnds, streak, total int64
}

func lengthOf(period game.Period) int64 {
	return map[game.Period]int64{game.PeriodDay: duration.Day, game.PeriodWeek: 7 * duration.Day}[period]
}

// periodEnd knows days and weeks. The first Monday was 5 January 1970.
func (m *model) periodEnd(period game.Period) int64 {
	_, offset := time.UnixMilli(m.now).In(m.game.Timezone).Zone()
	return m.now - (m.now+int64(offset)*duration.Second+3*duration.Day)%lengthOf(period) + lengthOf(period)
}

// offer returns how an offer stands now.
func (in *modelInstance) offer(def *game.Offer) modelOffer {
	o, now := in.offers[def.ID], in.model.now
	for ; o.lacking > 0 && o.recharges <= now; o.recharges += def.Cooldown {
		o.lacking--
	}
	if per := def.Allowance().Per; per != "" && now >= o.periodEnds {
		o.used = 0
		if now >= o.periodEnds+lengthOf(per) {
			o.streak = 0
		}
	}
	return o
}

func (in *modelInstance) offerReward(def *game.Offer) exactAmounts {
	o := in.offer(def)
	return in.amounts(def.Reward, def.RewardFormulas, o.streak+1-min(o.used, 1))
}

// redeem does one redemption after another, and returns how many.
func (in *modelInstance) redeem(r wire.Request) (done int64, code wire.Code) {
	def, ok := in.Item(r.Item).(*game.Offer)
	if !ok {
		return 0, wire.ErrWrongItem
	}
	if def.Backend && r.Action == wire.Redeem {
		return 0, wire.ErrNotForSale
	}
	wanted, _ := strconv.ParseInt(cmp.Or(r.Count, "1"), 10, 64)
	isUnbounded := len(def.Cost)+len(def.CostFormulas) == 0 && def.Cooldown == 0 && def.Allowance().Count == 0
	switch {
	case isUnbounded && wanted > 1:
		return 0, cmp.Or(in.checkOffered(def), wire.ErrAtLimit)
	case isUnbounded:
		wanted = 1
	case in.model.blindCount > 0:
		wanted, r.Count = in.model.blindCount, wire.CountMax
	case r.Count == wire.CountMax:
		wanted = cmp.Or(in.model.most, math.MaxInt64)
	}
	for ; done < wanted && code == accepted; done++ {
		code = in.redeemOne(def)
	}
	if code != accepted && r.Count == wire.CountMax && done > 1 {
		in.model.missing = nil
		return done - 1, accepted
	}
	return done, code
}

func (in *modelInstance) checkOffered(def *game.Offer) wire.Code {
	if _, open := closing(def.Schedule, in.model.now); !open {
		return wire.ErrNotOpen
	}
	if in.isLocked(def) {
		return wire.ErrLocked
	}
	return accepted
}

func (in *modelInstance) redeemOne(def *game.Offer) wire.Code {
	now, o, limit := in.model.now, in.offer(def), def.Allowance()
	price, reward := in.flatPrice(def.ID, def.Cost, def.CostFormulas), in.offerReward(def)
	switch code := in.checkOffered(def); {
	case code != accepted:
		return code
	case o.lacking == max(def.Charges, 1):
		return wire.ErrCoolingDown
	case limit.Count > 0 && o.used == limit.Count:
		return wire.ErrAtLimit
	case def.Double && len(in.absence.aboveZero()) == 0:
		return wire.ErrNothingToDouble
	case in.isUseless(def, now):
		return wire.ErrAtLimit
	case !in.affords(price):
		return wire.ErrCannotAfford
	}
	reward = in.draw(reward)
	reported := maps.Clone(in.earnedSince)
	aside := maps.Clone(price)
	maps.DeleteFunc(aside, func(id string, _ *big.Rat) bool {
		return !slices.ContainsFunc(in.Generators, func(g *game.Generator) bool { return has(g.Uses, id) })
	})
	for id, n := range aside {
		in.lose(id, n)
	}
	in.warp(def.Warp, now)
	in.balances.addAll(aside)
	if def.Double {
		in.credit(in.absence)
		in.absence = nil
	}
	in.earnedSince = reported
	in.pay(price)
	in.noteRedemption(def, o)
	if len(def.Reset) > 0 {
		in.absence = nil
		in.reset(now, func(item game.Base) bool { return slices.Contains(def.Reset, item.ID) })
	}
	earned := exactAmounts{}
	in.reward(now, reward, func(gift exactAmounts) {
		for id, n := range gift {
			earned.add(id, in.fitting(id, n))
		}
		in.gain(gift)
	})
	for _, id := range def.Reset { // what was released just now counts as earned before
		in.earnedBeforeRun[id] = in.earned.get(id)
		if goal, ok := in.Item(id).(*game.Goal); ok {
			in.resetGoal(goal)
		}
	}
	if def.Earns {
		in.earned.addAll(earned)
	}
	return accepted
}

func (in *modelInstance) noteRedemption(def *game.Offer, o modelOffer) {
	if def.Cooldown > 0 && o.lacking == 0 {
		o.recharges = in.model.now + def.Cooldown
	}
	o.lacking += min(def.Cooldown, 1)
	if per := def.Allowance().Per; per != "" && o.used == 0 {
		o.periodEnds = in.model.periodEnd(per)
		o.streak++
	}
	o.used++
	o.total++
	in.offers[def.ID] = o
	in.noteDone(def.ID)
}

// isUseless says whether an offer would take a price, and give nothing.
func (in *modelInstance) isUseless(def *game.Offer, now int64) bool {
	price := in.flatPrice(def.ID, def.Cost, def.CostFormulas)
	if len(price) == 0 || len(def.Reward)+len(def.RewardFormulas) == 0 || def.Warp > 0 || def.Double ||
		len(def.Reset) > 0 {
		return false
	}
	for id := range in.offerReward(def).aboveZero() {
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
			if !slices.Equal(in.boosts[id], activated(given, in.boosts[id], now)) {
				return false
			}
		case *game.Generator, *game.Timer, *game.Goal, *game.Offer, *game.Table:
			return false
		}
	}
	return true
}

func (in *modelInstance) showOffer(def *game.Offer) wire.Offer {
	now, o, limit := in.model.now, in.offer(def), def.Allowance()
	shown, ready := wire.Offer{Redeemed: amountOf(whole(o.total)), Streak: o.streak}, now
	if o.lacking == max(def.Charges, 1) {
		ready = o.recharges
	}
	if def.Charges > 0 {
		shown.Charges, shown.Recharges = new(def.Charges-o.lacking), o.recharges*min(o.lacking, 1)
	}
	if limit.Count > 0 {
		shown.Left, shown.Resets = new(limit.Count-o.used), o.periodEnds*min(o.used, 1)
		if o.used == limit.Count {
			ready = max(ready, o.periodEnds)
		}
	}
	closes, open := closing(def.Schedule, now)
	shown.Closes, shown.Closed = closes, !open
	if s := def.Schedule; s != nil && ready < s.Start {
		ready = s.Start
	} else if s != nil && (ready-s.Start)%s.Every >= s.Duration {
		ready += s.Every - (ready-s.Start)%s.Every
	}
	if ready > now {
		shown.Ready = ready
	}
	return shown
}
