package projector

import (
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// Offer is how an offer has been used.
type Offer struct {
	// Ready is when its cooldown ends.
	Ready int64 `json:"ready,omitempty"`
	// Used counts the redemptions of the day that ends at Resets.
	Used   int64 `json:"used,omitempty"`
	Resets int64 `json:"resets,omitempty"`
}

// Limits returns the instance's limits under the effects in force.
func (in *Instance) Limits() *game.Limits {
	if in.limits == nil {
		in.limits = in.Content.Limits(in)
	}
	return in.limits
}

// Missing returns how much of each of an item's requirements is lacking, or nil.
func (p *Player) Missing(in *Instance, item game.Item) (missing amount.Map) {
	for _, need := range game.Requirements(item) {
		have := in.Quantity(in.Content.Item(need.ID))
		if shared, ok := p.Balances[need.ID]; ok {
			have = shared
		}
		missing.Add(need.ID, need.Amount.Sub(have))
	}
	return missing
}

// Grow adds the units that chains made. It reports whether that changed a rate,
// and returns what new automation released.
func (in *Instance) Grow(made amount.Map) (released amount.Map, changed bool) {
	for id, units := range made {
		changed = in.addUnits(in.Content.Item(id).(*game.Generator), units) || changed
	}
	if changed {
		released = in.settle()
	}
	return released, changed
}

// addUnits reports whether the count passed a threshold.
func (in *Instance) addUnits(def *game.Generator, units amount.Amount) bool {
	g := in.Generators[def.ID]
	before := g.Count
	g.Count = g.Count.Add(units).Capped()
	in.Generators[def.ID] = g
	crossed := in.Content.CrossesThreshold(def, before, g.Count)
	if crossed {
		in.forgetEffects()
	} else if !def.Fed {
		in.rates[slices.Index(in.Content.Generators, def)] = nil
	}
	return crossed
}

// settleRefills has each refill timer wait or run, as its currency is full or not.
func (in *Instance) settleRefills(now int64) {
	for _, def := range in.Content.Timers {
		t, running := in.Timers[def.ID]
		if !running || !def.Refill {
			continue
		}
		if full := in.RefillRoom(def).IsZero(); full {
			in.Timers[def.ID] = Timer{Waiting: true}
		} else if t.Waiting {
			in.give(def, one, now)
		}
	}
}

// RefillRoom returns how far a refill timer's currency is below its max.
func (in *Instance) RefillRoom(def *game.Timer) amount.Amount {
	currency := in.Content.Item(def.Reward[0].ID).(*game.Currency)
	return in.Limits().Max(currency).Sub(in.Balances[currency.ID])
}

func (in *Instance) noteRedemption(offer *game.Offer, e *event.Event) {
	use := in.Offers[offer.ID]
	if use.Ready = e.At + offer.Cooldown; e.Until != use.Resets {
		use.Used, use.Resets = 0, e.Until
	}
	use.Used++
	if in.Offers == nil {
		in.Offers = map[string]Offer{}
	}
	in.Offers[offer.ID] = use
}

// noteAbsence keeps what the last absence earned, for as long as it can be doubled.
func (in *Instance) noteAbsence(e *event.Event) {
	// What was paid for is no part of an absence, or it could be doubled, again and again.
	for id, windfall := range e.Windfall {
		if in.EarnedSince[id] = in.EarnedSince[id].Sub(windfall); in.EarnedSince[id].IsZero() {
			delete(in.EarnedSince, id)
		}
	}
	if e.Type == event.TimerExpired && e.At == in.LastActivity { // it was finished
		in.EarnedSince, in.ExpiredSince = nil, nil
	}
	if e.Doubled || e.Type == event.Prestiged {
		in.LastAbsence = nil
	} else if e.Report != nil && e.Report.AwaySince != nil {
		in.LastAbsence = nil
		in.LastAbsence.AddAll(e.Report.Earned)
	}
}
