package main

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestANoticeWhileDownIsPushedLater(t *testing.T) {
	cluster := natstest.Start(t, 1)
	g, err := game.Load("../arena/arena.yaml")
	require.NoError(t, err)
	nc := cluster.Connect(t)
	serve := func(ahead time.Duration) *worker.Worker {
		now := func() time.Time { return time.Now().Add(ahead) }
		w, err := worker.Start(t.Context(), nc, worker.Config{Game: g, MaxClockSkew: 9 * time.Hour, Now: now})
		require.NoError(t, err)
		return w
	}
	w := serve(0)
	ada := client.New(nc, g.ID).Player("ada")
	_, err = ada.Start(t.Context(), "expedition")
	require.NoError(t, err)
	left, err := ada.Pause(t.Context())
	require.NoError(t, err)
	down := cluster.Connect(t)
	natstest.Eventually(t, "the stream", func() bool { return subscribe(t.Context(), down, g.ID, nil) == nil })
	down.Close()
	require.NoError(t, w.Stop(t.Context()))

	w = serve(2 * time.Hour)
	pushed, failed := make(chan notification, 1), false
	require.NoError(t, subscribe(t.Context(), cluster.Connect(t), g.ID, func(n notification) error {
		if !failed {
			failed = true
			return errors.New("the push service is busy")
		}
		pushed <- n
		return nil
	}))
	key := fmt.Sprint("ada.main.returned.", left.State.At)
	assert.Equal(t, notification{key, "ada", "Your expedition is back."}, natstest.Receive(t, pushed))
	require.NoError(t, w.Stop(t.Context()))
}
