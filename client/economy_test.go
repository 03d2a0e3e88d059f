package client_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestOffersFinishingAndForecasts(t *testing.T) {
	g, err := game.Parse("g", []byte(`game: g
contents:
  main:
    offline: {after: 30m, rate: 0}
    currencies: {ore: {}}
    generators: {miner: {start: 1, cycle: 1h, pays: {ore: 1}, cost: {ore: 5}, refund: 1}}
    timers: {build: {cost: {}, duration: 8h, finish: {cost: {ore: 1}}}}
    offers: {tap: {cooldown: 1d, charges: 30, reward: {ore: 1}}, ad: {backend: true, cooldown: 1d}}
`))
	require.NoError(t, err)
	ctx, nc := t.Context(), natstest.Start(t, 1).Connect(t)
	w, err := worker.Start(ctx, nc, worker.Config{Game: g, AllowSkip: true, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, w.Stop(context.Background())) }()
	player, backend := client.New(nc, "g").Player("p"), client.New(nc, "g").Backend("p")

	started, err := player.Start(ctx, "build")
	require.NoError(t, err)
	forecast, err := player.Forecast(ctx, "miner", client.WithCount(2), client.WhilePresent())
	require.NoError(t, err)
	assert.Equal(t, &wire.Forecast{When: wire.WhenAffordable, At: new(started.State.At + 10*time.Hour.Milliseconds())},
		forecast)
	forecast, err = backend.Forecast(ctx, "miner", client.When(wire.WhenAffordable))
	require.NoError(t, err)
	assert.Nil(t, forecast.At, "nothing is earned while away")

	_, err = backend.Award(ctx, "ad")
	require.NoError(t, err)
	_, err = backend.Award(ctx, "ad")
	require.ErrorIs(t, err, wire.ErrCoolingDown)

	_, err = player.Redeem(ctx, "tap")
	require.NoError(t, err)
	_, err = backend.Skip(ctx, time.Hour)
	require.NoError(t, err)
	finished, err := player.Finish(ctx, "build")
	require.NoError(t, err)
	assert.Equal(t, event.TimerExpired, finished.Events[len(finished.Events)-1].Type)
	assert.NotNil(t, client.Report(finished))

	counted := func(reply *wire.Reply, err error) string {
		require.NoError(t, err)
		return reply.Events[len(reply.Events)-1].Count.String()
	}
	assert.Equal(t, "9", counted(player.Redeem(ctx, "tap", client.WithCount(9))))
	assert.Equal(t, "20", counted(player.RedeemMax(ctx, "tap")))
	assert.Equal(t, "5", counted(player.BuyMax(ctx, "miner")))
	assert.Equal(t, "2", counted(player.Sell(ctx, "miner", 2)))
	assert.Equal(t, "3", counted(player.SellMax(ctx, "miner")))
}
