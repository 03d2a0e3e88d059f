package worker_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
)

func TestLiveOperations(t *testing.T) {
	scenarios(t, aRevokeStopsAtZeroAndHappensOnce, nothingBringsAnErasedPlayerBack, aRestoreReplacesARunningGame)
}

func (w *world) ops() liveops.Game { return liveops.Game{JS: w.js, Log: w.log()} }

func aRevokeStopsAtZeroAndHappensOnce(w *world) {
	began := w.freeze()
	w.start(worker.RoleWorker)
	backend, n := w.Backend("p"), amount.New
	w.ok(backend.Grant(w.Context(), amount.Map{"gems": n(90), "well": n(2), "rain": n(3), "build": n(1)},
		client.WithReceipt("order")))
	w.ok(w.Player("p").Buy(w.Context(), "well", 4))

	refund := amount.Map{"gems": n(90), "well": n(2), "rain": n(2), "build": n(1), "quick": n(1)}
	reply := w.ok(backend.Revoke(w.Context(), refund, client.WithReceipt("order")))
	e, main := reply.Events[0], reply.State.Instances["main"]
	assert.Equal(w, []string{"60 gems", "1 build, 2 rain, 2 well", "30 gems, 1 quick"}, []string{
		e.Lost.Short(), e.Taken.Short(), e.Shortfall.Short(),
	})
	assert.Equal(w, []int64{began + 3_600_000}, main.Boosts["rain"].Ends)
	assert.Equal(w, "10 cash", main.Generators["well"].Payout.Short())
	assert.Empty(w, main.Timers)

	w.ok(backend.Grant(w.Context(), gems(5)))
	assert.True(w, w.ok(backend.Revoke(w.Context(), refund, client.WithReceipt("order"))).Duplicate)
	assert.Equal(w, "5", w.gems("p"))
	assert.Equal(w, wire.ErrUnknownPlayer, code(w.raw("admin.typo", `{"id":"1","action":"revoke","items":{"gems":1}}`)))
	assert.Equal(w, wire.ErrBadRequest, code(w.raw("admin.p", `{"action":"revoke","items":{"gems":1}}`)))
}

func nothingBringsAnErasedPlayerBack(w *world) {
	w.start(bothRoles)
	w.ok(w.Backend("p").Grant(w.Context(), amount.Map{"rain": amount.New(1)}, client.WithReason("a secret")))
	timeline := game.Timeline{{Game: w.game}}
	before, _, err := catchup.Loader{Log: w.log()}.Load(w.Context(), timeline, "p", nil)
	require.NoError(w, err)
	w.awaitFleet("a pending timer", func(v *fleet.View) bool { return v.Members[0].Pending == 1 })
	for range 2 {
		require.NoError(w, w.ops().Erase(w.Context(), "p"))
	}

	// Writes that were delayed: the player's first, their next, and a snapshot.
	for _, p := range []*projector.Player{{ID: "p"}, before} {
		late := catchup.Decide(catchup.Rules{Timeline: timeline}, p, wire.Request{Action: wire.Pause},
			time.Now().UnixMilli())
		_, err := w.log().Append(w.Context(), late.Record, p.Seq)
		require.ErrorIs(w, err, eventlog.ErrConflict)
	}
	snapshots, err := w.ops().Snapshots(w.Context())
	require.NoError(w, err)
	_ = snapshots.Save(w.Context(), before) // passed over or refused, as the replica that is asked has it

	assert.Equal(w, wire.ErrErased, code(w.raw("act.p", `{"action":"resume"}`)))
	assert.Equal(w, wire.ErrUnknownPlayer, code(w.raw("act.p", `{"action":"state"}`)))
	export, err := w.ops().Export(w.Context(), "p")
	require.NoError(w, err)
	require.Len(w, export.Records, 1)
	assert.Equal(w, []event.Event{{Type: event.Erased, Version: 3, At: export.Records[0].Events[0].At}},
		export.Records[0].Events)
	assert.NotContains(w, string(export.Snapshot), "rain")
	w.awaitFleet("no timer", func(v *fleet.View) bool { return v.Members[0].Pending == 0 })
}

func aRestoreReplacesARunningGame(w *world) {
	w.freeze()
	w.start(bothRoles)
	want := map[string]*wire.State{}
	for i := range 5 {
		player := fmt.Sprint("p", i)
		w.ok(w.Player(player).Start(w.Context(), "build", client.WithID("first")))
		want[player] = w.state(player)
	}
	var file bytes.Buffer
	_, err := backup.Write(w.Context(), w.log(), &file, nil)
	require.NoError(w, err)
	w.publish(w.edited("pays: {cash: 1}", "pays: {cash: 10}"), 0)
	for _, player := range []string{"p0", "later"} {
		w.ok(w.Backend(player).Grant(w.Context(), gems(100)))
		w.ok(w.Player(player).Pause(w.Context()))
	}

	_, err = backup.Check(w.Context(), bytes.NewReader(file.Bytes()[:file.Len()-9]), nil)
	require.ErrorContains(w, err, "cut short")
	require.NoError(w, backup.Restore(w.Context(), w.ops(), backup.Chain{&file}, nil, nil))
	for player, state := range want {
		assert.Equal(w, state, w.state(player))
	}
	assert.Equal(w, wire.ErrUnknownPlayer, code(w.raw("act.later", `{"action":"state"}`)))
	assert.True(w, w.ok(w.Player("p1").Start(w.Context(), "build", client.WithID("first"))).Duplicate)
	w.pass(time.Minute)
	w.awaitLogged("p2", event.TimerExpired)
	w.verify()
}

func (w *world) verify() {
	h, err := history.Open(w.Context(), w.log())
	require.NoError(w, err)
	verdict, err := h.Verify(w.Context())
	require.NoError(w, err)
	assert.Empty(w, verdict.Differences)
}
