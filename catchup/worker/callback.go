package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
	"github.com/idlewell/idlewell/timersvc"
)

// maxCallbacks bounds one timer's callbacks that have not returned, in time or
// not. At the limit, further ones of that timer fail without being called.
const maxCallbacks = 4096

// Callback is a studio's code on a timer of the game file. It runs on the
// player's turn, so no action of theirs runs meanwhile.
//
// It is called with tick.Last at each end of the timer, in order and as of the
// due time, even if that is found during a later catch-up. A continuous timer's
// is also called at ticks while the instance is present. If the player moves to
// another worker, the next Delta counts from the interval's start: Elapsed is exact.
//
// A quiet timer's is not called at ticks. If it repeats, it is called when the
// player's next request or wake passes its ends, once for all of them.
//
// What it stages is stored with the expiration, so replay never calls it. If
// that write loses a race, or the catch-up is cut into parts, it is called again. So it should act only through
// the locator. If it returns an error, panics or outlives the context, the
// expiration is logged with nothing of the callback applied.
type Callback func(ctx context.Context, tick timersvc.Tick, locator *Locator) error

var (
	errPanic   = errors.New("panic")
	errOverrun = errors.New("overrun")
)

type tickKey struct{ instance, item string }

// tickMark says how much of the interval that began at start has been reported.
type tickMark struct{ start, elapsed int64 }

// reported returns how much of an interval the timer's callback has been told of.
func (t *turn) reported(key tickKey, start int64) int64 {
	if mark := t.ticked[key]; mark.start == start {
		return mark.elapsed
	}
	return 0
}

// callAtEnd is the catchup.Callback of a turn.
func (t *turn) callAtEnd(
	p *projector.Player, in *projector.Instance, timer *game.Timer, count amount.Amount,
) *event.Callback {
	if t.config.Callbacks[timer.ID] == nil {
		return nil
	}
	start, elapsed := in.Timers[timer.ID].Start, timer.Duration
	if timer.Repeat {
		start = p.At - count.UnitsUpTo(p.At)*timer.Duration
	} else {
		elapsed = p.At - start
	}
	delta := p.At - start - t.reported(tickKey{in.ID, timer.ID}, start)
	tick := timersvc.Tick{Delta: milliseconds(delta), Elapsed: milliseconds(elapsed), Last: true}
	return t.call(tick, p, in, timer, count)
}

// callAtTicks calls back the continuous timers that have ticked since they last were.
func (t *turn) callAtTicks() {
	t.cached = t.cache.take(t.playerID)
	defer func() { t.cache.put(t.cached, false) }()
	now, err := t.broker.stamp()
	if err != nil || t.Player == nil {
		return
	}
	// What has come due since the turn began is left to its own wake, which keeps calls in order.
	rules := catchup.Rules{Timeline: t.timeline.current()}
	if due, _ := catchup.Expire(rules, t.Player, now); due != nil && !canWait(due, t.Player) {
		return
	}
	p := catchup.Decide(rules, t.Player, wire.Request{Action: wire.ReadState}, now).Present
	if p == nil {
		return
	}
	marks := map[tickKey]tickMark{}
	for in := range p.Active {
		for _, timer := range in.Content.Timers {
			interval, running := in.Timers[timer.ID]
			if !running || !timer.Continuous || timer.Quiet || t.config.Callbacks[timer.ID] == nil {
				continue
			}
			key := tickKey{in.ID, timer.ID}
			reported := t.reported(key, interval.Start)
			elapsed := max(reported, (min(p.At, in.AwayAt)-interval.Start)/p.Rules.Tick*p.Rules.Tick)
			marks[key] = (tickMark{interval.Start, elapsed})
			if elapsed > reported {
				tick := timersvc.Tick{Delta: milliseconds(elapsed - reported), Elapsed: milliseconds(elapsed)}
				t.call(tick, p, in, timer, amount.Amount{})
			}
		}
	}
	t.ticked = marks
	t.publishNotices()
}

func (t *turn) call(
	tick timersvc.Tick, p *projector.Player, in *projector.Instance, timer *game.Timer, count amount.Amount,
) *event.Callback {
	locator := &Locator{state: p.State(), instance: in.ID, content: in.Content, timer: timer, count: count}
	err := t.contain(t.callbacks[timer.ID], func(ctx context.Context) error {
		return t.config.Callbacks[timer.ID](ctx, tick, locator)
	})
	staged, notices, misuse := locator.take()
	if err = cmp.Or(err, misuse); err == nil {
		result := &event.Callback{Staged: staged}
		for _, notice := range notices {
			t.notices = append(t.notices, stagedNotice{notice, result})
		}
		return result
	}
	// The cause goes to the studio's log. Events reach players, so they get only its kind.
	failed := kindOfFailure(err)
	t.metrics.callbackFailures.WithLabelValues(failed).Inc()
	t.config.Logger.Error("a timer's callback failed",
		"player", p.ID, "instance", in.ID, "timer", timer.ID, "error", err)
	return &event.Callback{Failed: failed}
}

func kindOfFailure(err error) string {
	for _, kind := range []error{errPanic, errOverrun} {
		if errors.Is(err, kind) {
			return kind.Error()
		}
	}
	return "error"
}

// contain runs a studio's code so that nothing it does can hold up the turn.
func (w *node) contain(running *atomic.Int64, code func(context.Context) error) error {
	if running.Load() >= maxCallbacks {
		return fmt.Errorf("%w: %d earlier callbacks never returned", errOverrun, maxCallbacks)
	}
	ctx, cancel := context.WithTimeout(context.Background(), w.config.CallbackTimeout)
	defer cancel()
	done := make(chan error)
	go func() {
		err := fmt.Errorf("%w: the goroutine exited", errPanic)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
			}
			running.Add(-1)
			select {
			case done <- err:
			case <-ctx.Done():
			}
		}()
		err = code(ctx)
	}()
	running.Add(1)
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return fmt.Errorf("%w: it ran for more than %s", errOverrun, w.config.CallbackTimeout)
}

func milliseconds(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }
