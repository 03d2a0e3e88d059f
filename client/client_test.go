package client_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os/exec"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T, nc *nats.Conn) {
	g, err := game.Load("../examples/lemonade.yaml")
	require.NoError(t, err)
	w, err := worker.Start(t.Context(), nc, worker.Config{
		Game: g, AllowSkip: true, RateLimit: -1, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Stop(context.Background())) })
}

func TestRetriesKeepTheID(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	// A bystander takes the first tries and leaves them unanswered, until a worker starts.
	sent, err := nc.SubscribeSync("idlewell.lemonade.act.p")
	require.NoError(t, err)
	done := make(chan *wire.Reply)
	go func() {
		reply, err := client.New(nc, "lemonade").Player("p").Buy(t.Context(), "rush", 1)
		assert.NoError(t, err)
		done <- reply
	}()
	var first wire.Request
	msg, err := sent.NextMsg(natstest.Patience)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(msg.Data, &first))
	serve(t, nc)

	reply := natstest.Receive(t, done)
	assert.Equal(t, first.ID, reply.ID)
	assert.Equal(t, "19", reply.State.Balances["gems"].String())
}

func TestErrors(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	c := client.New(nc, "lemonade")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := c.Player("p").Pause(ctx, client.WithID("mine"))
	var unsettled *client.UnsettledError
	require.ErrorAs(t, err, &unsettled)
	assert.Equal(t, "mine", unsettled.ID)
	require.ErrorIs(t, err, wire.ErrUnavailable)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	serve(t, nc)
	_, err = c.Player("p").BuyMax(t.Context(), "oil")
	require.ErrorIs(t, err, wire.ErrCannotAfford)
	require.NotErrorIs(t, err, wire.ErrUnavailable)
	_, err = c.Backend("p").Do(t.Context(), wire.Request{Action: wire.Skip, Duration: 1}, client.WithReceipt(""))
	require.ErrorContains(t, err, "the receipt is empty")
	_, err = c.Backend("p").Close(t.Context(), "")
	require.ErrorContains(t, err, "the instance is empty")
	_, err = c.Player("*").Watch(t.Context())
	require.ErrorIs(t, err, wire.ErrBadRequest, "an id must not become a wildcard")
}

func TestHeartbeatWelcomesAndRestsInAPause(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	serve(t, nc)
	c := client.New(nc, "lemonade")
	player := c.Player("p")
	_, err := player.Resume(t.Context())
	require.NoError(t, err)
	_, err = c.Backend("p").Skip(t.Context(), time.Hour)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	reports, ended := make(chan *event.Report, 1), make(chan error)
	go func() { ended <- player.Heartbeat(ctx, time.Millisecond, func(r *event.Report) { reports <- r }) }()
	assert.Equal(t, "12", natstest.Receive(t, reports).Expired["regen"].String())

	paused, err := player.Pause(t.Context(), client.WithInstance("main"))
	require.NoError(t, err)
	for range 50 {
		state, err := player.State(t.Context())
		require.NoError(t, err)
		require.Equal(t, paused.State.Version, state.Version)
	}
	cancel()
	require.ErrorIs(t, natstest.Receive(t, ended), context.Canceled)
}

func TestWatchMarksGapsAndDropsRepeats(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	live, err := client.New(nc, "g").Player("p").Watch(t.Context())
	require.NoError(t, err)
	for _, body := range []string{
		`{"type":"paused","version":4}`, `{"type":"paused","version":4}`, `{"type":"tick","delta":100}`,
		`{"type":"resumed","version":6}`,
	} {
		require.NoError(t, nc.Publish("idlewell.g.live.p", []byte(body)))
	}
	assert.False(t, natstest.Receive(t, live).Gap)
	assert.EqualValues(t, 100, natstest.Receive(t, live).Tick.Delta)
	assert.True(t, natstest.Receive(t, live).Gap)
}

func TestImportsNoServer(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `nats-server|idlewell/(catchup|projector|timersvc)`, string(imports))
}
