package client_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// client/scenarios has a session on a bad network.

func openSession(t *testing.T, c *client.Client, storage client.Storage) *client.Session {
	session, err := c.Open(t.Context(), "p", storage)
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session
}

var buyLemonade = wire.Request{Action: wire.Buy, Item: "lemonade"}

func TestASessionIsSafeForConcurrentUse(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	serve(t, nc)
	c := client.New(nc, "lemonade")
	session := openSession(t, c, nil)
	_, err := c.Backend("p").Batch(t.Context(), []wire.Request{
		{Action: wire.Grant, Items: amount.Map{"cash": amount.New(1e9)}},
	}, client.Atomic())
	require.NoError(t, err)
	var players sync.WaitGroup
	for range 100 {
		players.Go(func() {
			pending := session.Send(buyLemonade)
			session.Estimate()
			reply, err := pending.Wait(t.Context())
			if assert.NoError(t, err) {
				assert.Len(t, reply.Events, 1)
			}
		})
	}
	players.Wait()
	assert.Equal(t, "101", session.State().Instances["main"].Generators["lemonade"].Count.String())
}

func TestASessionsHeartbeatWelcomesAndRestsInAPause(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	serve(t, nc)
	c := client.New(nc, "lemonade")
	session := openSession(t, c, nil)
	_, err := session.Send(wire.Request{Action: wire.Resume}).Wait(t.Context())
	require.NoError(t, err)
	_, err = c.Backend("p").Skip(t.Context(), time.Hour)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	reports, ended := make(chan *event.Report, 1), make(chan error)
	go func() { ended <- session.Heartbeat(ctx, time.Millisecond, func(r *event.Report) { reports <- r }) }()
	assert.Equal(t, "12", natstest.Receive(t, reports).Expired["regen"].String())
	paused, err := session.Send(wire.Request{Action: wire.Pause}).Wait(t.Context())
	require.NoError(t, err)
	_, err = session.Send(wire.Request{Action: wire.Buy, Item: "oil"}).Wait(t.Context())
	require.ErrorIs(t, err, wire.ErrCannotAfford)
	for range 50 {
		state, err := c.Player("p").State(t.Context())
		require.NoError(t, err)
		require.Equal(t, paused.State.Version, state.Version)
	}
	cancel()
	require.ErrorIs(t, natstest.Receive(t, ended), context.Canceled)
}

// fullDisk fails to save once it is told to.
type fullDisk struct {
	client.Folder
	isFull bool
}

var errFull = errors.New("the disk is full")

func (d *fullDisk) Save(key string, value []byte) error {
	if d.isFull {
		return errFull
	}
	return d.Folder.Save(key, value)
}

func TestASessionSendsNothingThatItCannotKeep(t *testing.T) {
	nc := natstest.Start(t, 1).Connect(t)
	serve(t, nc)
	c, disk := client.New(nc, "lemonade"), &fullDisk{Folder: client.Folder(t.TempDir())}
	session := openSession(t, c, disk)
	disk.isFull = true
	_, err := session.Send(buyLemonade).Wait(t.Context())
	require.ErrorIs(t, err, errFull)
	assert.Empty(t, session.Pending())
	session.Close()

	outbox := filepath.Join(string(disk.Folder), "idlewell.outbox.lemonade.p")
	require.NoError(t, os.WriteFile(outbox, []byte(`{"format": 2}`), 0o600))
	_, err = c.Open(t.Context(), "p", disk.Folder)
	require.ErrorContains(t, err, "of a later client")
}
