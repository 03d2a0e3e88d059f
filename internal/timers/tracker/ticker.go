package tracker

import (
	"slices"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/timers/engine"
)

// ticker publishes the ticks of one continuous timer.
type ticker struct {
	eventlog.Ticking
	timer engine.Timer[string]
	// dropped says that the timer was stopped, and a tick on its way is void.
	dropped bool
}

// followTicking keeps the tickers that a record still lists, so that an action
// disturbs no delta, and starts and stops the others.
func (k *Tracker) followTicking(record *eventlog.Record) {
	old := k.tickers[record.Player]
	if len(old) == 0 && len(record.Ticking) == 0 {
		return
	}
	at := record.Events[len(record.Events)-1].At
	var current []*ticker
	for _, ticking := range record.Ticking {
		if i := slices.IndexFunc(old, func(t *ticker) bool { return t.continues(ticking) }); i >= 0 {
			old[i].Until, old[i].Repeat = ticking.Until, ticking.Repeat
			current, old = append(current, old[i]), slices.Delete(old, i, i+1)
		} else if nanoseconds(ticking.Until-ticking.Skipped) > k.now() {
			t := &ticker{Ticking: ticking, timer: engine.Timer[string]{Key: record.Player}}
			k.startInterval(t, (at-t.Start)/t.Tick*t.Tick)
			current = append(current, t)
		}
	}
	for _, t := range old {
		// The record of a timer's end can overtake its last tick, which is still owed.
		if t.Ends <= at && nanoseconds(t.Ends-t.Skipped) <= k.now()+int64(k.config.Tick) {
			t.Repeat = 0
			continue
		}
		t.dropped = true
		k.Engine.Stop(&t.timer)
	}
	k.setTickers(record.Player, current)
}

// continues reports whether t is the same run of a timer, in that interval or a later one.
func (t *ticker) continues(other eventlog.Ticking) bool {
	sameRun := t.Start == other.Start && t.Ends == other.Ends ||
		other.Repeat > 0 && t.Repeat == other.Repeat && t.Start >= other.Ends && (t.Start-other.Ends)%other.Repeat == 0
	return sameRun && t.Instance == other.Instance && t.Item == other.Item && t.Tick == other.Tick &&
		t.Skipped == other.Skipped
}

func (k *Tracker) setTickers(player string, tickers []*ticker) {
	if len(tickers) == 0 {
		delete(k.tickers, player)
	} else {
		k.tickers[player] = tickers
	}
}

func (k *Tracker) startInterval(t *ticker, elapsed int64) {
	spec := &engine.Spec[string]{
		Name: t.Instance + "/" + t.Item, Duration: time.Duration(nanoseconds(t.Ends - t.Start)),
		Step:     time.Duration(nanoseconds(t.Tick)),
		Callback: func(tick engine.Tick, player string) { k.tick(player, t, tick) },
	}
	k.Engine.Start(&t.timer, spec, nanoseconds(t.Start-t.Skipped), time.Duration(nanoseconds(elapsed)))
}

func (k *Tracker) tick(player string, t *ticker, tick engine.Tick) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if t.dropped {
		return
	}
	at := t.Start + tick.Elapsed.Milliseconds()
	if at <= t.Until && k.config.Owns(player) {
		k.config.Publish(player, wire.Tick{
			Type: "tick", At: at, Instance: t.Instance, Item: t.Item,
			Delta: tick.Delta.Milliseconds(), Elapsed: tick.Elapsed.Milliseconds(), Last: tick.Last,
		})
	}
	switch {
	case at >= t.Until, tick.Last && t.Repeat == 0:
		k.Engine.Stop(&t.timer)
		// One that has ended stays listed, so that a record from before its end does not start it again.
		if at >= t.Until {
			k.setTickers(player, slices.DeleteFunc(k.tickers[player], func(other *ticker) bool { return other == t }))
		}
	case tick.Last:
		t.Start, t.Ends = t.Ends, t.Ends+t.Repeat
		k.startInterval(t, 0)
	}
}
