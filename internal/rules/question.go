package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
)

// Question is what a forecast asks about an item.
type Question struct {
	When     wire.When
	instance string
	item     string
	count    string
}

// Ask checks the question of a forecast, whose instance must be set.
func Ask(p *Player, request wire.Request) (Question, *wire.Error) {
	q := Question{When: request.When, instance: request.Instance, item: request.Item, count: request.Count}
	in := p.Instance(q.instance)
	if in == nil || in.Content == nil {
		return q, refuse(wire.ErrUnknownInstance, "instance %q is not installed", q.instance)
	}
	if refusal := checkItems(in.Content, request); refusal != nil {
		return q, refusal
	}
	item := in.Content.Item(q.item)
	possible := mechanicOf(item).questions(item)
	if q.When == "" {
		q.When = possible[0]
	}
	if !slices.Contains(possible, q.When) {
		return q, refuse(wire.ErrWrongItem, "the %s %s cannot be %s", item.Kind(), q.item, q.When)
	}
	isPurchase := q.When == wire.WhenAffordable && mechanicOf(item).purchase(item) == wire.Buy
	if q.count != "" && (!isPurchase || q.count == wire.CountMax) {
		return q, refuse(wire.ErrBadRequest, "a forecast takes a count only for a purchase, and as a number")
	}
	return q, nil
}

// Purchase returns the action that must succeed for the item to be affordable. The instance must be active.
func (q Question) Purchase(p *Player) wire.Request {
	item := p.Instance(q.instance).Content.Item(q.item) // it is looked up each time, as the rules may change
	return wire.Request{Action: mechanicOf(item).purchase(item), Instance: q.instance, Item: q.item, Count: q.count}
}

// IsComplete answers any other question. The instance must be active.
func (q Question) IsComplete(p *Player) bool {
	in := p.Instance(q.instance)
	item := in.Content.Item(q.item)
	return mechanicOf(item).isComplete(p, in, item)
}
