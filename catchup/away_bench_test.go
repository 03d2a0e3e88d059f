package catchup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/duration"
	"github.com/idlewell/idlewell/internal/script"
)

// BenchmarkAway holds a return after ten years against one after an hour, with
// the same boundaries. They alternate, so that noise falls on both alike. The
// target for the ratio is at most 1.5.
func BenchmarkAway(b *testing.B) {
	g, err := game.Load("../examples/lemonade.yaml")
	require.NoError(b, err)
	sim := script.NewSimulation(g)
	do(b, sim, 0, `{"action": "grant", "items": {"angels": 150, "crowd": 1,
		"lemonade": 200, "newspaper": 150, "car_wash": 100, "pizza": 100, "donut": 75, "shrimp": 50, "hockey": 25,
		"lemonade_manager": 1, "newspaper_manager": 1, "car_wash_manager": 1, "pizza_manager": 1,
		"donut_manager": 1, "shrimp_manager": 1, "hockey_manager": 1}}`)
	for minute := range int64(3) {
		do(b, sim, minute*duration.Minute, `{"action": "buy", "item": "rush"}`)
	}
	left := sim.Player.At
	comeBack := func(after int64) time.Duration {
		start := time.Now()
		outcome := catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Resume}, left+after)
		took := time.Since(start)
		require.Len(b, outcome.Record.Events, 6) // four boosts, the repeating timer and the action
		return took
	}
	var hour, decade time.Duration
	for b.Loop() {
		hour += comeBack(duration.Hour)
		decade += comeBack(3650 * duration.Day)
	}
	b.ReportMetric(float64(hour)/float64(b.N), "ns/hour")
	b.ReportMetric(float64(decade)/float64(b.N), "ns/decade")
	b.ReportMetric(float64(decade)/float64(hour), "ratio")
}
