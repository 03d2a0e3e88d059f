package catchup_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

func counted(action, item string, count any) string {
	return fmt.Sprintf(`{"action": %q, "item": %q, "count": "%v"}`, action, item, count)
}

func drawnIn(reply wire.Reply) (entries []int) {
	for _, e := range reply.Events {
		entries = append(entries, e.Drawn["chest"]...)
	}
	return entries
}

func chests(t require.TestingT, seed int, entries string) *script.Simulation {
	sim := script.NewSimulation(rulesOf(t, `currencies: {keys: {start: 1e6}, cash: {}}, tables: {chest: [`+entries+`]},
		offers: {open: {cost: {keys: 1}, reward: {chest: 1}}, over: {reset: [open, keys, cash]}}`))
	sim.Rules.Seed = strconv.Itoa(seed)
	return sim
}

func TestDrawsComeAsOftenAsTheirWeightsSay(t *testing.T) {
	const players, each = 20, 1000
	var counts [4]float64
	for seed := range players {
		sim := chests(t, seed, "{weight: 70}, {weight: 25}, {weight: 4.5}, {weight: 0.5}")
		for _, entry := range drawnIn(do(t, sim, 0, counted("redeem", "open", each))) {
			counts[entry]++
		}
	}
	for entry, odds := range []float64{0.7, 0.25, 0.045, 0.005} {
		expected := odds * players * each
		assert.InDelta(t, expected, counts[entry], 4*math.Sqrt(expected*(1-odds)), "within four standard deviations")
	}
}

func TestPityIsNeverLate(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		withins, entries := make([]int, 1+roll(t, 4)), ""
		for i := range withins {
			withins[i] = len(withins) + roll(t, 8)
			entries += fmt.Sprintf("{weight: %d, within: %d}, ", pick(t, 0, 1, 30), withins[i])
		}
		sim := chests(t, roll(t, 1000), entries+"{weight: 50}")
		drawn := slices.Concat(drawnIn(do(t, sim, 0, counted("redeem", "open", 33))),
			drawnIn(do(t, sim, 0, `{"action": "grant", "items": {"chest": 47}}`)))
		for entry, within := range withins {
			for from := range len(drawn) - within + 1 {
				require.Contains(t, drawn[from:from+within], entry, "in %v", drawn)
			}
		}
	})
}

const coinFlips = "{reward: {cash: 1}}, {reward: {cash: 2}}, {weight: 0.1, within: 7}"

func TestNothingRollsADrawAgain(t *testing.T) {
	want := drawnIn(do(t, chests(t, 7, coinFlips), 0, counted("redeem", "open", 40)))
	assert.NotEqual(t, want, drawnIn(do(t, chests(t, 8, coinFlips), 0, counted("redeem", "open", 40))))

	sim := chests(t, 7, coinFlips)
	var got []int
	open := func(body string) { got = append(got, drawnIn(do(t, sim, 1, body))...) }
	const retried = `{"id": "a", "action": "redeem", "item": "open", "count": 5}`
	open(retried)
	assert.Equal(t, got, drawnIn(do(t, sim, 1, retried)))
	sim.Rules.Seed = "that of another worker"
	for _, between := range []func(){
		func() { do(t, sim, 1, act("redeem", "over")) },
		func() { assert.NotNil(t, send(t, sim, 1, counted("redeem", "open", 1001)).Error) },
		func() { do(t, sim, 1, act("forecast", "open")) },
		func() { sim.Player = restored(t, sim.Rules.Timeline, sim.Player) },
		func() { sim.Player = replay(t, sim.Rules.Timeline, &projector.Player{ID: "player"}, sim.Log) },
		func() { do(t, sim, 1, `{"action": "close", "instance": "main"}`) },
	} {
		between()
		open(counted("redeem", "open", 5))
	}
	do(t, sim, 1, `{"action": "open", "content": "main", "instance": "second"}`)
	open(`{"action": "redeem", "instance": "second", "item": "open", "count": 5}`)
	assert.Equal(t, want, got)
}

func TestNoRefusalDependsOnADraw(t *testing.T) {
	const sure = `currencies: {keys: {start: 2}, gems: {}}, tables: {chest: [{reward: {keys: 1, gems: 1}}]}, `
	sim := begin(t, sure+`offers: {open: {cost: {keys: 1}, reward: {chest: 1}}}`)
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 0, counted("redeem", "open", 3))))
	assert.Len(t, drawnIn(do(t, sim, 0, counted("redeem", "open", "max"))), 2)

	// A draw that locks the offer keeps what has been drawn.
	sim = begin(t, sure+`offers: {open: {cost: {keys: 1}, when: "=gems < 1", reward: {chest: 1}}}`)
	assert.Len(t, drawnIn(do(t, sim, 0, counted("redeem", "open", 2))), 1)

	// Nor does one on the draw of a goal that the action's own install reaches.
	sim = script.NewSimulation(rulesOf(t, sure+`goals: {hello: {when: "=1", reward: {chest: 1}}},
		upgrades: {hat: {cost: {gems: 1}}}`))
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 0, act("buy", "hat"))))
	do(t, sim, 0, resume)
	do(t, sim, 0, act("buy", "hat"))
}

