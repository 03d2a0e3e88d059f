package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/timersvc"
)

func TestFleet(t *testing.T) {
	scenarios(t, oneOfTwoSimultaneousSpendsSucceeds, replySubjectsAreScreenedByEveryWorker, twoOwnersGiveNoStaleAnswer,
		partitionsAreSharedAndTakenOver, aHandoverFailsNoRequest,
		aWorkerAYearAheadPaysNobody, aPlayerIsRateLimited, aFullStreamRefusesWrites, workersShowAsServicesAndInMetrics)
}

// twoWorkers returns the subjects that reach each of two workers, whoever owns the player.
func (w *world) twoWorkers() (subjects [2]string) {
	w.start(worker.RoleWorker)
	w.start(worker.RoleWorker)
	view := w.awaitFleet("two workers", func(v *fleet.View) bool { return len(v.Members) == 2 })
	for i, m := range view.Members {
		subjects[i] = "worker." + m.ID + "."
	}
	return subjects
}

func oneOfTwoSimultaneousSpendsSucceeds(w *world) {
	workers := w.twoWorkers()
	for i := range 30 {
		player := fmt.Sprint("p", i)
		var codes [2]wire.Code
		var spends sync.WaitGroup
		for side := range codes {
			// In turn, both spends go to one worker, and one to each.
			spends.Go(func() {
				codes[side] = code(w.raw(workers[side*(i%2)]+"act."+player, `{"action":"buy","item":"well"}`))
			})
		}
		spends.Wait()
		assert.ElementsMatch(w, []wire.Code{"", wire.ErrCannotAfford}, codes[:])
		assert.Len(w, w.logged(player, event.Bought), 1)
	}
}

func replySubjectsAreScreenedByEveryWorker(w *world) {
	w.start(worker.RoleWorker, func(c *worker.Config) { c.SignIn = true })
	w.start(worker.RoleWorker)
	w.awaitFleet("two workers", func(v *fleet.View) bool { return len(v.Members) == 2 })
	for i := range 20 {
		player := fmt.Sprint("p", i)
		subject, inbox := w.subject("act."+player), "_INBOX."+w.game.ID+"."+player
		// Forwarded, the first would make a line that the server closes a connection for.
		for _, replyTo := range []string{
			inbox + "." + strings.Repeat("x", 4084-len(subject)-len(inbox)), "_INBOX.other",
		} {
			require.NoError(w, w.nc.PublishRequest(subject, replyTo, []byte(`{"action":"pause"}`)))
		}
		own := w.cluster.Connect(w, nats.CustomInboxPrefix(inbox))
		w.ok(client.New(own, w.game.ID).Player(player).Resume(w.Context()))
		assert.Empty(w, w.logged(player, event.Paused))
	}
	w.awaitFleet("both to be alive", func(v *fleet.View) bool { return len(v.Members) == 2 })
}

func twoOwnersGiveNoStaleAnswer(w *world) {
	workers := w.twoWorkers()
	require.Empty(w, code(w.raw(workers[0]+"act.p", `{"action":"buy","item":"well"}`)))
	for i := range 10 {
		writer, reader := workers[i%2], workers[1-i%2]
		grant := fmt.Sprintf(`{"id":"%d","action":"grant","items":{"gems":10}}`, i)
		require.Empty(w, code(w.raw(writer+"admin.p", grant)))
		switch i % 3 {
		case 0:
			assert.Equal(w, "10", w.raw(reader+"act.p", `{"action":"state"}`).State.Balances["gems"].String())
		case 1:
			assert.True(w, w.raw(reader+"admin.p", grant).Duplicate)
		}
		assert.Empty(w, code(w.raw(reader+"act.p", `{"action":"buy","item":"well"}`)), "the other's grant pays for it")
	}
	assert.Equal(w, "12", w.state("p").Instances["main"].Generators["well"].Count.String())
}

