package catchup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/projector"
)

const (
	numberedResume = `{"id": "%d", "action": "resume"}`
	numberedGrant  = `{"id": "%d", "action": "grant", "items": {"cash": 1}}`
)

func TestIDsAreRememberedForEachSubjectApart(t *testing.T) {
	for _, c := range []struct {
		body, other string
		remembered  int
	}{{numberedResume, numberedGrant, 64}, {numberedGrant, numberedResume, 256}} {
		sim := script.NewSimulation(rulesOf(t, mine("1s", 1)))
		for id := range c.remembered {
			do(t, sim, 0, fmt.Sprintf(c.body, id))
		}
		for id := range 300 {
			require.False(t, do(t, sim, 0, fmt.Sprintf(c.other, id)).Duplicate)
		}
		sim.Player = restored(t, sim.Rules.Timeline, sim.Player)
		assert.True(t, do(t, sim, 0, fmt.Sprintf(c.body, 0)).Duplicate)
		do(t, sim, 0, fmt.Sprintf(c.body, c.remembered))
		assert.True(t, do(t, sim, 0, fmt.Sprintf(c.body, 1)).Duplicate)
		assert.False(t, do(t, sim, 0, fmt.Sprintf(c.body, 0)).Duplicate)
	}
}

func TestRetries(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t,
		"currencies: {cash: {}}, generators: {mine: {start: 1, cycle: 1s, pays: {cash: 1}, cost: {cash: 2}}}"))
	const buy = `{"id": "a", "action": "buy", "item": "mine"}`
	do(t, sim, 0, resume)
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 1000, buy)))
	first := do(t, sim, 2000, buy)
	assert.False(t, first.Duplicate, "a refusal is not remembered")

	again := do(t, sim, 5000, `{"count": "1", "item": "mine", "action": "buy", "id": "a"}`)
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.Events, again.Events)
	assert.Equal(t, "6 cash", balances(again))
	assert.Equal(t, wire.ErrIDReused,
		codeOf(send(t, sim, 5000, `{"id": "a", "action": "buy", "item": "mine", "count": 2}`)))
	assert.Len(t, sim.Log, 2)
}

func TestAReceiptOutlivesItsID(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, mine("1s", 1)))
	const paid = `{"id": %q, "action": "grant", "receipt": %q, "items": {"cash": 100}}`
	first := do(t, sim, 0, fmt.Sprintf(paid, "a", "order-1"))
	for id := range 300 {
		do(t, sim, 0, fmt.Sprintf(numberedGrant, id))
	}
	sim.Player = replay(t, sim.Rules.Timeline, &projector.Player{ID: "player"}, sim.Log)
	again := do(t, sim, 0, fmt.Sprintf(paid, "b", "order-1"))
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.Events, again.Events)
	assert.Equal(t, "500 cash", balances(do(t, sim, 0, fmt.Sprintf(paid, "c", "order-2"))))
}

// The request is stored, and a retry after an upgrade is held against it.
func TestTheStoredRequestKeepsItsForm(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t,
		"currencies: {cash: {start: 99}}, generators: {mine: {cycle: 1s, pays: {cash: 1}, cost: {cash: 2}}}"))
	hash := sim.Rules.Timeline.Game(1).Hash
	for body, want := range map[string]string{
		`{"id": "1", "count": 1, "item": "mine", "action": "buy"}`: "" +
			`{"action":"buy","item":"mine"}`,
		`{"quiet": true, "count": 1e1, "item": "mine", "instance": "main", "action": "buy"}`: "" +
			`{"action":"buy","instance":"main","item":"mine","count":"10","quiet":true}`,
		`{"action": "skip", "duration": "1s", "rules": "` + hash +
			`"}`: `{"action":"skip","duration":1000,"rules":"` + hash + `"}`,
		`{"content": "main", "instance": "x", "action": "open"}`: "" +
			`{"action":"open","instance":"x","content":"main"}`,
		`{"reason": "é<", "receipt": "r", "items": {"mine": 1, "cash": 2.50}, "action": "grant"}`: "" +
			`{"action":"grant","items":{"cash":"2.5","mine":"1"},"receipt":"r","reason":"é\u003c"}`,
	} {
		do(t, sim, 0, body)
		assert.Equal(t, want, string(sim.Log[len(sim.Log)-1].Request))
	}
}

func TestAClockThatStepsBackPaysNothingTwice(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, mine("1s", 1)))
	do(t, sim, 0, resume)
	do(t, sim, 5000, resume)
	reply := do(t, sim, 2000, resume)
	assert.Equal(t, []string{"resumed 5000"}, happenings(reply))
	assert.Equal(t, "5 cash", balances(reply))
	assert.Equal(t, "6 cash", balances(do(t, sim, 6000, resume)))
}

func TestDecideLeavesThePlayerAsItIs(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t,
		mine("1s", 1)+", boosts: {ad: {duration: 1s, cost: {}, effects: [{payout: 2}]}}"))
	do(t, sim, 0, `{"action": "buy", "item": "ad"}`)
	before := snapshotOf(t, sim.Player)
	for _, action := range []wire.Action{wire.Resume, wire.Close, wire.Prestige, wire.ReadState} {
		catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: action}, 9000)
		assert.Equal(t, before, snapshotOf(t, sim.Player), action)
	}
}

func TestFoldTakesAmountsFromTheEvents(t *testing.T) {
	const content = "currencies: {cash: {}}, generators: {mine: {start: 1, cycle: 1s, pays: {cash: %d}, " +
		"cost: {cash: %d}}}"
	sim := script.NewSimulation(rulesOf(t, fmt.Sprintf(content, 1, 2)))
	do(t, sim, 0, resume)
	do(t, sim, 5000, `{"action": "buy", "item": "mine"}`)

	// Other figures under the same revision stand in for mended arithmetic.
	mended := simulate(game.Timeline{{Game: rulesOf(t, fmt.Sprintf(content, 100, 50))}})
	mended.Player = replay(t, mended.Rules.Timeline, mended.Player, sim.Log)
	assert.Equal(t, "3 cash", balances(play(t, mended, read(5000))))
	assert.Equal(t, "203 cash", balances(play(t, mended, read(6000))))
}

func TestFoldRefusesALogThatDoesNotAddUp(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, mine("1s", 1)))
	do(t, sim, 0, resume)
	do(t, sim, 5000, resume)
	timeline, second := sim.Rules.Timeline, sim.Log[1]
	assert.ErrorIs(t, catchup.Fold(nil, &projector.Player{}, sim.Log[0]), projector.ErrUnknownRevision)
	assert.ErrorContains(t, catchup.Fold(timeline, &projector.Player{}, second), "cannot follow")
	second.Events[0].Spent = amount.Map{"cash": amount.New(6)}
	assert.ErrorContains(t, catchup.Fold(timeline, replay(t, timeline, &projector.Player{}, sim.Log[:1]), second),
		"from a balance of 5")
}

func TestAPlayerWithNoInstanceReplaysToTheSameSnapshot(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, mine("1s", 1)))
	do(t, sim, 0, `{"action": "skip", "duration": "1s"}`)
	assert.Equal(t, snapshotOf(t, sim.Player),
		snapshotOf(t, replay(t, sim.Rules.Timeline, &projector.Player{ID: "player"}, sim.Log)))
}
