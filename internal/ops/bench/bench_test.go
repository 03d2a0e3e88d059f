package bench

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
)

func TestAnInterruptEndsARoundOfLatency(t *testing.T) {
	g, err := game.Load("../../../examples/lemonade.yaml")
	require.NoError(t, err)
	r := run{Options: Options{Game: g}}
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
		_, err := run{Options{Rounds: 3}, &out}.compare(l, series(1, 2, 4), series(10, 8, 4))
		require.NoError(t, err)
		require.Equal(t, want, out.String())
	}
}
