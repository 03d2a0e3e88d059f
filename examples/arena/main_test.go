package main

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestAFightCostsEnergyAndAWinPays(t *testing.T) {
	cluster := natstest.Start(t, 1)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- serve(ctx, cluster.URL(), "arena.yaml", "") }()
	ada := client.New(cluster.Connect(t), "arena").Player("ada")
	against := func(enemy string) map[string]string { return map[string]string{"enemy": enemy} }
	play := func(enemy string, options ...client.Option) (result outcome, state *wire.State) {
		reply, err := ada.Call(ctx, "fight", against(enemy), options...)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(client.Result(reply), &result))
		return result, reply.State
	}

	won, state := play("rat")
	assert.True(t, won.Won)
	assert.Equal(t, "9 energy, 25 gold, 1 trophies", state.Instances["main"].Balances.Short())
	assert.JSONEq(t, `"rat"`, string(state.Data["last_fight"]))

	lost, _ := play("dragon", client.WithID("once"))
	again, state := play("dragon", client.WithID("once"))
	assert.False(t, lost.Won)
	assert.Equal(t, lost, again, "a retry rolls no dice")
	assert.Equal(t, "8 energy, 25 gold, 1 trophies", state.Instances["main"].Balances.Short())

	_, err := ada.Call(ctx, "fight", against("windmill"))
	assert.ErrorIs(t, err, wire.Code("no_such_enemy"))
	for range 8 {
		play("rat")
	}
	_, err = ada.Call(ctx, "fight", against("rat"))
	assert.ErrorIs(t, err, wire.ErrCannotAfford)
	stop()
	require.NoError(t, natstest.Receive(t, served))
}
