package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/analytics/report"
)

// play logs a player's first action in a variant, and then one event of theirs a day.
func play(t *testing.T, a *report.Accumulator, player, variant string, later ...string) {
	first := fmt.Sprintf(`"type":"resumed","experiment":"x","variant":%q`, variant)
	for i, text := range append([]string{first}, later...) {
		e := event.Event{Version: int64(i + 1), At: newYear + int64(i)*day, Instance: "main"}
		require.NoError(t, json.Unmarshal([]byte("{"+text+"}"), &e))
		a.Add(&eventlog.Entry{Record: eventlog.Record{Player: player, Request: []byte("{}"), Events: []event.Event{e}}})
	}
}

// The shares are the first example of Newcombe (1998), "Interval estimation for the difference between independent
// proportions": 56 of 70 against 48 of 80, for which his method 10 gives 0.0524 to 0.3339.
func TestVariantsAreComparedWithIntervals(t *testing.T) {
	const returns = `"type":"resumed","produced":{"main":{"cash":"99"}}`
	a := report.New(0, 0)
	for variant, counts := range map[string][2]int{"cheap": {56, 70}, "control": {48, 80}} {
		for i := range counts[1] {
			if player := fmt.Sprint(variant, i); i < counts[0] {
				play(t, a, player, variant, returns)
			} else {
				play(t, a, player, variant)
			}
		}
	}
	play(t, a, "tester", "control", `"type":"pinned","experiment":"x","variant":"cheap"`, returns)
	experiment := "{experiment: {id: x, variants: {cheap: {share: 0.5, override: {name: Cheap}}}}, "
	g, err := game.Parse("rules", []byte(strings.Replace(rules, "{", experiment, 1)))
	require.NoError(t, err)
	r, err := a.Result(game.Timeline{{Game: g}})
	require.NoError(t, err)

	require.Len(t, r.Experiments, 1)
	assert.Equal(t, []report.Variant{{ID: "control", Players: 80}, {ID: "cheap", Players: 70}},
		r.Experiments[0].Variants)
	cheap := map[string]report.Estimate{}
	for _, metric := range r.Experiments[0].Metrics {
		cheap[metric.Name] = metric.Estimates[1]
	}
	retention := cheap["day 1 retention"]
	assert.InDelta(t, 0.8, retention.Value, 1e-9)
	assert.InDeltaSlice(t, []float64{0.0524, 0.3339}, retention.Difference.Interval[:], 1e-4)
	assert.Zero(t, cheap["day 7 retention"].Players, "nobody's seventh day is over")
	// 56 have a 2 and 14 a 0, so the standard error is √(44.8 ÷ 69 ÷ 70).
	assert.InDeltaSlice(t, []float64{1.4112, 1.7888}, cheap["log10 earned cash"].Interval[:], 1e-4)
}
