package catchup

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

var one = amount.New(1)

// run changes a player and writes down the events that say so.
type run struct {
	player   *projector.Player
	timeline game.Timeline
	callback Callback
	meter    *meter
	events   []event.Event
	// called says that a callback has run, so the events must be stored come what may.
	called bool
	// produced and spilled have been booked, and wait for the next event to carry them.
	produced, spilled map[string]amount.Map
	// lapsed counts the ends of repeating timers that no event has carried yet.
	lapsed map[timerKey]int64
	// replaying says that stored events have the amounts and the goals, so only progress is derived.
	replaying bool
	// awaited is what a forecast waits for, or nil.
	awaited func(*projector.Player) bool
	// logged is the player as of the last event, if keepLogged is set or a callback ran.
	logged     *projector.Player
	keepLogged bool
	// opening is the start of the shared currencies, for a player's first event to give.
	opening amount.Map
}

type timerKey struct{ instance, item string }

// fork returns a run on a copy of a player, whose work counts as this one's.
func (r *run) fork(p *projector.Player) *run {
	return &run{player: r.meter.copyOf(p), timeline: r.timeline, meter: r.meter}
}

// emit applies an event at the player's time and adds it to the run.
func (r *run) emit(next event.Event) {
	r.meter.spend(eventCost)
	r.events = append(r.events, next)
	p, e := r.player, &r.events[len(r.events)-1]
	e.Version, e.At = p.Version+1, p.At
	if p.Version == 0 {
		e.Gained.AddAll(r.opening)
	}
	if err := p.Apply(e, r.timeline, r.credit); err != nil {
		panic("catchup: made an event that does not apply: " + err.Error())
	}
	e.Produced, e.Spilled = r.produced, r.spilled
	r.produced, r.spilled = nil, nil
}

// credit adds to each balance as much as fits under its max.
func (r *run) credit(in *projector.Instance, amounts amount.Map) {
	for id, offered := range amounts {
		r.creditOne(in, id, offered)
	}
}

func (r *run) creditOne(in *projector.Instance, id string, offered amount.Amount) {
	if r.replaying {
		return
	}
	currency := in.Content.Item(id).(*game.Currency)
	credited := fitting(offered, r.player.Balance(in, id), in.Limits().Max(currency))
	var spilled amount.Amount
	if currency.Shared {
		spilled = offered.Sub(credited)
	}
	r.player.Earn(in, id, credited, spilled)
	tally(&r.produced, in.ID, id, credited)
	tally(&r.spilled, in.ID, id, spilled)
}

// fitting returns how much of an offer fits between a balance and a limit. That
// is mostly the ceiling, whose 3,000 digits are not worth a subtraction.
func fitting(offered, balance, limit amount.Amount) amount.Amount {
	if balance.Add(offered).Cmp(limit) <= 0 {
		return offered
	}
	return limit.Sub(balance)
}

func tally(totals *map[string]amount.Map, instance, currency string, a amount.Amount) {
	if a.IsZero() {
		return
	}
	if *totals == nil {
		*totals = map[string]amount.Map{}
	}
	m := (*totals)[instance]
	m.Add(currency, a)
	(*totals)[instance] = m
}

// sortReward splits a reward into its currencies, and what fits of its other items.
func (r *run) sortReward(in *projector.Instance, reward amount.Map) (currencies, items amount.Map) {
	for id, n := range reward {
		switch def := in.Content.Item(id).(type) {
		case *game.Currency:
			currencies.Add(id, n)
		case *game.Generator:
			items.Add(id, fitting(n, in.Quantity(def), amount.Ceiling()))
		case *game.Upgrade:
			items.Add(id, n.Min(amount.New(def.MaxLevel-in.Levels[id])))
		case *game.Boost:
			_, effective := def.Activate(in.Boosts[id], r.player.At, n.UnitsUpTo(def.MaxDuration+def.MaxStacks))
			items.Add(id, amount.New(effective))
		case *game.Timer:
			items.Add(id, n.Min(one.Sub(in.Quantity(def))))
		}
	}
	return currencies, items
}

// give puts into an event what fits of a reward, once the event's cost is paid.
func (r *run) give(in *projector.Instance, reward game.Bundle, e *event.Event) {
	var currencies amount.Map
	currencies, e.Items = r.sortReward(in, reward.Map())
	for id, offered := range currencies {
		limit := in.Limits().Max(in.Content.Item(id).(*game.Currency))
		e.Gained.Add(id, fitting(offered, r.player.Balance(in, id).Sub(e.Spent[id]), limit))
	}
}

// starts returns the start values of the currencies that are not among the balances.
func starts(currencies []*game.Currency, balances amount.Map) (values amount.Map) {
	for _, c := range currencies {
		if _, known := balances[c.ID]; !known {
			values.Add(c.ID, c.Start)
		}
	}
	return values
}
