package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/formula"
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
	if possible == nil {
		return q, refuse(wire.ErrWrongItem, "the %s %s has nothing to forecast", item.Kind(), q.item)
	}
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

// IsForeseeable reports whether a purchase that is possible stays so until some rate changes. A forecast needs that
// in order to search for the instant. The instance must be active.
func (q Question) IsForeseeable(p *Player) bool {
	mayMove := func(f *game.Formula, way formula.Trend) bool { return f != nil && parsed(f).Use().Trend&way != 0 }
	anyMayMove := func(formulas game.Formulas, way formula.Trend) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(formulas)), func(f *game.Formula) bool {
			return mayMove(f, way)
		})
	}
	item := p.Instance(q.instance).Content.Item(q.item)
	if timer, ok := item.(*game.Timer); ok && anyMayMove(timer.CostFormulas, formula.Rising) {
		return false
	}
	if offer, ok := item.(*game.Offer); ok && hasCost(offer) &&
		(anyMayMove(offer.CostFormulas, formula.Rising) || anyMayMove(offer.RewardFormulas, formula.Falling)) {
		return false
	}
	return !mayMove(game.BaseOf(item).When, formula.Falling)
}

// HoldsUntil returns the next time at which a forecast must look, as the calendar alone may undo a purchase that is
// possible: the last millisecond of a period, or the first of the next.
func (q Question) HoldsUntil(p *Player) int64 {
	in := p.Instance(q.instance)
	if in == nil || in.Content == nil || q.When != wire.WhenAffordable {
		return Never
	}
	var turns []int64
	for _, mission := range in.Missions {
		turns = append(turns, mission.Resets)
	}
	if offer, ok := in.Content.Item(q.item).(*game.Offer); ok && offer.Allowance().Per != "" {
		resets := in.Offers[q.item].Resets
		turns = append(turns, resets, p.Rules.Next(offer.Allowance().Per, resets))
	}
	until := int64(Never)
	for _, turn := range turns {
		if turn > p.At {
			until = min(until, max(turn-1, p.At+1))
		}
	}
	return until
}

// Opens returns when the item's schedule next allows it, from the player's time on. The instance must be active.
func (q Question) Opens(p *Player) int64 {
	if offer, ok := p.Instance(q.instance).Content.Item(q.item).(*game.Offer); ok {
		opens, _ := opening(offer, p.At)
		return opens
	}
	return p.At
}
