package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// A timer with do tries an action at each of its ends. A catch-up does not go through them. It asks why the action
// would be refused now, and jumps to the first end by which that one obstacle may have gone. There it tries, and if
// another obstacle stands in the way, it waits for that.

func triesLeft(in *Instance) int64 { return max(in.Content.Offline.MostTries()-in.News.Tries, 0) }

// isOutOfTries reports whether too few are left for some timer that runs.
func isOutOfTries(in *Instance) bool {
	needsMore := func(def *game.Timer) bool {
		if def.Do == nil || !has(in.Timers, def.ID) || !game.CountsSingly(in.Content.Item(def.Do.Item)) {
			return false
		}
		count, err := amount.Parse(def.Do.Count)
		return err == nil && count.Cmp(amount.New(triesLeft(in))) > 0
	}
	return in.News.Tries > 0 && (triesLeft(in) == 0 || slices.ContainsFunc(in.Content.Timers, needsMore))
}

// note counts an accepted try.
func (timers) note(c *change) {
	if c.By == "" || staysPresent(c.in) {
		return
	}
	if game.CountsSingly(c.item) {
		c.in.News.Tries += countOf(c.Event).UnitsUpTo(maxSingly)
	} else {
		c.in.News.Tries++
	}
}

func requestOf(in *Instance, def *game.Timer) wire.Request {
	return wire.Request{Action: wire.Action(def.Do.Action), Instance: in.ID, Item: def.Do.Item, Count: def.Do.Count}
}

// obstacle is why a try would be refused, leaving an offer's schedule aside. The zero value is none.
type obstacle struct {
	code wire.Code
	lack game.Entry
}

func obstacleTo(r *Run, in *Instance, def *game.Timer) obstacle {
	r.Meter.spend(tryCost)
	d := &decision{Run: r, request: requestOf(in, def), by: def.ID, in: in, item: in.Content.Item(def.Do.Item)}
	if d.request.Count == wire.CountMax { // it is accepted if one is
		d.request.Count = ""
	}
	var refusal *wire.Error
	if d.request.Action == wire.Redeem && d.request.Count != "" {
		d.Run = r.forkBlind()
		defer Recycle(d.Player)
		d.IgnoresSchedules = true
		refusal = d.carryOut()
	} else {
		d.isDry, d.event = true, event.Event{Type: protocol.Describe(d.request.Action).Event, Item: d.request.Item}
		refusal = findDecider(d.request.Action, d.item)(d)
	}
	if refusal == nil {
		return obstacle{}
	}
	return obstacle{refusal.Code, d.lack}
}

// opensAt returns when the schedule of a try's item next allows it.
func opensAt(in *Instance, def *game.Timer, now int64) int64 {
	if offer, ok := in.Content.Item(def.Do.Item).(*game.Offer); ok {
		now, _ = opening(offer, now)
	}
	return now
}

func (timers) Arrived(found []Boundary, r *Run, in *Instance) []Boundary {
	for _, def := range in.Content.Timers {
		if def.Do == nil || triesLeft(in) == 0 {
			continue
		}
		if t, ok := interval(in, def); ok && t.Start == r.Player.At {
			found = append(found, Boundary{At: t.Start, In: in, Item: def.ID})
		}
	}
	return found
}

func try(r *Run, in *Instance, def *game.Timer) {
	now := r.Player.At
	if triesLeft(in) == 0 || IsCapped(in, now-1) || opensAt(in, def, now) != now || obstacleTo(r, in, def).code != "" {
		return
	}
	for _, id := range resetBy(in, def) {
		if reset, ok := in.Content.Item(id).(*game.Timer); ok {
			logRepeats(r, in, reset)
			if r.resetAt == nil {
				r.resetAt = map[itemKey]int64{}
			}
			r.resetAt[itemKey{in.ID, id}] = now
		}
	}
	if refusal := r.act(requestOf(in, def), def.ID); refusal != nil {
		panic("rules: a try with no obstacle was refused: " + refusal.Error())
	}
}

func resetBy(in *Instance, def *game.Timer) []string {
	if offer, ok := in.Content.Item(def.Do.Item).(*game.Offer); ok {
		return offer.Reset
	}
	if wire.Action(def.Do.Action) == wire.Prestige {
		return in.Content.ResetByPrestige
	}
	return nil
}

// waiter is a running timer in a search for the next try that may be accepted.
type waiter struct {
	// first is how far into the passage its next end is, and every is its duration.
	first, every int64
	// isClear reports whether its obstacle may have gone after a length. It stays true once it is.
	isClear func(length int64) bool
	// Its ends up to the length blockedUpTo are known to be refused, and those from clearFrom on are clear.
	blockedUpTo, clearFrom int64
}

// mayActWithin reports whether any end within a length is clear.
func (w *waiter) mayActWithin(length int64) bool {
	if length < w.first {
		return false
	}
	switch last := length - (length-w.first)%w.every; {
	case last <= w.blockedUpTo:
	case last >= w.clearFrom:
		return true
	case w.isClear(last):
		w.clearFrom = last
		return true
	default:
		w.blockedUpTo = last
	}
	return false
}

