package catchup

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// ending is the end of a boost, of a timer or, with neither, of the instance.
type ending struct {
	in    *projector.Instance
	boost *game.Boost
	timer *game.Timer
}

// advance steps through every boundary up to now, in order. It stops sooner
// only at what a forecast waits for.
func (r *run) advance(now int64) {
	for {
		revision, changeAt := r.changeAfter(r.player.Revision)
		at, endings := r.nextEndings(min(changeAt, now), now)
		before := len(r.events)
		if len(endings) == 0 && changeAt > now && before > 0 && (r.keepLogged || r.called) {
			r.logged = r.player.Clone()
		}
		if r.flow(at); r.player.At < at {
			endings = nil
		}
		r.passInstant(endings)
		switch {
		case len(r.events) > before:
		case r.player.At == changeAt:
			r.changeRules(revision)
		default:
			return
		}
	}
}

// passInstant does all that happens in a millisecond after its cycles, and before a change of rules.
func (r *run) passInstant(endings []ending) {
	for i, e := range endings {
		if e.boost != nil || e.timer != nil {
			r.end(e)
			r.closeRefills(e.in, endings[i+1:])
		}
	}
	r.reachGoals()
	for _, e := range endings {
		if e.boost == nil && e.timer == nil {
			r.endEvent(e.in)
		}
	}
}

// closeRefills logs the run of each refill timer whose currency the last event
// has filled, unless one of the endings still to come in this millisecond does.
func (r *run) closeRefills(in *projector.Instance, toCome []ending) {
	for _, def := range in.Content.Timers {
		if e := (ending{in: in, timer: def}); in.Timers[def.ID].Waiting && !slices.Contains(toCome, e) {
			r.end(e)
		}
	}
}

// changeAfter returns the revision that follows another, and when on the
// player's clock it applies. That is never before the player's last event.
func (r *run) changeAfter(revision int) (next int, at int64) {
	if next = r.timeline.Next(revision); next == 0 {
		return 0, math.MaxInt64
	}
	return next, max(r.timeline[next-1].At+r.player.Skipped, r.player.At)
}

// nextEndings returns the first millisecond, up to the horizon, in which
// anything ends, and all that does, in the order of the log.
func (r *run) nextEndings(horizon, now int64) (first int64, endings []ending) {
	first = horizon
	note := func(at int64, e ending) {
		if at < first {
			first, endings = at, endings[:0]
		}
		if at == first {
			endings = append(endings, e)
		}
	}
	for in := range r.player.Active {
		for _, def := range in.Content.Boosts {
			if ends := in.Boosts[def.ID]; len(ends) > 0 {
				note(ends[0], ending{in: in, boost: def})
			}
		}
		last := now
		if in.Ends != 0 {
			last = min(last, in.Ends)
			note(in.Ends, ending{in: in})
		}
		for _, def := range in.Content.Timers {
			if at, ends := r.nextLoggedEnd(in, def, min(horizon, last), last); ends {
				note(at, ending{in: in, timer: def})
			}
		}
	}
	slices.SortFunc(endings, func(a, b ending) int {
		return cmp.Or(strings.Compare(a.in.ID, b.in.ID), slices.Compare(a.order(), b.order()))
	})
	return first, endings
}

// nextLoggedEnd returns the end of a timer, up to the horizon, that becomes an
// event. Of a repeating one's ends until last, only the latest does.
func (r *run) nextLoggedEnd(in *projector.Instance, def *game.Timer, horizon, last int64) (at int64, ok bool) {
	t, running := in.Timers[def.ID]
	if !running || t.Waiting || t.Ends > horizon {
		return 0, false
	}
	if !def.Repeat {
		return t.Ends, true
	}
	more := (horizon - t.Ends) / def.Duration
	if def.Refill {
		room, each := in.RefillRoom(def).Millionths(), def.Reward[0].Amount.Millionths()
		more = one.Times(room.Quo(room.Sub(room, big.NewInt(1)), each)).UnitsUpTo(more)
	}
	at = t.Ends + more*def.Duration
	return at, def.Refill || at+def.Duration > last || !r.repeatsUntil(in, def, at+def.Duration)
}

func (e ending) order() []string {
	if e.boost == nil && e.timer == nil {
		return nil
	}
	if e.boost != nil {
		return []string{"boost", e.boost.ID}
	}
	return []string{"timer", e.timer.ID}
}

// repeatsUntil reports whether a timer goes on repeating under all rules that apply before a time.
func (r *run) repeatsUntil(in *projector.Instance, def *game.Timer, until int64) bool {
	for revision, at := r.changeAfter(r.player.Revision); at < until; revision, at = r.changeAfter(revision) {
		content := r.timeline.Game(revision).Content(in.ContentID)
		if content == nil {
			return false
		}
		if later, ok := content.Item(def.ID).(*game.Timer); !ok || !later.Repeat || later.Refill {
			return false
		}
	}
	return true
}

func (r *run) end(e ending) {
	in := e.in
	if e.boost != nil {
		copies, _ := slices.BinarySearch(in.Boosts[e.boost.ID], r.player.At+1)
		r.emit(event.Event{Type: event.BoostExpired, Instance: in.ID, Item: e.boost.ID, Count: amount.New(int64(copies))})
		return
	}
	expired := event.Event{Type: event.TimerExpired, Instance: in.ID, Item: e.timer.ID, Count: one}
	if key := (timerKey{in.ID, e.timer.ID}); e.timer.Repeat {
		if r.lapsed[key] == 0 { // a refill timer's run is logged already
			return
		}
		expired.Count = amount.New(r.lapsed[key])
		delete(r.lapsed, key)
	}
	if r.callback != nil {
		expired.Callback = r.callback(r.player, in, e.timer, expired.Count)
		r.called = r.called || expired.Callback != nil
	}
	if !e.timer.Repeat && !e.timer.Continuous {
		reward := e.timer.Reward.Map()
		if expired.Callback != nil {
			reward.AddAll(expired.Callback.Staged)
		}
		var currencies amount.Map
		currencies, expired.Items = r.sortReward(in, reward)
		r.credit(in, currencies)
	}
	r.emit(expired)
}

func (r *run) changeRules(revision int) {
	p, rules := r.player, r.timeline.Game(revision)
	// Which currencies are new has to be seen before the change installs them.
	var installs []event.Event
	for _, in := range p.Instances {
		if content := rules.Content(in.ContentID); content != nil {
			if gained := starts(content.Currencies, in.Balances); gained != nil {
				installs = append(installs, event.Event{Type: event.ItemsInstalled, Instance: in.ID, Gained: gained})
			}
		}
	}
	r.emit(event.Event{
		Type: event.RulesChanged, From: p.Rules.Hash, To: rules.Hash, Revision: revision,
		Gained: starts(rules.Currencies, p.Balances),
	})
	for _, e := range installs {
		r.emit(e)
	}
}
