package catchup_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const century = 36500 * duration.Day

// network writes the currencies and generators of so many random flows. Each uses only stores before those it pays.
func network(random *rand.Rand, flows int) (currencies, generators string) {
	stores := flows/2 + 2
	var written, lines []string
	for i := range stores {
		limit := []string{"", ", max: 1e4", ", max: 1e9"}[random.IntN(3)]
		written = append(written, fmt.Sprintf("s%d: {start: %d%s}", i, random.IntN(1e4), limit))
	}
	entry := func(from, to int) string {
		return fmt.Sprintf("s%d: %d.%03d", from+random.IntN(to-from), random.IntN(5), 1+random.IntN(999))
	}
	for i := range flows {
		paid, uses := random.IntN(stores), ""
		switch {
		case i == 0:
			paid = 0
		case paid > 1 && random.IntN(2) == 0:
			uses = entry(0, paid/2) + ", " + entry(paid/2, paid)
		case paid > 0 && random.IntN(3) > 0:
			uses = entry(0, paid)
		}
		lines = append(lines, fmt.Sprintf(
			"f%d: {mode: flow, cycle: 1s, start: %d, uses: {%s}, pays: {%s}, cost: {s%d: 500}, growth: 1.01}",
			i, 1+random.IntN(9), uses, entry(paid, paid+1), random.IntN(stores)))
	}
	return strings.Join(written, ", "), strings.Join(lines, ", ")
}

func comeBack(t require.TestingT, sim *script.Simulation, after int64) catchup.Outcome {
	outcome := catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Resume}, after)
	require.Nil(t, outcome.Refusal)
	return outcome
}

func BenchmarkAHundredFlowsForACentury(b *testing.B) {
	for seed := range uint64(5) {
		currencies, generators := network(rand.New(rand.NewPCG(seed, 0)), 100)
		sim := begin(b, "currencies: {"+currencies+"}, generators: {"+generators+"}")
		b.Run(fmt.Sprint(seed), func(b *testing.B) {
			for b.Loop() {
				comeBack(b, sim, century)
			}
		})
	}
}

func BenchmarkAThousandTries(b *testing.B) {
	sim := begin(b, `currencies: {cash: {}},
		generators: {mine: {start: 1, cycle: 1s, pays: {cash: 1}, cost: {cash: 10}, growth: 1.02}},
		timers: {buyer: {duration: 1s, repeat: true, autostart: true, do: {action: buy, item: mine}}}`)
	for b.Loop() {
		require.Len(b, comeBack(b, sim, century).Record.Events, 1001)
	}
}
