package bots_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestBotsPlayTheWholeGame(t *testing.T) {
	t.Run("lemonade", func(t *testing.T) {
		play(t, "lemonade", event.Bought, event.Started, event.Granted, event.Paused, event.Prestiged,
			event.BoostExpired, event.TimerExpired)
	})
	t.Run("mine", func(t *testing.T) { play(t, "mine", event.Redeemed, event.Awarded, event.GoalReached) })
	t.Run("ranks", func(t *testing.T) { play(t, "ranks", event.Bought, event.GoalActivated, event.GoalReset) })
}

func play(t *testing.T, example string, want ...event.Type) {
	cluster := natstest.Start(t, 1)
	g, err := game.Load("../../../examples/" + example + ".yaml")
	require.NoError(t, err)
	w, err := worker.Start(t.Context(), cluster.Connect(t), worker.Config{
		Game: g, AllowSkip: true, RateLimit: -1, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, w.Stop(context.Background())) }()

	result, err := bots.Run(t.Context(), client.New(cluster.Connect(t), g.ID),
		bots.Options{Players: 30, Days: 30, Seed: 1})
	require.NoError(t, err)

	log, err := eventlog.Open(t.Context(), cluster.JetStream(t), g.ID)
	require.NoError(t, err)
	players, types := map[string]bool{}, map[event.Type]int{}
	for entry, err := range log.Replay(t.Context(), eventlog.ReplayOptions{}) {
		require.NoError(t, err)
		players[entry.Player] = true
		for _, e := range entry.Events {
			types[e.Type]++
		}
	}
	assert.Len(t, players, result.Players)
	for _, kind := range want {
		assert.Positive(t, types[kind], kind)
	}
}
