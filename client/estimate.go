package client

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
)

// mostUnits is the largest count that is estimated. The server works out any other.
const mostUnits = 1000

// estimate runs a state for so many milliseconds, and then makes those of the actions that seem sure to be accepted.
func estimate(from *wire.State, r *rules, elapsed int64, actions []wire.Request) *wire.State {
	state := *from
	state.At += elapsed
	state.Balances, state.Instances = maps.Clone(from.Balances), make(map[string]wire.Instance, len(from.Instances))
	for id, in := range from.Instances {
		in.Balances, in.Generators = maps.Clone(in.Balances), maps.Clone(in.Generators)
		in.Upgrades, in.Offers = maps.Clone(in.Upgrades), maps.Clone(in.Offers)
		s := scene{in, r.contents[in.Content], &state}
		s.run(from.At)
		for _, action := range actions {
			if cmp.Or(action.Instance, r.firstContent) == id {
				s.make(action)
			}
		}
		state.Instances[id] = in
	}
	return &state
}

// scene is one instance of an estimate.
type scene struct {
	wire.Instance
	rules content
	state *wire.State
}

// run credits automated generators from a time, for as long as their rates are sure to hold.
func (s scene) run(from int64) {
	until := min(s.state.At, s.LastActivity+s.rules.Offline.After)
	for _, boost := range s.Boosts {
		until = min(until, boost.Ends[0])
	}
	if s.Away || until <= from {
		return
	}
	for _, g := range s.Generators {
		if g.Running && g.Automated && g.Uses == nil && g.Share == nil {
			work := g.Progress.Add(g.Speed.Times(big.NewInt(until - from)))
			s.credit(times(g.Payout, new(big.Int).Quo(work.Units(), big.NewInt(g.Cycle))))
		}
	}
}

func (s scene) make(action wire.Request) {
	most, err := strconv.ParseInt(cmp.Or(action.Count, "1"), 10, 64)
	least := most
	if action.Count == wire.CountMax && action.Action == wire.Buy {
		least, most, err = 1, mostUnits, nil
	}
	_, isLocked := s.Locked[action.Item]
	if err != nil || least < 1 || most > mostUnits || isLocked || slices.Contains(s.AtLimit, action.Item) {
		return
	}
	switch action.Action {
	case wire.Buy:
		s.buy(action.Item, least, most)
	case wire.Redeem:
		s.redeem(action.Item, most)
	}
}

func (s scene) buy(item string, least, most int64) {
	if g, ok := s.Generators[item]; ok {
		units := s.payForUnits(&g.Price, s.rules.Generators[item].Growth, least, most)
		g.Count = g.Count.Add(amount.New(units))
		s.Generators[item] = g
	} else if u, ok := s.Upgrades[item]; ok {
		def := s.rules.Upgrades[item]
		u.Level += s.payForUnits(&u.Price, def.Growth, least, min(most, def.MaxLevel-u.Level))
		if u.Level == def.MaxLevel {
			u.Price = nil
		}
		s.Upgrades[item] = u
	} else if s.rules.Boosts[item].Cost != nil {
		s.pay(s.Prices[item])
	}
}

// payForUnits pays for as many units as it can, or for none if those are too few, and moves the price on.
func (s scene) payForUnits(price *amount.Map, growth amount.Amount, least, most int64) (units int64) {
	var total amount.Map
	next := *price
	for ; next != nil && units < most; units++ {
		sum := maps.Clone(total)
		sum.AddAll(next)
		if !s.affords(sum) {
			break
		}
		total, next = sum, grown(next, growth)
	}
	if units < least {
		return 0
	}
	s.pay(total)
	*price = next
	return units
}

func (s scene) redeem(item string, count int64) {
	offer, isOffer := s.Offers[item]
	def := s.rules.Offers[item]
	if !isOffer || def.Backend || offer.Closed || offer.Left != nil && *offer.Left < count {
		return
	}
	if offer.Charges != nil && offer.Recharges != 0 && offer.Recharges <= s.state.At {
		come := 1 + (s.state.At-offer.Recharges)/def.Cooldown
		offer.Charges, offer.Recharges = new(min(*offer.Charges+come, def.Charges)), offer.Recharges+come*def.Cooldown
	}
	isReady := offer.Charges == nil && offer.Ready <= s.state.At || offer.Charges != nil && *offer.Charges >= count
	if !isReady || !s.pay(times(s.Prices[item], big.NewInt(count))) {
		return
	}
	reward, hasFormula := s.Rewards[item]
	if !hasFormula {
		reward = def.Reward
	}
	s.credit(times(reward, big.NewInt(count)))
	offer.Redeemed = offer.Redeemed.Add(amount.New(count))
	if offer.Left != nil {
		offer.Left = new(*offer.Left - count)
	}
	if offer.Charges != nil {
		offer.Charges = new(*offer.Charges - count)
	} else if def.Cooldown > 0 {
		offer.Ready = s.state.At + def.Cooldown
	}
	s.Offers[item] = offer
}

// balancesWith returns the balances that have a currency, or nil for any other item.
func (s scene) balancesWith(id string) amount.Map {
	for _, balances := range []amount.Map{s.Balances, s.state.Balances} {
		if _, has := balances[id]; has {
			return balances
		}
	}
	return nil
}

func (s scene) affords(price amount.Map) bool {
	for id, cost := range price {
		if balances := s.balancesWith(id); balances != nil && balances[id].Cmp(cost) < 0 {
			return false
		}
	}
	return true
}

func (s scene) pay(price amount.Map) bool {
	if !s.affords(price) {
		return false
	}
	for id, cost := range price {
		if balances := s.balancesWith(id); balances != nil {
			balances[id] = balances[id].Sub(cost)
		}
	}
	return true
}

func (s scene) credit(amounts amount.Map) {
	for id, gain := range amounts {
		most, isRaised := s.Max[id]
		if own, isOwn := s.rules.Currencies[id]; !isOwn {
			most = amount.Ceiling()
		} else if !isRaised {
			most = own.Max
		}
		if balances := s.balancesWith(id); balances != nil {
			balances[id] = balances[id].Add(gain.Min(most.Sub(balances[id])))
		}
	}
}

func times(amounts amount.Map, count *big.Int) (all amount.Map) {
	for id, each := range amounts {
		all.Add(id, each.Times(count))
	}
	return all
}

func grown(price amount.Map, growth amount.Amount) amount.Map {
	next := make(amount.Map, len(price))
	for id, each := range price {
		product := each.Times(growth.Millionths())
		next[id] = amount.FromMillionths(product.Units())
	}
	return next
}