func partitionsAreSharedAndTakenOver(w *world) {
	doomed := w.start(bothRoles)
	w.start(bothRoles)
	w.start(bothRoles)
	view := w.awaitFleet("three of each", func(v *fleet.View) bool {
		return len(v.Members) == 3 && !v.Members[0].Rebuilding && !v.Members[1].Rebuilding && !v.Members[2].Rebuilding
	})
	for _, m := range view.Members {
		assert.InDelta(w, 21.5, fleet.Share(view.Workers, m.ID), 0.5)
		assert.InDelta(w, 21.5, fleet.Share(view.Timers, m.ID), 0.5)
	}
	doomed.kill()
	var players sync.WaitGroup
	for i := range 20 {
		players.Go(func() {
			_, err := w.Player(fmt.Sprint("p", i)).Start(w.Context(), "quick")
			assert.NoError(w, err)
		})
	}
	players.Wait()
	for i := range 20 {
		assert.Len(w, w.awaitLogged(fmt.Sprint("p", i), event.TimerExpired), 1)
	}
}

func aHandoverFailsNoRequest(w *world) {
	leaving := w.start(worker.RoleWorker)
	w.start(worker.RoleWorker)
	var done atomic.Bool
	var sent [8]atomic.Int64
	var clients sync.WaitGroup
	for i := range sent {
		clients.Go(func() {
			for ; !done.Load(); sent[i].Add(1) {
				assert.Empty(w, code(w.raw(fmt.Sprint("act.p", i), `{"action":"resume","quiet":true}`)))
			}
		})
	}
	natstest.Eventually(w, "load", func() bool { return sent[0].Load() > 5 })
	w.stop(leaving)
	leaving.nc.Close()
	before := sent[0].Load()
	natstest.Eventually(w, "more load", func() bool { return sent[0].Load() > before+5 })
	done.Store(true)
	clients.Wait()
	for i := range sent {
		assert.EqualValues(w, sent[i].Load()+1, w.state(fmt.Sprint("p", i)).Version)
	}
}

func aWorkerAYearAheadPaysNobody(w *world) {
	var ahead atomic.Int64
	skewed := w.start(worker.RoleWorker|worker.RoleTimers, func(c *worker.Config) {
		c.MaxClockSkew, c.Now = time.Minute, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	})
	began := w.ok(w.Player("p").Buy(w.Context(), "rain", 1)).State.At

	ahead.Store(int64(365 * 24 * time.Hour))
	refusal := w.raw("act.p", `{"action":"resume"}`).Error
	require.ErrorIs(w, refusal, wire.ErrUnavailable)
	assert.Contains(w, refusal.Message, "ahead of the broker's")
	require.ErrorContains(w, skewed.Ready(), "clock")

	healthy := w.start(worker.RoleWorker)
	w.awaitFleet("the healthy worker to own all", func(v *fleet.View) bool {
		return len(v.Members) == 2 && fleet.Share(v.Workers, v.Workers[0].ID) == 64
	})
	assert.Less(w, w.ok(w.Player("p").Resume(w.Context())).State.At, began+3_600_000)
	w.stop(healthy)
	ahead.Store(0)
	assert.Less(w, w.ok(w.Player("p").Resume(w.Context())).State.At, began+3_600_000)
	assert.Empty(w, w.logged("p", event.BoostExpired))
}

func aPlayerIsRateLimited(w *world) {
	// One request in 100 seconds, and so a burst of one.
	w.start(worker.RoleWorker, func(c *worker.Config) { c.RateLimit = 0.01 })
	assert.Empty(w, code(w.raw("act.p", `{"action":"resume"}`)))
	assert.Equal(w, wire.ErrRateLimited, code(w.raw("act.p", `{"action":"resume"}`)))
	assert.Empty(w, code(w.raw("act.q", `{"action":"resume"}`)))
	assert.Empty(w, code(w.raw("admin.p", `{"id":"1","action":"grant","items":{"gems":1}}`)))
	assert.Len(w, w.logged("p", event.Resumed), 1)
}

