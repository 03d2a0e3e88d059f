package worker_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/timersvc"
)

const bothRoles = worker.RoleWorker | worker.RoleTimers

func TestTimers(t *testing.T) {
	scenarios(t, anExpirationNeedsNoRequest, timersSurviveARestart, theServiceKeepsAsking, oldTimesNeverFire,
		ticksAddUpToTheDuration,
		anAbsentInstanceWakesNobody, killsAroundTheDueInstantLogItOnce, quietTimersCostNoRecordAndNoTick,
		aQuietTimersCallbackWaitsForARequest)
}

func anExpirationNeedsNoRequest(w *world) {
	w.start(bothRoles)
	live := w.watch()
	bought := w.ok(w.Player("p").Buy(w.Context(), "flash", 1)).State.At
	natstest.Receive(w, live)
	natstest.Receive(w, live)

	expired := natstest.Receive(w, live).Event
	assert.Equal(w, bought+300, expired.At)
	assert.Equal(w, []event.Event{*expired}, w.logged("p", event.BoostExpired))
}

func timersSurviveARestart(w *world) {
	began := w.freeze()
	first := w.start(bothRoles)
	w.ok(w.Player("p").Start(w.Context(), "build"))
	w.ok(w.Backend("p").Skip(w.Context(), 4*time.Second))
	first.kill()
	w.start(bothRoles)
	w.pass(6*time.Second + 20*time.Millisecond)
	assert.Equal(w, began+10_000, w.awaitLogged("p", event.TimerExpired)[0].At)
}

func theServiceKeepsAsking(w *world) {
	w.freeze()
	w.start(worker.RoleTimers)
	first := w.start(worker.RoleWorker)
	w.ok(w.Player("p").Start(w.Context(), "quick"))
	first.kill()
	w.clock.Store(0)
	w.awaitFleet("only the timer service", func(v *fleet.View) bool {
		return len(v.Members) == 1 && v.Members[0].Pending == 1
	})
	assert.Empty(w, w.logged("p", event.TimerExpired))

	w.start(worker.RoleWorker)
	assert.Len(w, w.awaitLogged("p", event.TimerExpired), 1)
}

func oldTimesNeverFire(w *world) {
	began := w.freeze()
	w.start(bothRoles)
	p := w.Player("p")
	w.ok(p.Buy(w.Context(), "rain", 1))
	w.ok(p.Buy(w.Context(), "rain", 1))
	w.ok(p.Start(w.Context(), "build"))
	w.ok(p.Stop(w.Context(), "build"))
	w.ok(w.Player("witness").Buy(w.Context(), "rain", 1))

	w.pass(90 * time.Minute)
	w.awaitLogged("witness", event.BoostExpired)
	assert.Len(w, w.logged("p", ""), 5)
	w.pass(time.Hour)
	assert.Equal(w, began+7_200_000, w.awaitLogged("p", event.BoostExpired)[0].At)
	assert.Empty(w, w.logged("p", event.TimerExpired))
}

func ticksAddUpToTheDuration(w *world) {
	w.start(bothRoles)
	w.awaitFleet("the timer service", func(v *fleet.View) bool { return v.Timers != nil })
	live := w.watch()
	began := w.ok(w.Player("p").Start(w.Context(), "spell")).State.At
	w.ok(w.Player("p").Resume(w.Context()))
	var sum int64
	for last := false; !last; {
		if tick := natstest.Receive(w, live).Tick; tick != nil {
			sum, last = sum+tick.Delta, tick.Last
			assert.Equal(w, []int64{sum, began + sum, 0}, []int64{tick.Elapsed, tick.At, tick.Delta % 20})
		}
	}
	assert.EqualValues(w, 400, sum)
	w.awaitLogged("p", event.TimerExpired)
	assert.Equal(w, "20", w.state("p").Instances["main"].Balances["mana"].String())
}

func anAbsentInstanceWakesNobody(w *world) {
	w.freeze()
	w.start(bothRoles)
	for _, player := range []string{"absent", "present"} {
		w.ok(w.Player(player).Start(w.Context(), "pulse"))
	}
	w.ok(w.Player("absent").Pause(w.Context()))
	last, err := w.log().Last(w.Context(), "absent")
	require.NoError(w, err)
	assert.Zero(w, last.Due)

	w.pass(time.Second)
	assert.Equal(w, "10", w.awaitLogged("present", event.TimerExpired)[0].Count.String())
	assert.Empty(w, w.logged("absent", event.TimerExpired))
}

