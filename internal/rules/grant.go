package rules

import (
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
	if refusal := d.checkDraws(d.request.Items); refusal != nil {
		return refusal
	}
	d.giveAsGrant(d.draw(&d.event, d.in, d.request.Items))
	return nil
}

// giveAsGrant puts a reward into the event, whatever the max of its currencies.
func (d *decision) giveAsGrant(reward amount.Map) {
	var currency amount.Map
	currency, d.event.Items = splitReward(d.in, reward)
	for id, gain := range currency {
		d.event.Gained.Add(id, d.Player.underCeiling(d.in, id, gain))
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
