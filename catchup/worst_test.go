package catchup_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
)

var worstGames = flag.Uint64("games", 10, "how many large random games to search for the costliest catch-up")

// size is what a large game has of each thing that makes a catch-up costly.
type size struct{ flows, tiers, milestones, timers, instances int }

// largeGame writes a network of flows and a chain with milestones, with timers that buy both and may reset all.
func largeGame(random *rand.Rand, has size, actions int) string {
	currencies, generators := network(random, has.flows)
	var milestones []string
	for i := range has.milestones {
		milestones = append(milestones, fmt.Sprintf("{at: %de%d, effects: [{payout: 2}]}", 1+i%2*2, 1+i/2))
	}
	kind := []string{"mode: flow, pays: {%s: 0.3}", "pays: {%s: 1}"}[random.IntN(2)]
	for i, pays := 0, "dust"; i < has.tiers; i, pays = i+1, fmt.Sprint("d", i) {
		generators += fmt.Sprintf(`, d%d: {%s, cycle: %ds, start: 1, cost: {dust: "=10 * 1.%d ^ n"}, milestones: [%s]}`,
			i, fmt.Sprintf(kind, pays), 1+random.IntN(9), 1+random.IntN(9), strings.Join(milestones, ", "))
	}
	var timers []string
	for i := range has.timers {
		every, try := fmt.Sprint(1+random.IntN(9), "s"), fmt.Sprint("action: buy, item: f", random.IntN(has.flows))
		if i == 1 {
			every, try = "1h", "action: prestige"
		} else if has.tiers > 0 && random.IntN(2) == 0 {
			try = fmt.Sprint("action: buy, item: d", random.IntN(has.tiers))
		}
		timers = append(timers,
			fmt.Sprintf("a%d: {duration: %s, repeat: true, autostart: true, do: {%s}}", i, every, try))
	}
	return fmt.Sprintf(`{game: g, contents: {main: {offline: {actions: %d}, currencies: {dust: {}, stars: {}, %s},
		prestige: {currency: stars, from: dust, divisor: 100, power: 0.5}, generators: {%s}, timers: {%s}}}}`,
		actions, currencies, generators, strings.Join(timers, ", "))
}

// largestAccepted returns a random game with as many tries as check allows it, and a player's number of instances.
func largestAccepted(t *testing.T, seed uint64) (*game.Game, size) {
	random := rand.New(rand.NewPCG(seed, 1))
	among := func(options ...int) int { return options[random.IntN(len(options))] }
	has := size{among(1, 10, 60, 240), among(0, 4, 16), among(0, 3, 20), among(0, 1, 6, 32), among(1, 1, 3)}
	parse := func(actions int) (*game.Game, error) {
		return game.Parse("g", []byte(largeGame(rand.New(rand.NewPCG(seed, 2)), has, actions)))
	}
	g, err := parse(10_000)
	if err != nil {
		_, advice, _ := strings.Cut(err.Error(), "set offline.actions to at most ")
		most, notAdvice := strconv.Atoi(advice)
		require.NoError(t, notAdvice, err)
		g, err = parse(most)
	}
	require.NoError(t, err)
	return g, has
}

func TestNoLargeGameTakesMoreWorkThanARequestMay(t *testing.T) {
	if testing.Short() {
		t.Skip("each game takes seconds")
	}
	t.Parallel()
	var worstPart, worstInAll int64
	for seed := range *worstGames {
		g, has := largestAccepted(t, seed)
		sim := script.NewSimulation(g)
		do(t, sim, 0, resume)
		for i := 1; i < has.instances; i++ {
			do(t, sim, 0, fmt.Sprintf(`{"action": "open", "content": "main", "instance": "i%d"}`, i))
		}
		sim.Rules.MostWork = catchup.MaxWork
		var inAll, parts int64
		for isPart := true; isPart; parts++ {
			outcome := comeBack(t, sim, century)
			require.NoError(t, sim.Store(outcome.Record, outcome.Next))
			isPart, inAll, worstPart = outcome.IsPart, inAll+outcome.Work, max(worstPart, outcome.Work)
		}
		t.Logf("%+v, %d tries: work %d in %d parts", has, g.Contents[0].Offline.MostTries(), inAll, parts)
		worstInAll = max(worstInAll, inAll)
	}
	t.Log("the worst part:", worstPart, "and absence:", worstInAll)
	assert.Less(t, worstPart, int64(catchup.MaxWork))
}
