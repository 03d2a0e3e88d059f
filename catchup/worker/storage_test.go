package worker_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
)

func TestStorage(t *testing.T) {
	scenarios(t, snapshotsChangeOnlySpeed, aSnapshotSparesTheReplay, aTinyCacheLosesNothing,
		playersWhoShareMemoryShareNoState, aDormantPlayerLeavesMemory, aClockThatStepsBackPaysOnce,
		newRulesApplyFromTheirTime, anOldFileRollsNobodyBack)
}

func (w *world) snapshots() jetstream.KeyValue {
	bucket, err := w.js.KeyValue(w.Context(), "idlewell_snapshots_"+w.game.ID)
	require.NoError(w, err)
	return bucket
}

func (w *world) snapshot(player string) (data []byte) {
	natstest.Eventually(w, "a snapshot", func() bool {
		entry, err := w.snapshots().Get(w.Context(), player)
		if err == nil {
			data = entry.Value()
		}
		return err == nil
	})
	return data
}

func snapshotsChangeOnlySpeed(w *world) {
	w.freeze()
	running := w.start(worker.RoleWorker)
	for _, player := range []string{"p", "q"} {
		w.ok(w.Player(player).Buy(w.Context(), "rain", 1))
		w.ok(w.Player(player).Pause(w.Context()))
	}
	old := w.snapshot("p")
	w.pass(2 * time.Hour)
	w.ok(w.Player("p").Buy(w.Context(), "well", 1))
	w.pass(time.Minute)
	want := w.state("p")

	// A snapshot that is sound in itself, but of a history that this log does not have.
	foreign, err := projector.UnmarshalSnapshot(old, game.Timeline{{Game: w.game}})
	require.NoError(w, err)
	foreign.At++
	foreign.Balances.AddAll(gems(1000))
	forged, err := foreign.MarshalSnapshot()
	require.NoError(w, err)

	for name, data := range map[string][]byte{
		"old": old, "garbage": []byte("}{"), "cut": old[:len(old)/2], "another's": w.snapshot("q"), "foreign": forged,
		"altered": bytes.Replace(old, []byte(`"gems":"10"`), []byte(`"gems":"90"`), 1),
	} {
		running.kill()
		_, err := w.snapshots().Put(w.Context(), "p", data)
		require.NoError(w, err)
		running = w.start(worker.RoleWorker)
		assert.Equal(w, want, w.state("p"), name)
	}
	running.kill()
	w.start(worker.RoleWorker)
	require.NoError(w, w.js.DeleteKeyValue(w.Context(), "idlewell_snapshots_"+w.game.ID))
	assert.Equal(w, want, w.state("p"), "no bucket")
}

func aSnapshotSparesTheReplay(w *world) {
	running := w.start(worker.RoleWorker)
	for range 10 {
		w.ok(w.Player("p").Resume(w.Context()))
	}
	w.stop(running)
	snapshots, err := projector.OpenSnapshots(w.Context(), w.js, w.game.ID, 0)
	require.NoError(w, err)
	folds := func(loader catchup.Loader) int {
		_, folded, err := loader.Load(w.Context(), game.Timeline{{Game: w.game}}, "p", nil)
		require.NoError(w, err)
		return folded
	}
	assert.Equal(w, 10, folds(catchup.Loader{Log: w.log()}))
	natstest.Eventually(w, "a load with no fold", func() bool {
		return folds(catchup.Loader{Log: w.log(), Snapshots: snapshots}) == 0
	})
}

func aTinyCacheLosesNothing(w *world) {
	w.start(worker.RoleWorker, func(c *worker.Config) { c.CacheSize = 2 })
	for range 5 {
		for i := range 6 {
			w.ok(w.Backend(fmt.Sprint("p", i)).Grant(w.Context(), gems(int64(i))))
		}
	}
	for i := range 6 {
		assert.Equal(w, fmt.Sprint(10+5*i), w.gems(fmt.Sprint("p", i)))
	}
}

