package rules

import (
	"maps"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// gifts go to every player once. They wait for an action that carries a report, so that the player hears of them.
type gifts struct{ inert }

func (d *decision) takeGifts() {
	p, taken := d.Player, len(d.Events)
	for _, gift := range d.Gifts {
		if gift.Instance != d.in.ID || gift.Expires <= p.At-p.Skipped || has(p.Gifts, gift.Name) {
			continue
		}
		e := event.Event{
			Type: event.Gifted, Instance: d.in.ID, Name: gift.Name, Until: gift.Expires, Reason: gift.Reason,
		}
		addGrant(&e, d.in, givable(d.in.Content, gift.Items))
		d.emit(e)
	}
	if len(d.Events) > taken {
		d.concludeBeforehand()
	}
}

// givable leaves out what a player's rules lack, as they may have changed since the gift was sent.
func givable(content *game.Content, items amount.Map) (known amount.Map) {
	for id, n := range items {
		if CheckGift(content, amount.Map{id: n}) == nil {
			known.Add(id, n)
		}
	}
	return known
}

// CheckGift holds the items of a gift against a content.
func CheckGift(content *game.Content, items amount.Map) *wire.Error {
	if refusal := checkItems(content, wire.Request{Items: items}); refusal != nil {
		return refusal
	}
	for id := range items {
		if isTable(content.Item(id)) { // a refusal of the action after it would show the draw
			return refuse(wire.ErrWrongItem, "a gift cannot name a table; give a currency that an offer opens")
		}
	}
	return nil
}

func (gifts) applier(t event.Type, _ game.Item) applier {
	if t == event.Gifted {
		return applyGifted
	}
	return nil
}

// applyGifted forgets the gifts that have expired. A name is never used twice, so none of those can come again.
func applyGifted(c *change) {
	p := c.player
	p.Gifts = with(p.Gifts, c.Name, c.Until)
	maps.DeleteFunc(p.Gifts, func(_ string, expires int64) bool { return expires <= c.At-p.Skipped })
}
