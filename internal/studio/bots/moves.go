package bots

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
)

// content is what a bot needs of the rules, besides the prices in its state.
type content struct {
	Generators     map[string]struct{ Mode string }
	Boosts, Timers map[string]struct{ Cost amount.Map }
	Offers         map[string]struct {
		Reset           []string
		Backend, Double bool
	}
}

// readContents reads the answer to the rules read.
func readContents(file []byte) (map[string]content, error) {
	var rules struct{ Contents map[string]content }
	if err := json.Unmarshal(file, &rules); err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	return rules.Contents, nil
}

// kind sorts moves. Between equals, a lone bot makes them in this order.
type kind int

const (
	collect kind = iota
	runCycle
	takeOffer
	buyFirstUnit
	buyUpgrade
	startTimer
	finishTimer
	buyBoost
	trade
	buyUnits
	startWork
	prestige
	grantBoost
	sellUnit
)

type move struct {
	kind    kind
	request wire.Request
	price   amount.Map
}

// moves lists what the state of an instance seems to allow. The rules may still refuse it.
func (c content) moves(in wire.Instance, shared amount.Map) []move {
	return slices.DeleteFunc(c.offered(in), func(m move) bool {
		for id, cost := range m.price { // an id has one kind, so at most one term is not 0
			if in.Balances[id].Add(shared[id]).Add(in.Generators[id].Count).Cmp(cost) < 0 {
				return true
			}
		}
		return false
	})
}

// offered also lists the moves that the player cannot afford.
func (c content) offered(in wire.Instance) (moves []move) {
	add := func(possible bool, k kind, request wire.Request, price amount.Map) {
		if possible {
			moves = append(moves, move{k, request, price})
		}
	}
	sold := func(id string, price amount.Map) bool {
		return price != nil && in.Locked[id] == nil && !slices.Contains(in.AtLimit, id)
	}
	// discounted returns the price of what has a cost in the rules, or nil.
	discounted := func(id string, cost amount.Map) amount.Map {
		if cost == nil || in.Prices[id] == nil {
			return cost
		}
		return in.Prices[id]
	}
	for _, id := range slices.Sorted(maps.Keys(in.Generators)) {
		g, buy := in.Generators[id], wire.Request{Action: wire.Buy, Item: id}
		if g.Count.IsZero() {
			add(sold(id, g.Price), buyFirstUnit, buy, g.Price)
			continue
		}
		buy.Count = wire.CountMax
		add(sold(id, g.Price), buyUnits, buy, g.Price)
		add(c.Generators[id].Mode == "start" && !g.Running, runCycle, wire.Request{Action: wire.Start, Item: id}, nil)
		add(c.Generators[id].Mode == "repeat" && !g.Running && in.Locked[id] == nil, startWork,
			wire.Request{Action: wire.Start, Item: id}, g.Uses)
		add(g.Refund != nil, sellUnit, wire.Request{Action: wire.Sell, Item: id}, nil)
		add(len(g.Held) > 0, collect, wire.Request{Action: wire.Collect, Item: id}, nil)
	}
	for _, id := range slices.Sorted(maps.Keys(in.Upgrades)) {
		price := in.Upgrades[id].Price
		add(sold(id, price), buyUpgrade, wire.Request{Action: wire.Buy, Item: id}, price)
	}
	for _, id := range slices.Sorted(maps.Keys(c.Boosts)) {
		cost := discounted(id, c.Boosts[id].Cost)
		add(sold(id, cost), buyBoost, wire.Request{Action: wire.Buy, Item: id}, cost)
		add(cost == nil, grantBoost,
			wire.Request{Action: wire.Grant, Items: amount.Map{id: amount.New(1)}, Reason: "watched an ad"}, nil)
	}
	for _, id := range slices.Sorted(maps.Keys(c.Timers)) {
		t, running := in.Timers[id]
		cost := discounted(id, c.Timers[id].Cost)
		add(!running && sold(id, cost), startTimer, wire.Request{Action: wire.Start, Item: id}, cost)
		add(t.Finish != nil, finishTimer, wire.Request{Action: wire.Finish, Item: id}, t.Finish)
	}
	for _, id := range slices.Sorted(maps.Keys(c.Offers)) {
		o, k, request := c.Offers[id], takeOffer, wire.Request{Action: wire.Redeem, Item: id}
		state := in.Offers[id]
		if o.Backend {
			request.Action = wire.Award
		} else if state.Charges != nil {
			request.Count = wire.CountMax
		}
		if len(o.Reset) > 0 {
			k = prestige
		} else if len(in.Prices[id]) > 0 {
			k = trade
		}
		isReady := state.Ready == 0 && !state.Closed && (!o.Double || len(in.LastAbsence) > 0)
		add(isReady && sold(id, amount.Map{}), k, request, in.Prices[id])
	}
	add(!in.PrestigeGain.IsZero(), prestige, wire.Request{Action: wire.Prestige}, nil)
	return moves
}