func TestNoRefusalShowsADropOrAGoalsDraw(t *testing.T) {
	g := rulesOf(t, `currencies: {ore: {start: 999}, ruby: {}, gems: {}},
		generators: {rock: {start: 1, cycle: 1h, drops: [{one_in: 100, reward: {ruby: 1}}]}},
		tables: {chest: [{}, {reward: {gems: 5}}]}, goals: {login: {every: day, count: {rock: 1}, reward: {chest: 1}}},
		offers: {dig: {cost: {ore: 1}, when: "=ruby < 1", warp: 1h}, alms: {when: "=gems < 5", daily_limit: 1}}`)
	for seed := range 20 {
		sim := script.NewSimulation(g)
		sim.Rules.Seed = strconv.Itoa(seed)
		assert.Len(t, drawnIn(do(t, sim, 0, counted("redeem", "alms", 1))), 1)
		dug := do(t, sim, 0, counted("redeem", "dig", 200))
		assert.Equal(t, "1", mainOf(dug).Balances["ruby"].String())
	}
}

func TestAnEntrysFormulaIsWorkedOutOnceForAllDraws(t *testing.T) {
	work := func(reward string) int64 {
		sim := begin(t, `currencies: {cash: {start: 7}, x: {}}, generators: {g: {cycle: 1s, pays: {cash: 1}}},
			tables: {chest: [{reward: {x: "`+reward+`"}}]}, offers: {open: {cooldown: 1s, reward: {chest: 1000}}}`)
		return catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Redeem, Item: "open"}, 0).Work
	}
	assert.Less(t, work("=cash ^ 0.3"), 2*work("1"))
}

func TestDrawsAreBounded(t *testing.T) {
	sim := begin(t, `tables: {chest: [{}], box: [{weight: 999}, {reward: {chest: "=9"}}]},
		offers: {open: {cooldown: 1s, charges: 5000, reward: {box: 1}}},
		timers: {flood: {duration: 1s, autostart: true, reward: {chest: 1e9}}}`)
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, counted("redeem", "open", 101))))
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, `{"action": "grant", "items": {"box": 100, "chest": 1}}`)))
	assert.Equal(t, wire.ErrWrongItem, codeOf(send(t, sim, 0, `{"action": "revoke", "items": {"box": 1}}`)))
	assert.Equal(t, "100", do(t, sim, 0, counted("redeem", "open", "max")).Events[0].Count.String())
	assert.Len(t, drawnIn(do(t, sim, duration.Second, resume)), 1000)
}

const rubyMine = `currencies: {ore: {}, ruby: {}}, goals: {shiny: {earned: {ruby: 1}}},
	generators: {rock: {start: 50, cycle: 1s, pays: {ore: 1}, drops: [{one_in: 10, reward: {ruby: 1}}]}}`

func TestEachBlockOfCyclesHasOneDrop(t *testing.T) {
	sim := begin(t, "offline: {rate: 0.5}, "+rubyMine)
	rubies := func(at int64) int64 { return mainOf(play(t, sim, read(at))).Earned["ruby"].UnitsUpTo(math.MaxInt64) }
	var places [10]int
	for cycle := range int64(2000) {
		places[cycle%10] += int(rubies((cycle+1)*duration.Second) - rubies(cycle*duration.Second))
		if cycle%10 == 0 {
			require.Equal(t, cycle/10, rubies(cycle*duration.Second))
		}
	}
	for _, count := range places {
		assert.InDelta(t, 20, count, 17, "within four standard deviations")
	}
	assert.EqualValues(t, 3650*86_400/10, rubies(3650*duration.Day))
	assert.Nil(t, do(t, sim, 0, act("forecast", "shiny")).Forecast.At, "a forecast counts no drop")

	sim = begin(t, "offline: {after: 20s, rate: 0}, "+rubyMine)
	assert.EqualValues(t, 2, rubies(duration.Day))
}

func TestAReadThatMakesASeedStoresIt(t *testing.T) {
	sim := changing(t, "{game: g, contents: {main: {}}}", "{game: g, contents: {main: {"+rubyMine+"}}}", 1)
	sim.Rules.Seed = ""
	do(t, sim, 0, resume)
	assert.Empty(t, sim.Log[0].Seed)
	first := play(t, sim, read(95*duration.Second))
	require.Len(t, sim.Log, 2)
	assert.Len(t, sim.Log[1].Seed, 26)
	for range 20 {
		assert.Equal(t, encode(t, first), encode(t, play(t, sim, read(95*duration.Second))))
	}
	assert.Len(t, sim.Log, 2)
	assert.Empty(t, catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Resume}, duration.Hour).Record.Seed)
}
