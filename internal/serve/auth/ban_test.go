package auth_test

import (
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func aBanEndsThePlayersConnections(s site) {
	bystander := s.player("bystander")
	_, err := client.New(s.player("cheat").Conn, "g").Player("cheat").Resume(s.Context())
	require.NoError(s, err)
	var devices []*nats.Conn
	for _, url := range s.Conn.Servers() {
		nc, err := nats.Connect(url, nats.Token(s.token("g", "cheat", time.Hour)), nats.NoReconnect(),
			nats.Timeout(natstest.Patience))
		require.NoError(s, err)
		s.Cleanup(nc.Close)
		devices = append(devices, nc)
	}

	backend := client.New(s.connect(s.identity(auth.Backend)).Conn, "g").Backend("cheat")
	_, err = backend.Ban(s.Context())
	require.NoError(s, err)
	for _, nc := range devices {
		natstest.Eventually(s, "the connection's end", nc.IsClosed)
	}
	s.assertRefused(s.token("g", "cheat", time.Hour), "banned")
	require.NoError(s, bystander.Flush())
	assert.Zero(s, bystander.Stats().Reconnects)

	_, err = backend.Unban(s.Context())
	require.NoError(s, err)
	natstest.Eventually(s, "a sign-in", func() bool {
		nc, err := nats.Connect(s.NATS, nats.Token(s.token("g", "cheat", time.Hour)))
		nc.Close()
		return err == nil
	})

	_, err = nats.Connect(s.NATS, nats.UserInfo("idlewell:evictor", "guessed"), nats.Timeout(natstest.Patience))
	assert.ErrorIs(s, err, nats.ErrAuthorization)
}
