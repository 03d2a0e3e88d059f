package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

var (
	seeds     = flag.Uint64("seeds", 1, "how many runs to make")
	firstSeed = flag.Uint64("first", 1, "the seed of the first run")
	length    = flag.Duration("for", 12*time.Second, "how long each run starts new faults")
)

func TestChaos(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	totals := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			example := exampleNames[seed%uint64(len(exampleNames))]
			v := run(startCluster(t, false, example), seed, natstest.Patience, func(c *cluster) {
				until := time.Now().Add(*length)
				brokerFaults := make(chan map[string]int)
				go func() { brokerFaults <- c.harm(rand.New(rand.NewPCG(seed, 1)), true, until) }()
				add(totals, c.harm(rand.New(rand.NewPCG(seed, 2)), false, until))
				add(totals, <-brokerFaults)
			})
			assert.Empty(t, v.violations, "run it again with: make chaos SEED=%d FOR=%s", seed, *length)
			for _, total := range []string{
				"acknowledged actions", "expirations", "prizes", "batches", "transactions", "messages trimmed",
			} {
				assert.NotZero(t, v.totals[total], total)
			}
			add(totals, v.totals)
		})
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		t.Logf("%7d %s", totals[name], name)
	}
}

// A worker that comes back from a freeze writes on from its stale cache, if nothing stops it.
func TestTheCheckerCatchesUnconditionalAppends(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	v := run(startCluster(t, true, ""), 1, 3*time.Second, func(c *cluster) {
		for _, victim := range c.workers[:2] {
			time.Sleep(2 * time.Second)
			faults["freeze"](victim, 6*time.Second)
		}
		time.Sleep(3 * time.Second)
	})
	assert.NotEmpty(t, v.violations["replay"])
	for kind, violations := range v.violations {
		t.Logf("%d violations of %q, such as: %.200s", len(violations), kind, violations[0])
	}
}

func add(totals, more map[string]int) {
	for name, n := range more {
		totals[name] += n
	}
}

// run lets clients act while harm is done, gives all so long to settle, and judges the outcome.
func run(c *cluster, seed uint64, settle time.Duration, harm func(*cluster)) verdict {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Hour)
	defer cancel()
	stop := make(chan struct{})
	var actors sync.WaitGroup
	var histories [players][3][]operation
	for i := range histories {
		for role := range histories[i] {
			a := &actor{nc: c.connect(), player: fmt.Sprint("p", i), role: role}
			a.random = rand.New(rand.NewPCG(seed, uint64(10+3*i+role)))
			actors.Go(func() { histories[i][role] = a.act(ctx, stop) })
		}
	}
	var others *crowd
	if c.example != "" {
		actors.Go(func() { others = c.play(ctx, stop) })
	}
	harm(c)
	close(stop)
	healed := time.Now()
	defer time.AfterFunc(settle, cancel).Stop()
	for _, p := range c.workers {
		if !c.isUnconditional { // a worker that finds the broken history is never ready again
			c.awaitReady(p)
		}
	}
	actors.Wait()
	c.t.Logf("every request was settled %s after the last fault", time.Since(healed).Round(time.Millisecond))

	v := verdict{map[string][]string{}, map[string]int{}}
	reader := client.New(c.connect(), chaosGame().ID)
	var all []*evidence
	for i := range histories {
		e := &evidence{player: fmt.Sprint("p", i), history: slices.Concat(histories[i][:]...)}
		all = append(all, e)
		// No client acts any more, so what is still due is up to the timer service.
		natstest.Eventually(c.t, "the last expirations", func() bool {
			last, err := c.log.Last(c.t.Context(), e.player)
			return err == nil && (last == nil || last.Due == 0 || ctx.Err() != nil)
		})
	}
	if !c.isUnconditional {
		// Nothing else can be judged without the archive.
		if c.checkLog(&v, c.log); len(v.violations["archive"]) > 0 {
			return v
		}
		c.checkPrizes(&v, all)
	}
	for _, e := range all {
		e.final, _ = reader.Player(e.player).State(ctx) // having none is a violation
		natstest.Eventually(c.t, "the log", func() bool { return c.read(e) == nil })
		require.NotEmpty(c.t, e.log)
		v.check(e)
	}
	v.checkClaims(all)
	if others != nil {
		c.checkCrowd(&v, others)
		c.checkLog(&v, others.log)
		c.checkLog(&v, c.log)
		v.totals["messages trimmed"] = c.countTrimmed(c.log) + c.countTrimmed(others.log)
	}
	return v
}

func (c *cluster) read(e *evidence) error {
	last, err := c.log.Last(c.t.Context(), e.player)
	e.log = nil
	if last == nil {
		return err
	}
	for entry, err := range c.log.Read(c.t.Context(), e.player, 0, last.Seq) {
		if err != nil {
			return err
		}
		e.log = append(e.log, entry)
	}
	return nil
}
