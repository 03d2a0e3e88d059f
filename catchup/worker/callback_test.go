package worker_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/timersvc"
)

func TestCallbacks(t *testing.T) {
	scenarios(t, callbacksRunInOrderAtTheirDueTime, aReadOrRefusalStoresTheCallbackFirst, aFailedCallbackAppliesNothing,
		aRepeatingCallbackOnlyReadsAndPublishes, aContinuousCallbackGetsEveryDelta)
}

func attach(callbacks map[string]worker.Callback) func(*worker.Config) {
	return func(c *worker.Config) { c.Callbacks, c.CallbackTimeout = callbacks, natstest.Patience }
}

func callbacksRunInOrderAtTheirDueTime(w *world) {
	began := w.freeze()
	var seen []any
	first := w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"quick": func(_ context.Context, tick timersvc.Tick, l *worker.Locator) error {
			seen = append(seen, l.State().At-began, tick)
			return l.Reward("well", amount.New(4))
		},
		"build": func(_ context.Context, _ timersvc.Tick, l *worker.Locator) error {
			seen = append(seen, l.State().At-began, l.Quantity("cash").String())
			return l.Reward("gems", l.Quantity("well"))
		},
	}))
	w.ok(w.Player("p").Start(w.Context(), "build"))
	w.ok(w.Player("p").Start(w.Context(), "quick"))
	w.pass(time.Minute)

	reply := w.ok(w.Player("p").Resume(w.Context()))
	w.stop(first)
	length := 200 * time.Millisecond
	assert.Equal(w, []any{int64(200), timersvc.Tick{Delta: length, Elapsed: length, Last: true}, int64(10_000), "50"},
		seen)
	assert.Equal(w, &event.Callback{Staged: gems(5)}, reply.Events[1].Callback)
	assert.Equal(w, []string{"300", "17"}, []string{
		reply.State.Instances["main"].Balances["cash"].String(), reply.State.Balances["gems"].String(),
	})

	// Replay needs neither the callbacks nor a snapshot.
	require.NoError(w, w.js.DeleteKeyValue(w.Context(), "idlewell_snapshots_"+w.game.ID))
	w.start(worker.RoleWorker)
	assert.Equal(w, reply.State, w.state("p"))
}

func aReadOrRefusalStoresTheCallbackFirst(w *world) {
	w.freeze()
	var calls atomic.Int64
	w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"build": func(_ context.Context, _ timersvc.Tick, l *worker.Locator) error {
			return l.Reward("gems", amount.New(100*calls.Add(1)))
		},
	}))
	p := w.Player("p")
	w.ok(p.Start(w.Context(), "build"))
	w.pass(time.Minute)
	assert.Equal(w, []string{"111", "111"}, []string{w.gems("p"), w.gems("p")})
	assert.EqualValues(w, len(w.logged("p", "")), w.state("p").Version)

	w.ok(p.Start(w.Context(), "build"))
	w.pass(time.Minute)
	_, err := p.Buy(w.Context(), "well", 1000)
	require.ErrorIs(w, err, wire.ErrCannotAfford)
	assert.Len(w, w.logged("p", event.TimerExpired), 2)
	assert.Equal(w, "312", w.gems("p"))
}

func aFailedCallbackAppliesNothing(w *world) {
	w.freeze()
	failures := map[string]struct {
		logged string
		fail   func(*worker.Locator) error
	}{
		"returns":  {"error", func(*worker.Locator) error { return errors.New("no") }},
		"panics":   {"panic", func(*worker.Locator) error { panic("a bug") }},
		"exits":    {"panic", func(*worker.Locator) error { runtime.Goexit(); return nil }},
		"hangs":    {"overrun", func(*worker.Locator) error { <-w.Context().Done(); return nil }},
		"misnames": {"error", func(l *worker.Locator) error { _ = l.Reward("gme", amount.New(1)); return nil }},
		"halves":   {"error", func(l *worker.Locator) error { return l.Reward("well", amount.MustParse("0.5")) }},
	}
	w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"build": func(_ context.Context, _ timersvc.Tick, l *worker.Locator) error {
			return errors.Join(l.Reward("gems", amount.New(100)), failures[l.State().Player].fail(l))
		},
	}), func(c *worker.Config) { c.CallbackTimeout = 2 * time.Second })
	for player, failure := range failures {
		w.ok(w.Player(player).Start(w.Context(), "build"))
		w.pass(time.Minute)
		reply := w.ok(w.Player(player).Resume(w.Context()))
		assert.Equal(w, &event.Callback{Failed: failure.logged}, reply.Events[0].Callback, player)
		assert.Equal(w, "11", reply.State.Balances["gems"].String(), "the declared reward alone")
	}
}

func aRepeatingCallbackOnlyReadsAndPublishes(w *world) {
	w.freeze()
	w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"pulse": func(_ context.Context, tick timersvc.Tick, l *worker.Locator) error {
			if l.State().Player == "greedy" {
				return l.Reward("gems", amount.New(1))
			}
			return l.Publish([]any{l.Count(), tick.Delta.String()})
		},
	}))
	live := w.watch()
	w.ok(w.Player("p").Start(w.Context(), "pulse"))
	w.ok(w.Player("greedy").Start(w.Context(), "pulse"))
	w.pass(1000 * time.Hour)

	assert.Equal(w, "error", w.ok(w.Player("greedy").Resume(w.Context())).Events[0].Callback.Failed)
	w.ok(w.Player("p").Resume(w.Context()))
	var notice *wire.Notice
	for notice == nil {
		notice = natstest.Receive(w, live).Notice
	}
	assert.JSONEq(w, `["36000000", "1000h0m0s"]`, string(notice.Data), "one call for all the intervals")
}

func aContinuousCallbackGetsEveryDelta(w *world) {
	w.freeze()
	ticks := make(chan timersvc.Tick, 100)
	w.start(worker.RoleTimers)
	w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"spell": func(_ context.Context, tick timersvc.Tick, _ *worker.Locator) error {
			ticks <- tick
			return nil
		},
	}))
	w.awaitFleet("both roles", func(v *fleet.View) bool { return v.Timers != nil && v.Workers != nil })
	w.ok(w.Player("p").Start(w.Context(), "spell"))
	const ms = time.Millisecond
	w.pass(119 * ms)
	assert.Equal(w, timersvc.Tick{Delta: 100 * ms, Elapsed: 100 * ms}, natstest.Receive(w, ticks))
	w.pass(time.Second)
	assert.Equal(w, timersvc.Tick{Delta: 300 * ms, Elapsed: 400 * ms, Last: true}, natstest.Receive(w, ticks))
}

func TestACallbackNeedsATimer(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	config := w.config(0)
	config.Callbacks = map[string]worker.Callback{"well": func(context.Context, timersvc.Tick, *worker.Locator) error {
		return nil
	}}
	_, err := worker.Start(t.Context(), w.nc, config)
	require.ErrorContains(t, err, `Callbacks["well"]`)
}
