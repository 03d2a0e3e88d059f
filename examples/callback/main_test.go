package main

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestACampaignGivesAGemAStand(t *testing.T) {
	cluster := natstest.Start(t, 1)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- serve(ctx, cluster.URL(), "../lemonade.yaml") }()

	c := client.New(cluster.Connect(t), "lemonade")
	_, err := c.Player("p").Buy(ctx, "lemonade", 1)
	require.NoError(t, err)
	_, err = c.Player("p").Start(ctx, "campaign")
	require.NoError(t, err)
	reply, err := c.Backend("p").Skip(ctx, time.Hour)
	require.NoError(t, err)
	assert.Equal(t, "22", reply.State.Balances["gems"].String())
	stop()
	require.NoError(t, natstest.Receive(t, served))
}
