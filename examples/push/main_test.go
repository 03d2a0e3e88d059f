package main

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestAnExpirationWhileDownIsPushedLater(t *testing.T) {
	cluster := natstest.Start(t, 1)
	g, err := game.Load("../lemonade.yaml")
	require.NoError(t, err)
	nc := cluster.Connect(t)
	serve := func(ahead time.Duration) *worker.Worker {
		w, err := worker.Start(t.Context(), nc, worker.Config{Game: g, MaxClockSkew: time.Hour, Now: func() time.Time {
			return time.Now().Add(ahead)
		}})
		require.NoError(t, err)
		return w
	}
	w := serve(0)
	_, err = client.New(nc, g.ID).Player("p").Start(t.Context(), "campaign")
	require.NoError(t, err)
	down := cluster.Connect(t)
	require.NoError(t, subscribe(t.Context(), down, g.ID, nil))
	down.Close()
	require.NoError(t, w.Stop(t.Context()))

	w = serve(2 * time.Minute)
	pushed, failed := make(chan notification, 1), false
	require.NoError(t, subscribe(t.Context(), cluster.Connect(t), g.ID, func(n notification) error {
		if !failed {
			failed = true
			return errors.New("the push service is busy")
		}
		pushed <- n
		return nil
	}))
	assert.Equal(t, notification{"p-3", "p", "Your campaign has drawn a crowd!"}, natstest.Receive(t, pushed))
	require.NoError(t, w.Stop(t.Context()))
}