// A turn hands its old player's memory on, while evictions and pauses hand players to the snapshot writers.
func playersWhoShareMemoryShareNoState(w *world) {
	const players, rounds = 8, 15
	w.start(worker.RoleWorker, func(c *worker.Config) { c.CacheSize = players - 2 })
	var all sync.WaitGroup
	for i := range int64(players) {
		all.Go(func() {
			id := fmt.Sprint("p", i)
			for round := range int64(rounds) {
				reply, err := w.Backend(id).Grant(w.Context(), amount.Map{
					"gems": amount.New(i), "well": amount.New(i + 1),
				})
				if !assert.NoError(w, err) {
					return
				}
				assert.Equal(w, amount.New(10+(round+1)*i), reply.State.Balances["gems"])
				assert.Equal(w, amount.New(1+(round+1)*(i+1)), reply.State.Instances["main"].Generators["well"].Count)
				_, err = w.Player(id).Pause(w.Context())
				assert.NoError(w, err)
			}
		})
	}
	all.Wait()
	past, err := history.Open(w.Context(), w.log())
	require.NoError(w, err)
	verdict, err := past.Verify(w.Context())
	require.NoError(w, err)
	assert.Empty(w, verdict.Differences)
	assert.Positive(w, verdict.Snapshots)
}

func aDormantPlayerLeavesMemory(w *world) {
	w.freeze()
	w.start(worker.RoleWorker)
	cached := func(n int) func(*fleet.View) bool {
		return func(v *fleet.View) bool { return len(v.Members) == 1 && v.Members[0].Players == n }
	}
	w.ok(w.Player("p").Resume(w.Context()))
	w.pass(4 * time.Minute)
	w.ok(w.Player("active").Resume(w.Context()))
	w.awaitFleet("both to be cached", cached(2))
	w.pass(time.Minute)
	w.awaitFleet("one to be dropped", cached(1))
	assert.NotEmpty(w, w.snapshot("p"))
	assert.Equal(w, "300", w.cash())
}

func aClockThatStepsBackPaysOnce(w *world) {
	began := w.freeze()
	running := w.start(worker.RoleWorker)
	w.ok(w.Player("p").Resume(w.Context()))
	w.pass(100 * time.Second)
	w.ok(w.Player("p").Resume(w.Context()))
	w.pass(20 * time.Second)
	assert.Equal(w, "120", w.cash())

	w.pass(-time.Hour)
	assert.Equal(w, "120", w.cash(), "not even a read goes back")
	running.kill()
	w.start(worker.RoleWorker)
	assert.Equal(w, began+100_000, w.ok(w.Player("p").Resume(w.Context())).State.At)
	w.clock.Store(began + 130_000)
	assert.Equal(w, "130", w.cash())
}

func (w *world) publish(g *game.Game, at int64) {
	timeline, err := catchup.LoadTimeline(w.Context(), w.log(), nil)
	require.NoError(w, err)
	_, err = catchup.Publish(w.Context(), w.log(), timeline, game.Revision{Game: g, At: at})
	require.NoError(w, err)
}

func newRulesApplyFromTheirTime(w *world) {
	began := w.freeze()
	w.start(worker.RoleWorker)
	w.ok(w.Player("p").Pause(w.Context()))
	w.publish(w.edited("pays: {cash: 1}", "pays: {cash: 10}"), began+100_000)
	w.publish(w.game, began+150_000)
	w.pass(200 * time.Second)

	natstest.Eventually(w, "the worker to learn of both", func() bool { return w.cash() == "650" })
	changes := w.ok(w.Player("p").Resume(w.Context())).Events[:2]
	assert.Equal(w, []int64{began + 100_000, began + 150_000}, []int64{changes[0].At, changes[1].At})
}

func anOldFileRollsNobodyBack(w *world) {
	began := w.freeze()
	first := w.start(worker.RoleWorker)
	w.ok(w.Player("p").Resume(w.Context()))
	richer := w.edited("pays: {cash: 1}", "pays: {cash: 10}")
	w.publish(richer, began)
	natstest.Eventually(w, "the new rules", func() bool {
		return w.ok(w.Player("p").Resume(w.Context())).State.Rules == richer.Hash
	})
	first.kill()

	w.start(worker.RoleWorker)
	w.pass(time.Second)
	assert.Equal(w, richer.Hash, w.ok(w.Player("p").Resume(w.Context())).State.Rules)
	assert.Equal(w, "10", w.cash())
	assert.Len(w, w.logged("p", event.RulesChanged), 1)
}
