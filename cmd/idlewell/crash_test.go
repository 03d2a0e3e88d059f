package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestKillUnderLoadLosesNothingAndRepeatsNothing(t *testing.T) {
	server := newRunning(t)
	server.serve()
	nc, err := nats.Connect(server.listen, nats.MaxReconnects(-1), nats.ReconnectWait(20*time.Millisecond))
	require.NoError(t, err)
	defer nc.Close()

	const players = 16
	var acknowledged sync.Map
	var total atomic.Int64
	var done atomic.Bool
	var clients sync.WaitGroup
	ctx, cancel := context.WithTimeout(t.Context(), 3*natstest.Patience)
	defer cancel()
	for i := range players {
		backend := client.New(nc, "lemonade").Backend(fmt.Sprint("p", i))
		clients.Go(func() {
			for n := int64(1); !done.Load(); n++ {
				reply, err := backend.Grant(ctx, amount.Map{"gems": amount.New(1)})
				if !assert.NoError(t, err) || !assert.Equal(t, amount.New(20+n), reply.State.Balances["gems"]) {
					return
				}
				acknowledged.Store(reply.ID, true)
				total.Add(1)
			}
		})
	}
	for round := range 4 {
		before := total.Load()
		natstest.Eventually(t, "load", func() bool { return total.Load() > before+300 || t.Failed() })
		if round < 3 {
			server.kill()
			server.serve()
		}
	}
	done.Store(true)
	clients.Wait()

	js, err := jetstream.New(nc)
	require.NoError(t, err)
	log, err := eventlog.Open(ctx, js, "lemonade")
	require.NoError(t, err)
	var stored int64
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{}) {
		require.NoError(t, err)
		_, once := acknowledged.LoadAndDelete(entry.ID)
		require.True(t, once, "request %s is in the log twice, or was never acknowledged", entry.ID)
		stored++
	}
	assert.Equal(t, total.Load(), stored)
	server.run("verify")
}