func quietTimersCostNoRecordAndNoTick(w *world) {
	w.freeze()
	w.game = w.edited("pulse: {cost: {}, duration: 100ms, repeat: true}",
		"pulse: {cost: {}, duration: 100ms, repeat: true, continuous: true, quiet: true, reward: {gems: 1}}")
	// Each tick of the spell wakes the player, for the sake of its callback.
	ticks := make(chan timersvc.Tick, 100)
	w.start(bothRoles, attach(map[string]worker.Callback{
		"spell": func(_ context.Context, tick timersvc.Tick, _ *worker.Locator) error {
			ticks <- tick
			return nil
		},
	}))
	w.awaitFleet("both roles", func(v *fleet.View) bool { return v.Timers != nil && v.Workers != nil })
	live := w.watch()
	w.ok(w.Player("p").Start(w.Context(), "pulse"))
	w.ok(w.Player("p").Start(w.Context(), "spell"))

	w.pass(319 * time.Millisecond)
	assert.Equal(w, 300*time.Millisecond, natstest.Receive(w, ticks).Elapsed)
	assert.Empty(w, w.logged("p", event.TimerExpired))
	assert.Equal(w, "25", w.gems("p"), "10 at the start, and 15 ticks")

	w.ok(w.Player("p").Pause(w.Context()))
	assert.Equal(w, "3", w.logged("p", event.TimerExpired)[0].Count.String())
	for paused := false; !paused; {
		message := natstest.Receive(w, live)
		assert.False(w, message.Tick != nil && message.Tick.Item == "pulse")
		paused = message.Event != nil && message.Event.Type == event.Paused
	}
}

func aQuietTimersCallbackWaitsForARequest(w *world) {
	w.freeze()
	w.game = w.edited("duration: 100ms, repeat: true", "duration: 100ms, repeat: true, continuous: true, quiet: true")
	ticks := make(chan timersvc.Tick, 100)
	w.start(bothRoles, attach(map[string]worker.Callback{
		"pulse": func(_ context.Context, tick timersvc.Tick, _ *worker.Locator) error {
			ticks <- tick
			return nil
		},
	}))
	w.ok(w.Player("p").Start(w.Context(), "pulse"))
	w.ok(w.Player("witness").Start(w.Context(), "quick"))
	w.pass(time.Second)
	w.awaitLogged("witness", event.TimerExpired)
	assert.Empty(w, ticks)

	w.ok(w.Player("p").Resume(w.Context()))
	allEnds := timersvc.Tick{Delta: time.Second, Elapsed: 100 * time.Millisecond, Last: true}
	assert.Equal(w, allEnds, natstest.Receive(w, ticks))
}

func killsAroundTheDueInstantLogItOnce(w *world) {
	rounds := 6
	if testing.Short() {
		rounds = 2
	}
	random := rand.New(rand.NewPCG(1, 2))
	due := map[string]int64{}
	for round := range rounds {
		running := []process{w.start(worker.RoleWorker), w.start(worker.RoleTimers)}
		var latest int64
		for i := range 10 {
			player := fmt.Sprint("p", round, "-", i)
			due[player] = w.ok(w.Player(player).Start(w.Context(), "quick")).State.At + 200
			latest = max(latest, due[player])
		}
		random.Shuffle(2, func(i, j int) { running[i], running[j] = running[j], running[i] })
		for _, p := range running {
			time.Sleep(time.Until(time.UnixMilli(latest - 30 + random.Int64N(60))))
			p.kill()
		}
	}
	w.start(bothRoles)
	for player := range due {
		w.awaitLogged(player, event.TimerExpired)
	}
	for player, at := range due {
		assert.Equal(w, "11", w.ok(w.Player(player).Resume(w.Context())).State.Balances["gems"].String())
		expirations := w.logged(player, event.TimerExpired)
		require.Len(w, expirations, 1)
		assert.Equal(w, at, expirations[0].At)
	}
}
