package catchup

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// ending is a boost or a timer that ends. Exactly one of the two is set.
type ending struct {
	in    *projector.Instance
	boost *game.Boost
	timer *game.Timer
}

// expire steps through every expiration and change of rules up to now, in
// order. It leaves the player at the last of them, which may be before now.
func (r *run) expire(now int64) {
	for {
		revision, changeAt := r.changeAfter(r.player.Revision)
		if at, endings := r.nextEndings(min(changeAt, now), now); len(endings) > 0 {
			r.flow(at)
			for _, e := range endings {
				r.end(e)
			}
			continue
		}
		if changeAt > now {
			return
		}
		r.flow(changeAt)
		r.changeRules(revision)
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
		for _, def := range in.Content.Timers {
			t, running := in.Timers[def.ID]
			if !running || t.Ends > horizon {
				continue
			}
			// Of a repeating timer's ends, only the latest becomes an event.
			if def.Repeat {
				t.Ends += (horizon - t.Ends) / def.Duration * def.Duration
			}
			if again := t.Ends + def.Duration; !def.Repeat || again > now || !r.repeatsUntil(in, def, again) {
				note(t.Ends, ending{in: in, timer: def})
			}
		}
	}
	slices.SortFunc(endings, func(a, b ending) int {
		return cmp.Or(strings.Compare(a.in.ID, b.in.ID), slices.Compare(a.order(), b.order()))
	})
	return first, endings
}

func (e ending) order() []string {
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
		if later, ok := content.Item(def.ID).(*game.Timer); !ok || !later.Repeat {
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
