package worker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

func startLemonade(b *testing.B, c *natstest.Cluster) process {
	g, err := game.Load("../../examples/lemonade.yaml")
	require.NoError(b, err)
	p := process{nc: c.Connect(b)}
	p.Worker, err = worker.Start(b.Context(), p.nc, worker.Config{Game: g})
	require.NoError(b, err)
	return p
}

// BenchmarkTakeover measures the time from a worker's death until another owns its partitions.
func BenchmarkTakeover(b *testing.B) {
	c := natstest.Start(b, 1)
	defer startLemonade(b, c).kill()
	watcher, err := fleet.Join(c.Connect(b), "lemonade", 64, nil)
	require.NoError(b, err)
	for b.Loop() {
		doomed := startLemonade(b, c)
		natstest.Eventually(b, "two workers", func() bool { return len(watcher.View().Members) == 2 })
		doomed.kill()
		natstest.Eventually(b, "one worker", func() bool { return len(watcher.View().Members) == 1 })
	}
}
