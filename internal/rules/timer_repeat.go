package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// A repeating timer's ends are counted, not stepped through, and one event carries a whole run of them.
// A refill timer is one that waits while its currency is full.

// repeat moves a timer on through a passage in which it ends, and returns how often it does.
func repeat(p *passage, def *game.Timer, t Timer) (ends int64) {
	ends = 1 + (p.to-t.Ends)/def.Duration
	if p.only != "" {
		return ends
	}
	startInterval(p.in, def, t.Ends+(ends-1)*def.Duration)
	if def.Do != nil { // its ends are not logged
		return ends
	}
	if p.run.unloggedEnds == nil {
		p.run.unloggedEnds = map[itemKey]int64{}
	}
	p.run.unloggedEnds[itemKey{p.in.ID, def.ID}] += ends
	return ends
}

// lastRepeat returns a timer's last end up to the horizon, and whether its run stops there and so is logged.
func lastRepeat(r *Run, in *Instance, def *game.Timer, window Window) (at int64, isLogged bool) {
	first := in.Timers[def.ID].Ends
	more := (window.Horizon - first) / def.Duration
	if def.Refill {
		return first + endsUntilFull(in, def, more)*def.Duration, true
	}
	at = first + more*def.Duration
	next := at + def.Duration
	return at, next > window.Now || !repeatsUntil(r, in, def, next)
}

// endsUntilFull returns how many ends after its next it takes a refill timer to fill its currency, up to a limit.
func endsUntilFull(in *Instance, def *game.Timer, limit int64) int64 {
	ends := in.RefillRoom(def).Millionths()
	ends.Sub(ends, big.NewInt(1))
	ends.Quo(ends, def.Reward[0].Amount.Millionths())
	return one.Times(ends).UnitsUpTo(limit)
}

// repeatsUntil reports whether a timer goes on repeating under all rules that apply before a time.
func repeatsUntil(r *Run, in *Instance, def *game.Timer, until int64) bool {
	enrolment := r.Player.Enrolment
	for revision, at := r.ChangeAfter(r.Player.Revision); at < until; revision, at = r.ChangeAfter(revision) {
		next := r.Timeline.Game(revision)
		enrolment = enrolment.under(next, r.Player.ID)
		content := enrolment.rulesIn(next).Content(in.ContentID)
		if content == nil {
			return false
		}
		if ends := endUnder(r.Player, in, content, at); ends != 0 && ends < until {
			return false
		}
		if later, ok := content.Item(def.ID).(*game.Timer); !ok || !later.Repeat || later.Refill {
			return false
		}
	}
	return true
}

// logRepeats logs the ends that no event has carried yet, if there are any.
func logRepeats(r *Run, in *Instance, def *game.Timer) {
	key := itemKey{in.ID, def.ID}
	if ends := r.unloggedEnds[key]; ends > 0 {
		delete(r.unloggedEnds, key)
		logTimerEnd(r, in, def, amount.New(ends))
	}
}

// repeatedForNothing reports whether an item of a report is a repeating timer that can have given nothing: each of
// its currencies earned nothing, or has been full since before the first of those ends.
func repeatedForNothing(in *Instance, id string, report *event.Report) bool {
	def, ok := in.Content.Item(id).(*game.Timer)
	if !ok || !def.Repeat {
		return false
	}
	t, isRunning := interval(in, def)
	firstEnd := t.Ends - report.Expired[id].UnitsUpTo(t.Ends/def.Duration)*def.Duration
	mayHaveGiven := func(given game.Entry) bool {
		filled, wasFilled := report.Filled[given.ID]
		stayedFull := wasFilled && filled < firstEnd && isRunning && !def.Continuous && !def.Refill &&
			!has(report.Lost, given.ID) && !has(in.Limits().Raised, given.ID)
		return !given.Amount.IsZero() && has(report.Earned, given.ID) && !stayedFull
	}
	return !slices.ContainsFunc(def.Reward, mayHaveGiven)
}

// RefillRoom returns how far a refill timer's currency is below its max.
//
// Deprecated: it serves the rules themselves.
func (in *Instance) RefillRoom(def *game.Timer) amount.Amount {
	currency := in.Content.Item(def.Reward[0].ID).(*game.Currency)
	return in.Limits().Max(currency).Sub(in.Balances[currency.ID])
}

// settle has each refill timer wait or run, as its currency is full or not.
func (timers) settle(c *change) {
	for _, def := range c.in.Content.Timers {
		t, running := c.in.Timers[def.ID]
		switch {
		case !running || !def.Refill:
		case c.in.RefillRoom(def).IsZero():
			c.in.Timers[def.ID] = Timer{Waiting: true}
		case t.Waiting:
			startInterval(c.in, def, c.At)
		}
	}
}

// followUp logs the run of each refill timer whose currency the last event has filled,
// unless a boundary that is still to come in this millisecond will.
func (timers) followUp(r *Run, in *Instance, toCome []Boundary) {
	for _, def := range in.Content.Timers {
		isItsOwn := func(b Boundary) bool { return b.In == in && b.Item == def.ID }
		if in.Timers[def.ID].Waiting && !slices.ContainsFunc(toCome, isItsOwn) {
			logRepeats(r, in, def)
		}
	}
}
