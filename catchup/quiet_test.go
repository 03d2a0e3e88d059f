package catchup_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
)

func TestWhatAQuietTimerAsksOfTheTimerService(t *testing.T) {
	for keys, want := range map[string]struct {
		due     int64
		ticking int
	}{
		"repeat: true, continuous: true":              {1000, 1},
		"repeat: true, continuous: true, quiet: true": {0, 0},
		"repeat: true, quiet: true":                   {0, 0},
		"refill: true":                                {1000, 0},
		"refill: true, quiet: true":                   {0, 0},
		"continuous: true, quiet: true":               {1000, 0},
		"quiet: true":                                 {1000, 0},
	} {
		content := "currencies: {mana: {max: 50}}, timers: {t: {duration: 1s, autostart: true, reward: {mana: 1}, %s}}"
		sim := script.NewSimulation(rulesOf(t, fmt.Sprintf(content, keys)))
		do(t, sim, 0, resume)
		assert.Equal(t, want.due, sim.Log[0].Due, keys)
		assert.Len(t, sim.Log[0].Ticking, want.ticking, keys)
	}
}

// withoutQuiet returns the same rules with no quiet timer, under the same hashes.
func withoutQuiet(t *rapid.T, timeline game.Timeline) (loud game.Timeline) {
	for _, revision := range timeline {
		source := bytes.ReplaceAll(revision.Game.Source, []byte(`"quiet":true`), []byte(`"quiet":false`))
		require.NotRegexp(t, `quiet\W+true`, string(source))
		loud = loud.Defer(source, revision.Game.Hash, revision.At)
	}
	return loud
}

// wakeUntil does what the timer service would, up to a time.
func wakeUntil(t *rapid.T, sim *script.Simulation, at int64) {
	for len(sim.Log) > 0 {
		records := len(sim.Log)
		due := sim.Log[records-1].Due
		if due == 0 || due > at {
			return
		}
		expire(t, sim, due)
		require.Greater(t, len(sim.Log), records, "a wake at %d logs nothing", due)
	}
}

func TestQuietTimersPayTheSameInFewerRecords(t *testing.T) {
	t.Parallel()
	var spared int
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		quiet, loud := simulate(h.timeline), simulate(withoutQuiet(t, h.timeline))
		for i, step := range h.steps {
			wakeUntil(t, quiet, step.At)
			wakeUntil(t, loud, step.At)
			requireSame(t, answerOf(play(t, loud, step)), answerOf(play(t, quiet, step)), "step %d", i)
		}
		spared += len(loud.Log) - len(quiet.Log)
	})
	assert.Positive(t, spared)
}
