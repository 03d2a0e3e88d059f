package catchup_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	past "github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// A new mechanic comes with an example game, and so meets this bound.
func TestNoRequestOfAnExampleGameNearsTheBoundOnWork(t *testing.T) {
	files, err := filepath.Glob("../examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		g, err := game.Load(file)
		require.NoError(t, err)
		content := g.Contents[0]
		sim := script.NewSimulation(g)
		everything := amount.Map{}
		for _, generator := range content.Generators {
			everything[generator.ID] = amount.New(7)
		}
		granted := play(t, sim, script.Step{Request: wire.Request{ID: "all", Action: wire.Grant, Items: everything}})
		require.Nil(t, granted.Error, file)
		do(t, sim, 0, resume)

		check := func(request wire.Request, at int64) {
			outcome := catchup.Decide(sim.Rules, sim.Player, request, at)
			assert.Less(t, outcome.Work, int64(catchup.MaxWork/4), "%s: %+v", file, request)
		}
		check(wire.Request{Action: wire.Resume}, 3650*duration.Day)
		for _, generator := range content.Generators {
			check(wire.Request{Action: wire.ReadForecast, Item: generator.ID, Count: "1000", Present: true}, 0)
		}
	}
}

func TestWorkIsCountedAndSaysOnceThatItIsCostly(t *testing.T) {
	sim := tiers(t, unevenCycles, 25, 100, 1000)
	decide := func(at int64) (work int64, warnings int) {
		rules := sim.Rules
		rules.Costly = func() { warnings++ }
		return catchup.Decide(rules, sim.Player, wire.Request{Action: wire.Resume}, at).Work, warnings
	}
	little, warnings := decide(1)
	assert.Zero(t, warnings)
	much, warnings := decide(3650 * duration.Day)
	assert.Equal(t, 1, warnings)
	assert.Greater(t, much, 100*little)
	assert.Less(t, much, int64(catchup.MaxWork/4))
	again, _ := decide(3650 * duration.Day)
	assert.Equal(t, much, again)
}

func TestAForecastPastTheBoundIsRefused(t *testing.T) {
	var counts []int64
	for n := range int64(150) {
		counts = append(counts, 10+n*n*n*n*n*n*n*n)
	}
	sim := tiers(t, unevenCycles, counts...)
	far := wire.Request{Action: wire.ReadForecast, Item: "cash"}
	outcome := catchup.Decide(sim.Rules, sim.Player, far, 0)
	require.NotNil(t, outcome.Refusal)
	assert.Equal(t, wire.ErrAtLimit, outcome.Refusal.Code)
	assert.InEpsilon(t, catchup.MaxWork, outcome.Work, 0.01)
}

func TestAPresentPlayerIsWokenForATryHoweverCostlyTheWayThere(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds of work")
	}
	t.Parallel()
	g := rulesOf(t, `offline: {after: 2h, actions: 9000}, currencies: {cash: {}, bells: {}},
		generators: {well: {start: 1, cycle: 1s, pays: {cash: 5}, cost: {cash: 1}}},
		offers: {ring: {reward: {bells: 1}}},
		timers: {
			robot: {duration: 1s, quiet: true, repeat: true, autostart: true, do: {action: buy, item: well}},
			loud: {duration: 1h, repeat: true, autostart: true, do: {action: redeem, item: ring}}}`)
	sim := script.NewSimulation(g)
	for i := range 12 {
		do(t, sim, 0, fmt.Sprintf(`{"action": "open", "content": "main", "instance": "i%d"}`, i))
	}
	sim.Rules.MostWork = catchup.MaxWork
	wakes := 0
	for ; sim.Player.Instance("i0").Balances["bells"].IsZero(); wakes++ {
		due := sim.Log[len(sim.Log)-1].Due
		require.Greater(t, due, sim.Player.At)
		require.LessOrEqual(t, due, time.Hour.Milliseconds())
		record, next := catchup.Expire(sim.Rules, sim.Player, due)
		require.NotNil(t, record)
		require.NoError(t, past.Agrees(sim.Rules.Timeline, sim.Player, record))
		require.NoError(t, sim.Store(record, next))
	}
	assert.Greater(t, wakes, 1)
}
