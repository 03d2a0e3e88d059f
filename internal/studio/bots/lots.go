package bots

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

const (
	// furthestMilestone is the most units that are weighed as one purchase.
	furthestMilestone = 50
	// withManager is how many are weighed beside one, for a manager's price to be spread over.
	withManager = 10
)

// lots lists the ways to buy a generator that are worth more than their units one by one: up to its next milestone,
// and together with its manager.
func (s *shopper) lots(single option, view wire.Instance) (lots []option) {
	def, ok := s.content.Item(single.request.Item).(*game.Generator)
	if !ok || def.CostFormulas != nil {
		return nil
	}
	in := s.player.Instance(s.content.ID)
	has := in.Generators[def.ID]
	add := func(units int64, manager string) {
		count := amount.New(units)
		if def.Hopeless(has.Priced, count) {
			return
		}
		lot := single
		lot.key.units, lot.key.manager, lot.request.Count = units, manager, count.String()
		lot.price = def.Discounted(in).Price(has.Priced, count).Map()
		lot.price.AddAll(view.Upgrades[manager].Price)
		lots = append(lots, lot)
	}
	next := slices.IndexFunc(def.Milestones, func(m game.Milestone) bool { return m.At.Cmp(has.Count) > 0 })
	if next >= 0 {
		units := def.Milestones[next].At.Sub(has.Count).UnitsUpTo(furthestMilestone + 1)
		if units > 1 && units <= furthestMilestone {
			add(units, "")
		}
	}
	if manager := s.managerOf(def, view); manager != "" {
		add(1, manager)
		add(withManager, manager)
	}
	return lots
}

// managerOf returns an upgrade for sale that would automate a generator, or "".
func (s *shopper) managerOf(def *game.Generator, view wire.Instance) string {
	if def.Mode != game.ModeStart && def.Mode != game.ModeCollect {
		return ""
	}
	automates := func(e game.Effect) bool {
		return e.Automate && (e.Target == nil || slices.Contains(e.Target, def.ID))
	}
	for _, u := range s.content.Upgrades {
		state := view.Upgrades[u.ID]
		if state.Level == 0 && state.Price != nil && slices.ContainsFunc(u.Effects, automates) {
			return u.ID
		}
	}
	return ""
}

func (o option) hire() move {
	return move{kind: buyUpgrade, request: wire.Request{Action: wire.Buy, Item: o.key.manager}}
}

// handful returns how many units to buy at once: those that take only a small part of what the player has.
func (s *shopper) handful(o option) string {
	def := s.content.Item(o.request.Item).(*game.Generator)
	parts := int64(20)
	if !o.hasMerit {
		parts = 1 / pocketChange
	}
	budget := func(id string) amount.Amount {
		whole := s.quantity(id).Millionths()
		return amount.FromMillionths(new(big.Int).Quo(whole, big.NewInt(parts)))
	}
	if def.CostFormulas != nil {
		return s.handfulByTrial(o, budget)
	}
	in := s.player.Instance(s.content.ID)
	priced := in.Generators[def.ID].Priced
	if units := def.Discounted(in).Affordable(priced, def.Room(priced), budget); !units.IsZero() {
		return units.String()
	}
	return ""
}

func (s *shopper) handfulByTrial(o option, budget func(string) amount.Amount) (count string) {
	isWithin := func(spent amount.Map) bool {
		for id, a := range spent {
			if a.Cmp(budget(id)) > 0 {
				return false
			}
		}
		return true
	}
	o.request.Instance = s.content.ID
	for units := 3; units < 1000 && isWithin(o.price); units *= 3 {
		o.request.Count = strconv.Itoa(units)
		record := catchup.Decide(s.rules, s.player, o.request, s.now).Record
		if record == nil {
			break
		}
		at := slices.IndexFunc(record.Events, func(e event.Event) bool { return e.Type == event.Bought && e.By == "" })
		if at < 0 || !isWithin(record.Events[at].Spent) || !isWithin(record.Events[at].Taken) {
			break
		}
		count = o.request.Count
	}
	return count
}

// mostTrades is the largest count of one request.
const mostTrades = 1000

// tradesNeeded returns how often to make a trade, for the nearest price that lacks a currency which it gives and no
// generator makes. It reports whether they meet it, so that the next price may have its turn.
func (s *shopper) tradesNeeded(o option) (count string, meets bool) {
	offer := s.content.Item(o.request.Item).(*game.Offer)
	if offer.Backend || offer.CostFormulas != nil || offer.Cooldown > 0 || offer.Allowance().Count > 0 {
		return o.request.Count, false
	}
	quotient := func(a, b amount.Amount) int64 {
		return amount.New(1).Times(new(big.Int).Quo(a.Millionths(), b.Millionths())).UnitsUpTo(mostTrades)
	}
	times, isNeeded := int64(mostTrades), false
	for _, m := range s.contents[s.content.ID].offered(s.player.State().Instances[s.content.ID]) {
		for _, given := range offer.Reward {
			_, hasIncome := s.income.earned[given.ID]
			lacks := m.price[given.ID].Sub(s.quantity(given.ID))
			if m.request.Action == wire.Buy && !hasIncome && !lacks.IsZero() && !given.Amount.IsZero() {
				times, isNeeded = min(times, quotient(lacks, given.Amount)+1), true
			}
		}
	}
	if !isNeeded {
		return o.request.Count, false
	}
	needed := times
	for id, cost := range o.price {
		if !cost.IsZero() {
			times = min(times, quotient(s.quantity(id), cost))
		}
	}
	return strconv.FormatInt(times, 10), times == needed
}
