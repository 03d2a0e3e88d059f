package history_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
)

// A saw turns 10 logs into planks in 10 s, an oven halts at its fourth loaf, and a robot buys 2 huts.
const workshop = `
game: g
contents:
  main:
    currencies: {logs: {start: 10}, planks: {}, dough: {start: 3}, bread: {}}
    generators:
      saw: {mode: flow, start: 1, cycle: 1s, uses: {logs: 1}, pays: {planks: 1}}
      oven: {mode: repeat, start: 1, cycle: 5s, uses: {dough: 1}, pays: {bread: 1}}
    upgrades: {hut: {cost: {planks: 4}, max_level: 9}, feast: {cost: {bread: 3}}}
    timers: {robot: {duration: 1s, repeat: true, autostart: true, do: {action: buy, item: hut}}}
`

func workshopWith(t *testing.T, old, replacement string) *game.Game {
	g, err := game.Parse("game", []byte(strings.Replace(workshop, old, replacement, 1)))
	require.NoError(t, err)
	return g
}

func TestTheToolsKnowFlowsRepeatsAndTries(t *testing.T) {
	f := fixtureOf(t, game.Revision{Game: workshopWith(t, "", "")})
	f.play("p", `{"at": 0, "action": "start", "item": "oven"}`+"\n"+`{"at": "1h", "action": "buy", "item": "feast"}`,
		nil)
	require.NoError(t, f.snapshots.Save(t.Context(), f.last["p"]))
	assert.Empty(t, f.differences())

	absence, err := f.Explain(t.Context(), "p", "", f.last["p"].Version, 0)
	require.NoError(t, err)
	assert.Equal(t, "3 bread, 10 planks", absence.Earned.Short())
	assert.Equal(t, "3 dough, 10 logs", absence.Consumed.Short())
	ends := map[int64]event.Type{}
	for _, step := range absence.Steps {
		for _, e := range step.Then {
			ends[e.At] = e.Type
		}
	}
	assert.Equal(t, map[int64]event.Type{4000: event.Bought, 8000: event.Bought, 20_000: event.Halted}, ends)

	hungrier, err := f.WhatIf(t.Context(), workshopWith(t, "uses: {dough: 1}", "uses: {dough: 1.5}"), 0)
	require.NoError(t, err)
	assert.Equal(t, []history.Refusal{
		{Action: wire.Buy, Item: "feast", Code: wire.ErrCannotAfford, Count: 1, Players: 1},
	}, hungrier.Refused)
	assert.Equal(t, "2", hungrier.Earnings[0].MostAffected[0].After.String())
}
