package worker_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
)

func TestAPlayerWhoWasPackedGoesOnWithNoLoad(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	w.freeze()
	metrics := prometheus.NewRegistry()
	p := w.start(worker.RoleWorker, func(c *worker.Config) { c.Metrics = metrics })
	awaitPacks := func(count int64) {
		w.pass(time.Minute)
		w.awaitFleet("a packed player", func(view *fleet.View) bool { return view.Members[0].Packs == count })
	}
	const grant = `{"id":"a","action":"grant","items":{"gems":5}}`
	first := w.raw("admin.ann", grant)
	require.Nil(t, first.Error)

	awaitPacks(1)
	again := w.raw("admin.ann", grant)
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.State.Balances, again.State.Balances)
	families, err := metrics.Gather()
	require.NoError(t, err)
	loads := map[string]float64{}
	for _, family := range families {
		loads[family.GetName()] = family.GetMetric()[0].GetCounter().GetValue()
	}
	assert.EqualValues(t, 1, loads["idlewell_cold_loads_total"])

	// One who leaves the cache while packed still gets a snapshot.
	awaitPacks(2)
	w.stop(p)
	snapshots, err := projector.OpenSnapshots(t.Context(), w.log().JetStream(), "g", 1)
	require.NoError(t, err)
	saved, err := snapshots.Load(t.Context(), "ann", game.Timeline{{Game: w.game}})
	require.NoError(t, err)
	assert.Equal(t, first.State.Version, saved.Version)
}