// foresee ends the passage with the first end of a timer whose try may be accepted.
func (timers) foresee(p *passage) int64 {
	if p.run.Replaying || p.isWarp || p.isCapped {
		return p.length()
	}
	var waiters []waiter
	var search *trySearch
	soonest := p.length()
	for _, def := range p.in.Content.Timers {
		if def.Do == nil || triesLeft(p.in) == 0 {
			continue
		}
		t, isRunning := interval(p.in, def)
		if !isRunning || t.Ends > p.to {
			continue
		}
		if search == nil {
			search = &trySearch{passage: *p}
		}
		if isClear := search.clearing(def); isClear != nil {
			waiters = append(waiters,
				waiter{first: t.Ends - p.from, every: def.Duration, isClear: isClear, clearFrom: Never})
			soonest = min(soonest, t.Ends-p.from)
		}
	}
	if len(waiters) == 0 {
		return p.length()
	}
	length := FirstTrue(soonest, p.length(), func(length int64) bool {
		for i := range waiters {
			if waiters[i].mayActWithin(length) {
				return true
			}
		}
		return false
	})
	*p = search.passage // a trial has used its memory
	return length
}

// trySearch is the passage in which timers wait. Many wait for one currency, so it remembers its last answer.
type trySearch struct {
	passage
	asked       string
	askedLength int64
	answer      amount.Amount
}

// clearing returns the test of whether a try's obstacle has gone, or nil if only an event can remove it.
func (s *trySearch) clearing(def *game.Timer) func(length int64) bool {
	in, item := s.in, s.in.Content.Item(def.Do.Item)
	switch blocked := obstacleTo(s.run, in, def); {
	case blocked.code == "":
		opens := opensAt(in, def, s.from+1)
		return func(length int64) bool { return s.from+length >= opens }
	case blocked.lack.ID != "":
		lacking := in.Content.Item(blocked.lack.ID)
		if g, isGenerator := lacking.(*game.Generator); !isCurrency(lacking) && (!isGenerator || !g.Fed) {
			return nil
		}
		needed := in.Quantity(lacking).Add(blocked.lack.Amount)
		return func(length int64) bool { return isEnough(s.peakOf(blocked.lack.ID, length), needed) }
	case !mayPass(blocked.code, item):
		return nil
	default:
		return func(length int64) bool { return s.hasPassed(def, blocked.code, length) }
	}
}

// mayPass reports whether time alone can end a refusal that lacks no amount.
func mayPass(code wire.Code, item game.Item) bool {
	switch item.(type) {
	case *game.Boost, *game.Offer:
		return code == wire.ErrAtLimit || code == wire.ErrCoolingDown
	case *game.Generator:
		return code == wire.ErrAlreadyRunning || code == wire.ErrNothingToCollect
	case *game.Currency, *game.Upgrade, *game.Timer, *game.Goal, *game.Table:
		return false
	}
	return code == wire.ErrNothingToGain
}

func (s *trySearch) peakOf(id string, length int64) amount.Amount {
	if s.asked != id || s.askedLength != length {
		s.asked, s.askedLength, s.answer = id, length, s.peak(id, length)
	}
	return s.answer
}

// hasPassed lets a length pass for a copy of the player, and reports whether the try then meets another answer.
func (s *trySearch) hasPassed(def *game.Timer, code wire.Code, length int64) bool {
	trial := s.run.Stepper.Fork()
	defer Recycle(trial.Player)
	trial.StopsWhenFull, trial.KeepsPeaks = true, true
	return s.stretch.Pass(trial, length) || obstacleTo(trial, trial.Player.Instance(s.in.ID), def).code != code
}

// WorthWaking returns until when a player is present in some instance that has a try or a halt to come, and the test
// for the events of those. Unlike the end of a timer, they are found only by going ahead.
func WorthWaking(p *Player) (until int64, isWorthIt func(event.Event) bool) {
	for in := range p.Active {
		if !in.Content.HaltsOrActs {
			continue
		}
		isActing := func(def *game.Timer) bool { return def.Do != nil && !def.Quiet && has(in.Timers, def.ID) }
		mayHalt := func(def *game.Generator) bool {
			return isRepeat(def) && len(def.Uses) > 0 && in.Generators[def.ID].Running
		}
		if slices.ContainsFunc(in.Content.Timers, isActing) || slices.ContainsFunc(in.Content.Generators, mayHalt) {
			until = max(until, in.AwayAt)
		}
	}
	if until <= p.At {
		return 0, nil
	}
	return until, func(e event.Event) bool {
		in := p.Instance(e.Instance)
		if in == nil || in.Content == nil || e.At > in.AwayAt {
			return false
		}
		timer, isTry := in.Content.Item(e.By).(*game.Timer)
		return e.Type == event.Halted || isTry && !timer.Quiet
	}
}
