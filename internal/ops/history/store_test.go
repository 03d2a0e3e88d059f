package history_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// withStore has a player who leaves at 1000 s with a store that fills 100 s later, and is still away.
func withStore(t *testing.T) *fixture {
	g, err := game.Parse("game", []byte(`{game: g, contents: {main: {offline: {cap: 1h}, currencies: {ore: {max: 200}},
		generators: {miner: {start: 2, cycle: 1s, pays: {ore: 1}}, drill: {cycle: 1s, pays: {ore: 9}}}}}}`))
	require.NoError(t, err)
	f := fixtureOf(t, game.Revision{Game: g})
	f.play("p", `{"at": "1000s", "action": "pause"}`, nil)
	return f
}

func TestAStepEndsWhereAStoreFills(t *testing.T) {
	absence, err := withStore(t).Explain(t.Context(), "p", "", 0, 9_000_000)
	require.NoError(t, err)
	var lines []string
	for _, s := range absence.Steps {
		lines = append(lines, fmt.Sprint(s.To/1000, s.Running, s.Full, s.Filled, s.PerHour["ore"]))
	}
	assert.Equal(t, []string{"1100 [miner] [] [ore] 7200", "4600 [miner] [ore] [] 0", "9000 [] [ore] [] 0"}, lines)
}

func TestEveryPointOfAChartIsTheStateThen(t *testing.T) {
	f := withStore(t)
	f.play("busy", `{"at": "1000s", "action": "resume"}
		{"at": "1050s", "action": "revoke", "items": {"ore": 60}}
		{"at": "1060s", "action": "skip", "duration": "1m"}`, nil)
	for _, window := range []history.Window{{}, {From: 1_040_000, To: 1_070_000}} {
		chart, err := f.Chart(t.Context(), "busy", window, 1_200_000)
		require.NoError(t, err)
		require.Greater(t, len(chart.Points), 590)
		for i := 1; i < len(chart.Points); i += 13 {
			point := chart.Points[i]
			state, err := f.StateAt(t.Context(), "busy", point.At)
			require.NoError(t, err)
			assert.Equal(t, state.Instances["main"].Balances["ore"], point.Balances["main/ore"], point.At)
			assert.Less(t, point.At-chart.Points[i-1].At, int64(500))
		}
	}
}

func TestNowIsByThePlayersClock(t *testing.T) {
	f := withStore(t)
	f.play("ahead", `{"at": "1000s", "action": "resume"}
		{"at": "1000s", "action": "skip", "duration": "8h"}`, nil)
	state, err := f.StateAtTyped(t.Context(), "ahead", "1h ago", 1_000_000)
	require.NoError(t, err)
	assert.Equal(t, 1_000_000+7*duration.Hour, state.At)
}
