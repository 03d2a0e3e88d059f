// Package simulation runs the real loop of several workers, the real timer tracker and retrying clients on one
// simulated clock, over a log that loses, delays and misreports. A seed replays exactly.
package simulation

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/internal/testkit/plant"
)

var (
	seeds = flag.Int("seeds", 300, "how many seeds to run")
	first = flag.Uint64("first", 1, "the first seed")
)

func TestSimulation(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count = min(count, 20)
	}
	var runs errgroup.Group
	var hasFailed atomic.Bool
	runs.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *first; seed < *first+uint64(count) && !hasFailed.Load(); seed++ {
		runs.Go(func() error {
			w := simulate(seed)
			if len(w.violations) == 0 {
				return nil
			}
			hasFailed.Store(true)
			violations := strings.Join(w.violations, "\n")
			return fmt.Errorf("to replay this: make simulation SEED=%d RUNS=1\n%s", seed, violations)
		})
	}
	require.NoError(t, runs.Wait())
}

func TestASeedReplaysExactlyAndEveryFaultStrikes(t *testing.T) {
	struck, histories, acknowledged := map[string]int{}, map[[sha256.Size]byte]bool{}, 0
	const runs = 10
	for seed := range uint64(runs) {
		w := simulate(seed)
		require.Equal(t, w.history, simulate(seed).history, "seed %d", seed)
		maps.Copy(struck, w.log.struck)
		histories[w.history] = true
		acknowledged += len(w.acknowledged)
	}
	assert.Len(t, histories, runs)
	assert.Greater(t, acknowledged, 30*runs)
	assert.Subset(t, slices.Collect(maps.Keys(struck)), []string{
		"lost ack", "late write", "lost write", "stale read", "crash", "two owners", "clock skew", "conflict",
		"lost claim", "lost answer to a claim",
	})
}

// Each fault is planted in a copy of the product's source, so the product has no switch for it.
func TestPlantedFaultsAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the simulation once for each fault")
	}
	for name, fault := range map[string]struct{ file, sound, planted, symptom string }{
		"no condition on the append": {
			"worker/loop/loop.go", "Append(outcome.Record, t.Player.Seq)",
			"Append(outcome.Record, eventlog.AnySequence)",
			"is no history",
		},
		"no look for the id after a timeout": {
			"rules/memory.go", "seq, digest := find(traces, id)", "seq, digest := find(traces[:0], id)",
			"was carried out twice",
		},
		"no claim before a payment": {
			"worker/loop/loop.go", "err = t.register(outcome.Record.Events)", "err = t.register(nil)",
			"was paid",
		},
		"an unchecked read": {
			"worker/loop/loop.go", "return outcome, t.confirm()", "return outcome, nil",
			"a stale answer",
		},
		"a deposed leader's word": {
			"worker/loop/loop.go", "return t.confirmLast(decidedOn)", "return nil",
			"a stale answer",
		},
	} {
		t.Run(name, func(t *testing.T) {
			overlay := plant.Overlay(t, "../../"+fault.file, fault.sound, fault.planted)
			output, err := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-run",
				"TestSimulation$").Output()
			require.Error(t, err)
			assert.Contains(t, string(output), fault.symptom)
		})
	}
}
