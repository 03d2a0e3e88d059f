package bench

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestAnInterruptEndsARoundOfLatency(t *testing.T) {
	g, err := game.Load("../../../examples/lemonade.yaml")
	require.NoError(t, err)
	r := run{Options: Options{Game: g}, workload: lemonadeWorkload(g)}
	require.NoError(t, r.withScene(t.Context(), 1, false, 10, func(s scene) error {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		interrupting := traffic{prefix: s.product.prefix, body: func(n int64) []byte {
			interrupt()
			return s.product.body(n)
		}}
		_, err := s.p99(ctx, interrupting, 10, time.Hour)()
		require.ErrorIs(t, err, context.Canceled)
		return nil
	}))
}

func TestARowGivesTheMediansAndTheVerdict(t *testing.T) {
	series := func(values ...float64) sample {
		return func() (next float64, err error) {
			next, values = values[0], values[1:]
			return next, nil
		}
	}
	for want, l := range map[string]line{
		"| x | 2 | 8 | 0.25 | 0.1 to 1 | at most 0.5: met |\n":       {name: "x", atMost: 0.5},
		"| x | 2 | 8 | 0.25 | 0.1 to 1 | at least 3: **missed** |\n": {name: "x", atLeast: 3},
		"| x | 2 | 8 | 4 | 1 to 10 | at least 3: met |\n":            {name: "x", atLeast: 3, speedup: true},
	} {
		var out strings.Builder
		_, err := run{Options: Options{Rounds: 3}, out: &out}.compare(l, series(1, 2, 4), series(10, 8, 4))
		require.NoError(t, err)
		require.Equal(t, want, out.String())
	}
}

func TestEachExampleHasAWorkload(t *testing.T) {
	for name, want := range map[string]string{"clicker": "buy bee", "village": "buy ", "skills": "resume"} {
		g, err := loadExample(os.DirFS("../../../examples"), name)
		require.NoError(t, err)
		w, err := findWorkload(t.Context(), g)
		require.NoError(t, err)
		require.Contains(t, w.String(), want)
	}
}

func TestARunOnAClusterLeavesItAsItWas(t *testing.T) {
	servers := natstest.Start(t, 3)
	js := servers.JetStream(t)
	g, err := game.Load("../../../examples/lemonade.yaml")
	require.NoError(t, err)
	_, err = eventlog.Create(t.Context(), js, g.ID, eventlog.Layout{})
	require.NoError(t, err)
	streams := func() (messages map[string]uint64) {
		messages = map[string]uint64{}
		for info := range js.ListStreams(t.Context()).Info() {
			messages[info.Config.Name] = info.State.Msgs
		}
		return messages
	}
	before := streams()
	require.Contains(t, before, "IDLEWELL_RULES_lemonade")

	var out strings.Builder
	require.NoError(t, Run(t.Context(), Options{
		Game: g, Examples: os.DirFS("../../../examples"), Players: []int{20}, Rounds: 1, Round: 10 * time.Millisecond,
		Only: []string{"always"},
		Cluster: &Cluster{
			Dial:   func() (*nats.Conn, error) { return nats.Connect(servers.URL()) },
			Layout: eventlog.Layout{Replicas: 3},
		},
	}, &out))
	require.Contains(t, out.String(), "| actions, your cluster, 20 players | ")
	require.Equal(t, before, streams())
}