func aFullStreamRefusesWrites(w *world) {
	running := w.start(worker.RoleWorker)
	w.ok(w.Backend("p").Grant(w.Context(), gems(5)))
	limit := func(bytes func(used uint64) int64) {
		status, err := w.log().Status(w.Context(), 0)
		require.NoError(w, err)
		status.Config.MaxBytes = bytes(status.State.Bytes)
		_, err = w.js.UpdateStream(w.Context(), status.Config)
		require.NoError(w, err)
	}
	limit(func(used uint64) int64 { return int64(used) })

	assert.Equal(w, wire.ErrUnavailable, code(w.raw("act.p", `{"action":"buy","item":"well"}`)))
	require.ErrorIs(w, running.Ready(), eventlog.ErrFull)
	assert.Equal(w, "15", w.gems("p"))
	limit(func(uint64) int64 { return -1 })
	w.ok(w.Player("p").Buy(w.Context(), "well", 1))
	natstest.Eventually(w, "readiness", func() bool { return running.Ready() == nil })
}

func workersShowAsServicesAndInMetrics(w *world) {
	registry := prometheus.NewRegistry()
	w.start(worker.RoleWorker, func(c *worker.Config) { c.Metrics = registry })
	w.raw("act.p", `{"action":"resume"}`)
	w.raw("act.p", `{"action":"made up"}`)

	families, err := registry.Gather()
	require.NoError(w, err)
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()
			for _, label := range metric.GetLabel() {
				if label.GetName() != "game" {
					name += " " + label.GetValue()
				}
			}
			values[name] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue() +
				float64(metric.GetHistogram().GetSampleCount())
		}
	}
	assert.Subset(w, values, map[string]float64{
		"idlewell_requests_total resume ok": 1, "idlewell_requests_total invalid bad_request": 1,
		"idlewell_request_duration_seconds": 2,
		"idlewell_catchup_steps":            1, "idlewell_partitions_owned worker": 64,
		"idlewell_partitions_owned timers": 0,
	})

	pings, err := w.nc.SubscribeSync(nats.NewInbox())
	require.NoError(w, err)
	require.NoError(w, w.nc.PublishRequest("$SRV.PING.idlewell", pings.Subject, nil))
	for ping := (micro.Ping{}); ping.Metadata["game"] != w.game.ID; {
		msg, err := pings.NextMsg(natstest.Patience)
		require.NoError(w, err)
		require.NoError(w, json.Unmarshal(msg.Data, &ping))
	}
}

func TestOverloadIsShed(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "overload")
	w.freeze()
	entered, release := make(chan struct{}), make(chan struct{})
	w.start(worker.RoleWorker, func(c *worker.Config) {
		c.CallbackTimeout = natstest.Patience
		c.Callbacks = map[string]worker.Callback{"build": func(context.Context, timersvc.Tick, *worker.Locator) error {
			close(entered)
			<-release
			return nil
		}}
	})
	w.ok(w.Player("p").Start(w.Context(), "build"))
	w.pass(time.Minute)
	for i := range 257 { // one that blocks the player's turn, and a full queue behind it
		require.NoError(t, w.nc.Publish(w.subject("act.p"), []byte(`{"action":"resume"}`)))
		if i == 0 {
			natstest.Receive(t, entered)
		}
	}
	assert.Equal(t, wire.ErrUnavailable, code(w.raw("act.p", `{"action":"resume"}`)))
	assert.Empty(t, code(w.raw("act.q", `{"action":"resume"}`)), "other players are served meanwhile")
	close(release)
}

func TestAServerWithoutJetStreamIsNamed(t *testing.T) {
	c := natstest.Start(t, 1, func(o *server.Options) { o.JetStream = false })
	w := newWorld(t, c, "g")
	_, err := worker.Start(t.Context(), w.nc, w.config(0))
	require.ErrorContains(t, err, "has no JetStream")
}

func TestReadinessFollowsTheBroker(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 3), "g")
	running := w.start(0)
	natstest.Eventually(t, "readiness", func() bool { return running.Ready() == nil })
	for _, s := range w.cluster.Servers[1:] {
		s.Shutdown()
	}
	natstest.Eventually(t, "the loss of quorum to show", func() bool {
		err := running.Ready()
		return err != nil && strings.Contains(err.Error(), "IDLEWELL_LOG0_g")
	})
}
