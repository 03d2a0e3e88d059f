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

var worstGames = flag.Uint64("games", 6, "how many large random games to search for the costliest catch-up")

// largeGame writes a network of flows and a chain, with timers that buy both.
func largeGame(random *rand.Rand, flows, tiers, timers, actions int) string {
	currencies, generators := network(random, flows)
	kind := []string{"mode: flow, pays: {%s: 0.3}", "pays: {%s: 1}"}[random.IntN(2)]
	for i, pays := 0, "dust"; i < tiers; i, pays = i+1, fmt.Sprint("d", i) {
		generators += fmt.Sprintf(`, d%d: {%s, cycle: %ds, start: 1, cost: {dust: "=10 * 1.%d ^ n"}}`,
			i, fmt.Sprintf(kind, pays), 1+random.IntN(9), 1+random.IntN(9))
	}
	var buyers []string
	for i := range timers {
		item := fmt.Sprint("f", random.IntN(flows))
		if tiers > 0 && random.IntN(2) == 0 {
			item = fmt.Sprint("d", random.IntN(tiers))
		}
		buyers = append(buyers, fmt.Sprintf(
			"a%d: {duration: %ds, repeat: true, autostart: true, do: {action: buy, item: %s}}", i, 1+random.IntN(9),
			item))
	}
	return fmt.Sprintf("{game: g, contents: {main: {offline: {actions: %d}, currencies: {dust: {}, %s}, "+
		"generators: {%s}, timers: {%s}}}}", actions, currencies, generators, strings.Join(buyers, ", "))
}

// largestAccepted returns a random game with as many tries as check allows it.
func largestAccepted(t *testing.T, seed uint64) *game.Game {
	parse := func(actions int) (*game.Game, error) {
		random := rand.New(rand.NewPCG(seed, 1))
		among := func(options ...int) int { return options[random.IntN(len(options))] }
		source := largeGame(random, among(1, 10, 60, 240), among(0, 4, 16), among(0, 1, 6, 32), actions)
		return game.Parse("g", []byte(source))
	}
	g, err := parse(10_000)
	if err != nil {
		_, advice, _ := strings.Cut(err.Error(), "set offline.actions to at most ")
		most, notAdvice := strconv.Atoi(advice)
		require.NoError(t, notAdvice, err)
		g, err = parse(most)
	}
	require.NoError(t, err)
	return g
}

func TestNoLargeGameTakesMoreWorkThanARequestMay(t *testing.T) {
	if testing.Short() {
		t.Skip("each game takes up to a second")
	}
	t.Parallel()
	var worst int64
	for seed := range *worstGames {
		g := largestAccepted(t, seed)
		sim := script.NewSimulation(g)
		do(t, sim, 0, resume)
		outcome := comeBack(t, sim, century)
		c := g.Contents[0]
		t.Logf("%d generators, %d flows, %d timers, %d of %d tries: work %d", len(c.Generators), len(c.Flows),
			len(c.Timers), len(outcome.Record.Events)-1, c.Offline.MostTries(), outcome.Work)
		worst = max(worst, outcome.Work)
	}
	t.Log("the worst:", worst)
	assert.Less(t, worst, int64(catchup.MaxWork))
}
