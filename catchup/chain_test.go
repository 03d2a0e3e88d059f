package catchup_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// The cycles, in seconds, of a chain with a long round and of one with a short one.
var unevenCycles, evenCycles = []int64{2, 3, 5, 8, 12, 17, 23, 30}, []int64{2, 3, 5, 8, 12, 20, 30, 60}

// tiers starts a chain of one unit each, in which a tier's payout doubles at each of the counts.
func tiers(t require.TestingT, cycles []int64, doublesAt ...int64) *script.Simulation {
	var generators, milestones []string
	for _, at := range doublesAt {
		milestones = append(milestones, fmt.Sprintf("{at: %d, effects: [{payout: 2}]}", at))
	}
	pays := "cash"
	for i, cycle := range cycles {
		generators = append(generators, fmt.Sprintf("t%d: {start: 1, cycle: %ds, pays: {%s: 1}, milestones: [%s]}",
			i, cycle, pays, strings.Join(milestones, ", ")))
		pays = fmt.Sprint("t", i)
	}
	sim := script.NewSimulation(rulesOf(t, "currencies: {cash: {}}, generators: {"+strings.Join(generators, ", ")+"}"))
	do(t, sim, 0, resume)
	return sim
}

func TestThreeTiersForAnHour(t *testing.T) {
	assert.Equal(t, "7776003000",
		mainOf(do(t, tiers(t, []int64{1, 1, 1}), duration.Hour, resume)).Balances["cash"].String())
}

func TestEightTiersEqualAPlainLoop(t *testing.T) {
	doublesAt := []int64{25, 1000, 5000}
	for _, cycles := range [][]int64{unevenCycles, evenCycles} {
		sim := tiers(t, cycles, doublesAt...)
		have := []*big.Int{new(big.Int)} // cash, and then the tiers
		for range cycles {
			have = append(have, big.NewInt(1))
		}
		// Three days is several rounds of either chain.
		for second := int64(1); second <= 3*86_400; second++ {
			for i, cycle := range cycles { // lowest first, so each pays at its count from before
				if second%cycle != 0 {
					continue
				}
				paid := new(big.Int).Set(have[i+1])
				for _, at := range doublesAt {
					if have[i+1].Cmp(big.NewInt(at)) >= 0 {
						paid.Lsh(paid, 1)
					}
				}
				have[i].Add(have[i], paid)
			}
			if second == 59 || second == 3601 || second%86_400 == 0 {
				in := mainOf(play(t, sim, read(second*duration.Second)))
				assert.Equal(t, have[0].String(), in.Balances["cash"].Units().String(), "after %d s", second)
				for i := range cycles {
					assert.Equal(t, have[i+1].String(), in.Generators[fmt.Sprint("t", i)].Count.Units().String(),
						"tier %d after %d s", i, second)
				}
			}
		}
	}
}

// BenchmarkChainAway holds a return to eight tiers after ten years against one
// after a day, by which the same milestones are reached. They alternate, so that
// noise falls on both alike. The target for the ratio is at most 3.
func BenchmarkChainAway(b *testing.B) {
	for name, cycles := range map[string][]int64{"uneven": unevenCycles, "even": evenCycles} {
		b.Run(name, func(b *testing.B) {
			sim := tiers(b, cycles, 25, 100, 1000)
			comeBack := func(after int64) time.Duration {
				start := time.Now()
				outcome := catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Resume}, after)
				took := time.Since(start)
				require.Nil(b, outcome.Refusal)
				return took
			}
			comeBack(3650 * duration.Day) // whatever is worked out once for a game is not counted
			var day, decade time.Duration
			for b.Loop() {
				day += comeBack(duration.Day)
				decade += comeBack(3650 * duration.Day)
			}
			b.ReportMetric(float64(day)/float64(b.N), "ns/day")
			b.ReportMetric(float64(decade)/float64(b.N), "ns/decade")
			b.ReportMetric(float64(decade)/float64(day), "ratio")
		})
	}
}
