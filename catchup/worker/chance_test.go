package worker_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestChance(t *testing.T) { scenarios(t, theSeedStaysInTheLog) }

func theSeedStaysInTheLog(w *world) {
	w.game = w.edited("    boosts:", `    tables: {chest: [{reward: {mana: 1}}, {reward: {mana: 2}}]}
    offers: {open: {reward: {chest: 9}}}
    boosts:`)
	process := w.start(worker.RoleWorker | worker.RoleTimers)
	live, err := w.nc.SubscribeSync(w.subject("live.p"))
	require.NoError(w, err)
	var seen []byte
	for _, body := range []string{
		`{"id":"a","action":"redeem","item":"open"}`, `{"id":"a","action":"redeem","item":"open"}`,
		`{"action":"state"}`, `{"action":"rules"}`, `{"action":"forecast","item":"open"}`, `{"action":"pause"}`,
	} {
		reply, err := w.nc.Request(w.subject("act.p"), []byte(body), natstest.Patience)
		require.NoError(w, err)
		seen = append(seen, reply.Data...)
	}
	for range w.logged("p", "") {
		message, err := live.NextMsg(time.Minute)
		require.NoError(w, err)
		seen = append(seen, message.Data...)
	}
	require.NoError(w, process.Stop(w.Context()))
	export, err := liveops.Game{JS: w.js, Log: w.log()}.Export(w.Context(), "p")
	require.NoError(w, err)
	require.NotEmpty(w, export.Snapshot)
	exported, err := json.Marshal(export)
	require.NoError(w, err)

	var seeds []string
	for entry, err := range w.log().Replay(w.Context(), eventlog.ReplayOptions{}) {
		require.NoError(w, err)
		seeds = append(seeds, entry.Seed)
	}
	require.NotEmpty(w, seeds[0])
	assert.Empty(w, seeds[1])
	assert.Len(w, w.logged("p", event.Redeemed)[0].Drawn["chest"], 9)
	assert.NotContains(w, string(seen)+string(exported), seeds[0])
}
