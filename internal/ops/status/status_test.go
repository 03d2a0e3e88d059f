package status_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestALeaderThatDiesIsAProblemUntilItIsBack(t *testing.T) {
	cluster := natstest.Start(t, 3, natstest.FixedPort(t))
	log, err := eventlog.Create(t.Context(), cluster.JetStream(t), "g", eventlog.Layout{Replicas: 3})
	require.NoError(t, err)
	rules, err := game.Parse("game.yaml", []byte("{game: g, contents: {main: {currencies: {cash: {}}}}}"))
	require.NoError(t, err)
	_, err = catchup.Publish(t.Context(), log, nil, game.Revision{Game: rules})
	require.NoError(t, err)
	_, err = log.Append(t.Context(), &eventlog.Record{Player: "p", Events: []event.Event{{Version: 1}}}, 0)
	require.NoError(t, err)

	var seen *status.Status
	await := func(what string, condition func() bool) {
		natstest.Eventually(t, what, func() bool {
			seen = status.OfLog(t.Context(), log)
			stream := seen.Streams[0]
			require.True(t, stream.Messages == 1 || stream.Unknown && len(seen.Problems) > 0, "%+v", seen)
			return condition()
		})
	}
	await("no problem", func() bool { return len(seen.Problems) == 0 })
	name := seen.Streams[0].Leader
	leader := slices.IndexFunc(cluster.Servers, func(s *server.Server) bool { return s.Name() == name })
	js, err := jetstream.New(cluster.ConnectTo(t, (leader+1)%3))
	require.NoError(t, err)
	log, err = eventlog.Open(t.Context(), js, "g")
	require.NoError(t, err)

	cluster.StopNode(leader)
	problem := fmt.Sprintf("replica %s of IDLEWELL_LOG0_g is silent", name)
	await("the dead node to show", func() bool { return slices.Contains(seen.Problems, problem) })
	var text strings.Builder
	require.NoError(t, seen.Print(&text))
	assert.Contains(t, text.String(), name+" (down)")

	cluster.StartNode(t, leader)
	await("no problem again", func() bool { return len(seen.Problems) == 0 })

	cluster.StopNode(leader)
	cluster.StopNode((leader + 2) % 3)
	await("no leader", func() bool { return seen.Streams[0].Unknown })
}
