package worker_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestRoom(t *testing.T) { scenarios(t, aLimitWarnsThenRefusesThenCanBeRaised) }

// grantOne reports whether a grant of one gem found room.
func (w *world) grantOne(n int) bool {
	body := fmt.Sprintf(`{"id":"%d","action":"grant","items":{"gems":"1"},"reason":%q}`, n, strings.Repeat("why ", 30))
	reply := w.raw("admin.p", body)
	if reply.Error != nil {
		require.Equal(w, wire.ErrUnavailable, reply.Error.Code)
		require.Contains(w, reply.Error.Message, eventlog.ErrFull.Error())
	}
	return reply.Error == nil
}

func (w *world) awaitFull(p process) {
	natstest.Eventually(w, "the worker to say so", func() bool { return errors.Is(p.Ready(), eventlog.ErrFull) })
}

func aLimitWarnsThenRefusesThenCanBeRaised(w *world) {
	limit := func(bytes int64) error {
		_, err := eventlog.Create(w.Context(), w.js, w.game.ID, eventlog.Layout{MaxBytes: bytes})
		return err
	}
	running := w.start(worker.RoleWorker, func(c *worker.Config) { c.Layout.MaxBytes = 1_000_000 })
	granted := 0
	for len(status.OfLog(w.Context(), w.log()).Warnings) == 0 {
		for range 200 {
			require.True(w, w.grantOne(granted), "there was no warning")
			granted++
		}
	}
	require.NoError(w, running.Ready())
	for w.grantOne(granted) {
		granted++
	}
	w.awaitFull(running)
	assert.Equal(w, fmt.Sprint(10+granted), w.gems("p"), "reads go on")
	assert.Contains(w, fmt.Sprint(status.OfLog(w.Context(), w.log()).Problems), "is full")

	// A worker that has seen no refusal knows too.
	running.kill()
	running = w.start(worker.RoleWorker)
	w.awaitFull(running)

	require.NoError(w, limit(5_000_000))
	natstest.Eventually(w, "the worker to go on", func() bool { return running.Ready() == nil })
	assert.True(w, w.grantOne(granted))
	assert.Equal(w, fmt.Sprint(11+granted), w.gems("p"))
	assert.ErrorContains(w, limit(1_000_000), "too near a limit", "the broker would drop the oldest records")
}

// The broker does not tell of its own limit, so only writes show whether it holds.
func TestAServersOwnLimitShowsUntilItIsLifted(t *testing.T) {
	cluster := natstest.Start(t, 1, natstest.FixedPort(t), func(o *server.Options) { o.JetStreamMaxStore = 200_000 })
	w := newWorld(t, cluster, "g")
	running := w.start(worker.RoleWorker)
	granted := 0
	for w.grantOne(granted) {
		granted++
	}
	w.awaitFull(running)

	cluster.Restart(t, func(o *server.Options) { o.JetStreamMaxStore = 10_000_000 })
	natstest.Eventually(w, "the worker to go on with no action", func() bool { return running.Ready() == nil })
	w.ok(w.Backend("p").Grant(w.Context(), gems(1)))
	assert.Equal(w, fmt.Sprint(11+granted), w.gems("p"))
}
