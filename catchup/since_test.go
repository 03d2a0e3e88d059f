package catchup_test

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/projector"
)

func textOf(t require.TestingT, p *projector.Player) []byte {
	text, err := p.AppendState(nil)
	require.NoError(t, err)
	return text
}

// The client only ever merges. The server takes its base from a fold of the log, as any worker may have to.
func TestMergingChangesAlwaysGivesTheFullState(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		sim := simulate(h.timeline)
		var held []byte
		var base *projector.Player
		for i, step := range h.steps {
			if chance(t, 30) {
				expire(t, sim, step.At)
			}
			if chance(t, 20) {
				step = read(step.At)
			}
			outcome := catchup.Decide(sim.Rules, sim.Player, step.Request, step.At)
			play(t, sim, step)
			if outcome.Present == nil {
				continue
			}
			full := textOf(t, outcome.Present)
			merged := full
			if base != nil {
				changes := protocol.AppendChanges(nil, base.Version, textOf(t, base), full)
				var err error
				merged, err = jsonpatch.MergePatch(held, changes)
				require.NoError(t, err)
				merged, err = jsonpatch.MergePatch(merged, []byte(`{"since": null}`))
				require.NoError(t, err)
				require.JSONEq(t, string(full), string(merged), "step %d", i)
			}
			if outcome.Record != nil && outcome.Record.Request != nil && chance(t, 70) {
				held, base = merged, replay(t, h.timeline, &projector.Player{ID: sim.Player.ID}, sim.Log)
			}
		}
	})
}
