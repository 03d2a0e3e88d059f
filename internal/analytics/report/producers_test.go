package report_test

import (
	"cmp"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/analytics/report"
	"github.com/idlewell/idlewell/internal/studio/script"
)

const withEvent = `{game: g, contents: {
  main: {currencies: {ore: {}}, generators: {
      miner: {start: 1, cycle: 1s, pays: {ore: 1}}, drill: {start: 1, cycle: 2s, pays: {ore: 6}},
      cart: {start: 1, cycle: 1s, pays: {ore: 5}, mode: collect, holds: 10}},
    timers: {build: {cost: {}, duration: 1m, reward: {ore: 70}}}, upgrades: {dear: {cost: {ore: 1e9}}}},
  rush: {schedule: {start: 1970-01-01T00:00, duration: 1000s}, currencies: {gold: {}},
    generators: {pan: {start: 1, cycle: 1s, pays: {gold: 1}}}}}}`

func TestAnEventsLastAbsenceTheWholeFunnelAndEachProducer(t *testing.T) {
	g, err := game.Parse("g", []byte(withEvent))
	require.NoError(t, err)
	steps, _, err := script.Parse("s", strings.NewReader(`
		{"at": "100s", "action": "start", "item": "build"}
		{"at": "100s", "action": "resume", "instance": "rush"}
		{"at": "109s", "action": "resume", "instance": "rush"}
		{"at": "1100s", "action": "resume"}
		{"at": "1100s", "action": "collect", "item": "cart"}`))
	require.NoError(t, err)
	sim := script.NewSimulation(g)
	require.NoError(t, sim.PrintJSON(t.Context(), io.Discard, steps))
	a, producers := report.New(0, 0), report.NewProducers()
	for _, entry := range sim.Log {
		a.Add(entry)
		producers.Add(sim.Rules.Timeline, entry)
	}
	r, err := a.Result(sim.Rules.Timeline)
	require.NoError(t, err)
	producers.Split(r)

	ore, gold := r.Currencies[0], r.Currencies[1]
	assert.InDelta(t, 0.99, *gold.AwayShare, 1e-9, "891 of 900")
	assert.Equal(t, []report.Flow{
		{"produced by drill", amount.New(3000)}, {"produced by miner", amount.New(1000)},
		{"produced by build", amount.New(70)}, {"produced by cart", amount.New(50)},
	}, ore.Sources)
	reached := map[string]int{}
	for _, stage := range r.Funnel {
		reached[stage.Content+" "+cmp.Or(stage.ID, stage.Kind)] = stage.Count
	}
	assert.Equal(t, map[string]int{"main content": 1, "rush content": 1, "main build": 1, "main dear": 0}, reached)
}
