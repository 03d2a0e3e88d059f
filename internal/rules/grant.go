package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// grants are the backend's way to give items, and to take them back.
type grants struct{ inert }

func (grants) decider(action wire.Action, _ game.Item) decider {
	switch action {
	case wire.Grant:
		return grant
	case wire.Revoke:
		return revoke
	}
	return nil
}

func grant(d *decision) *wire.Error {
	if refusal := cmp.Or(d.pay(d.request.Cost), d.checkDraws(d.request.Items)); refusal != nil {
		return refusal
	}
	addGrant(&d.event, d.in, d.draw(&d.event, d.in, d.request.Items))
	return nil
}

// pay puts into the event a cost that the game file does not know, if the player has all of it.
func (d *decision) pay(cost amount.Map) *wire.Error {
	var price game.Bundle
	for _, id := range slices.Sorted(maps.Keys(cost)) {
		item, held := d.in.Content.Item(id), d.holding(id)
		if !isCurrency(item) {
			held = mechanicOf(item).takeable(d.in, item, cost[id], d.Player.At)
		}
		if held.Cmp(cost[id]) < 0 {
			asked, has := tellApart(cost[id], held)
			return refuse(wire.ErrCannotAfford, "this costs %s %s; the player has %s", asked, id, has)
		}
		price = append(price, game.Entry{ID: id, Amount: cost[id]})
	}
	setCost(&d.event, d.in, price)
	return nil
}

// addGrant puts a reward into an event, whatever the max of its currencies.
func addGrant(e *event.Event, in *Instance, reward amount.Map) {
	var currency amount.Map
	currency, e.Items = splitReward(in, reward)
	for id, gain := range currency {
		e.Gained.Add(id, in.player.underCeiling(in, id, gain))
	}
}

// revoke takes what there is, and notes what there was not.
func revoke(d *decision) *wire.Error {
	for id, asked := range d.request.Items {
		var taken amount.Amount
		if item := d.in.Content.Item(id); isCurrency(item) {
			taken = asked.Min(d.Player.Balance(d.in, id))
			d.event.Lost.Add(id, taken)
		} else {
			taken = mechanicOf(item).takeable(d.in, item, asked, d.Player.At)
			d.event.Taken.Add(id, taken)
		}
		d.event.Shortfall.Add(id, asked.Sub(taken))
	}
	return nil
}

func (grants) applier(t event.Type, _ game.Item) applier {
	if t == event.Granted || t == event.Revoked {
		return ledgerOnly
	}
	return nil
}
