package bots

import (
	"math"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// What a purchase is taken to add to income, as a share of it, where less than that can be measured.
const (
	// aBuild is a timer or a trade that is new, or gives an upgrade, a generator or a currency that nothing makes.
	aBuild = 0.25
	// anUnlock is an upgrade or a first unit that adds nothing by itself, such as a store or a key to other things.
	anUnlock = 0.1
	// aTreat is any other timer, trade or boost.
	aTreat = 0.02
	// pocketChange has the bot buy anything once it is cheap enough, as players do.
	pocketChange = 0.001
)

// gain is what a purchase does to income, by currency.
type gain struct {
	rises map[string]yield
	// harms says that it lowers some income and raises none.
	harms bool
	// isStale says that something has been bought since it was measured.
	isStale bool
}

// measure makes a purchase on a copy of the player, who is given what they lack.
func (s *shopper) measure(o option) (g gain) {
	if o.request.Action != wire.Buy {
		return g
	}
	p := s.player
	if lacks := s.lacking(o.price); lacks != nil {
		p = s.try(p, s.content, wire.Request{Action: wire.Grant, Items: lacks})
	}
	if p = s.try(p, s.content, o.request); o.key.manager != "" {
		p = s.try(p, s.content, o.hire().request)
	}
	if p == nil {
		return gain{harms: true}
	}
	after, falls := s.estimate(p, s.content), false
	g.rises = map[string]yield{}
	for id, earned := range after.earned {
		change := earned.minus(s.income.earned[id])
		noise := s.rhythm.perPeriod(earned).scaled(1e-12)
		if s.rhythm.perPeriod(change).exceeds(noise) {
			g.rises[id] = change
		}
	}
	for id, earned := range s.income.earned {
		falls = falls || s.rhythm.perPeriod(earned).scaled(0.99).exceeds(s.rhythm.perPeriod(after.earned[id]))
	}
	g.harms = falls && len(g.rises) == 0
	return g
}

// weigh sets an option's payback, which is infinite for one that is not wanted.
func (s *shopper) weigh(o *option) {
	g, known := s.gains[o.key]
	if !known {
		g = s.measure(*o)
		s.gains[o.key] = g
	}
	if g.harms && (o.key.units > 0 || !s.progress.isNew(s.content.ID, o.request.Item)) {
		o.payback = math.Inf(1)
		return
	}
	periods, assumed := s.cost(o.price, s.assumedShare(*o, g))
	measured := math.Inf(1)
	for id, rise := range g.rises {
		// A gain in one currency pays for a price in another by the share of income that each is.
		if earned := s.rhythm.perPeriod(s.income.earned[id]); earned.isPositive() {
			measured = min(measured, s.rhythm.timeToEarn(earned.scaled(periods), rise))
		} else {
			measured = min(measured, periods*(s.rhythm.visit+s.rhythm.absence))
		}
	}
	if o.key.units > 0 {
		assumed = math.Inf(1)
	}
	o.payback, o.hasMerit = min(measured, assumed), measured <= assumed
	// Like a player, it takes a new generator as soon as it can, unless that is a poor buy.
	isNew := o.kind == buyFirstUnit && o.key.units == 0 && s.progress.isNew(s.content.ID, o.request.Item)
	if isNew && o.wait == 0 && measured <= 2*(s.rhythm.visit+s.rhythm.absence) {
		o.payback = 0
	}
	if o.wait == 0 && !math.IsInf(measured, 1) && o.kind != buyBoost {
		s.progress.notePayback(o.key.attempt, measured)
	}
}

// cost returns how many periods of income a price is, and how long a share of that income takes to pay it.
// What nothing brings in costs nothing, as waiting gives no more of it.
func (s *shopper) cost(price amount.Map, share float64) (periods, payback float64) {
	for id, a := range price {
		earned := s.income.kept(id, s.income.earned[id])
		if period := s.rhythm.perPeriod(earned); period.isPositive() {
			periods = max(periods, min(roughly(a).over(period), longest))
			payback = max(payback, min(s.rhythm.timeToEarn(roughly(a).scaled(1/share), earned), longest))
		}
	}
	return periods, payback
}

// longest keeps a time or a count of periods finite.
const longest = 1e100

func (s *shopper) assumedShare(o option, g gain) float64 {
	switch {
	case o.kind == buyBoost:
		return aTreat
	case o.request.Action != wire.Buy && (!s.tried[o.key.attempt] || s.builds(o.request.Item)):
		return aBuild
	case o.request.Action != wire.Buy:
		return aTreat
	case len(g.rises) == 0 && o.kind != buyUnits && !s.onlyMultiplies(o.request.Item):
		return anUnlock
	}
	return pocketChange
}

// onlyMultiplies holds for an upgrade whose whole worth can be measured.
func (s *shopper) onlyMultiplies(id string) bool {
	upgrade, ok := s.content.Item(id).(*game.Upgrade)
	if !ok || len(upgrade.Effects) == 0 {
		return false
	}
	isRequired := slices.ContainsFunc(s.content.Lockable, func(locked string) bool {
		return game.Requirements(s.content.Item(locked)).Map()[id].Cmp(s.quantity(id)) > 0
	})
	return !isRequired && !slices.ContainsFunc(upgrade.Effects, func(e game.Effect) bool {
		return len(e.Max) > 0 || e.OfflineCap > 0 || !e.Cost.IsZero()
	})
}

func (s *shopper) builds(id string) bool {
	var reward game.Bundle
	if timer, ok := s.content.Item(id).(*game.Timer); ok {
		reward = timer.Reward
	} else if offer, ok := s.content.Item(id).(*game.Offer); ok {
		reward = offer.Reward
	}
	return slices.ContainsFunc(reward, func(entry game.Entry) bool {
		kind := s.content.Item(entry.ID).Kind()
		_, hasIncome := s.income.earned[entry.ID]
		return kind == "upgrade" || kind == "generator" || kind == "currency" && !hasIncome
	})
}
