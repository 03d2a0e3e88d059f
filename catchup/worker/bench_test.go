package worker_test

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/fleet"
	"github.com/idlewell/idlewell/internal/measure"
	"github.com/idlewell/idlewell/internal/natstest"
)

func startLemonade(b *testing.B, c *natstest.Cluster, roles worker.Role) process {
	g, err := game.Load("../../examples/lemonade.yaml")
	require.NoError(b, err)
	p := process{nc: c.Connect(b)}
	p.Worker, err = worker.Start(b.Context(), p.nc, worker.Config{Game: g, Roles: roles, Layout: eventlog.Layout{Replicas: len(c.Servers)}})
	require.NoError(b, err)
	return p
}

// BenchmarkTakeover measures the time from a worker's death until another owns its partitions.
func BenchmarkTakeover(b *testing.B) {
	c := natstest.Start(b, 1)
	defer startLemonade(b, c, bothRoles).kill()
	watcher, err := fleet.Join(c.Connect(b), "lemonade", 64, nil)
	require.NoError(b, err)
	for b.Loop() {
		doomed := startLemonade(b, c, bothRoles)
		natstest.Eventually(b, "two workers", func() bool { return len(watcher.View().Members) == 2 })
		doomed.kill()
		natstest.Eventually(b, "one worker", func() bool { return len(watcher.View().Members) == 1 })
	}
}

// BenchmarkCapacity gives the figures that a deployment is sized from. 256
// clients buy for 5,000 players who own all ten businesses, with the whole
// state in each reply. Brokers, which sync always, share this process with the
// worker and the clients. Run it with -benchtime 1x.
func BenchmarkCapacity(b *testing.B) {
	const players, actions = 5000, 40_000
	for _, replicas := range []int{1, 3} {
		b.Run(fmt.Sprint("R", replicas), func(b *testing.B) {
			c := natstest.Start(b, replicas, func(o *server.Options) { o.SyncAlways = true })
			running, js := startLemonade(b, c, worker.RoleWorker), c.JetStream(b)
			send := func(n int, door, body string) {
				var next atomic.Int64
				var clients sync.WaitGroup
				for range 256 {
					clients.Go(func() {
						for i := next.Add(1); i <= int64(n); i = next.Add(1) {
							reply, err := js.Conn().Request(fmt.Sprint("idlewell.lemonade.", door, ".player-", i%players), []byte(body), natstest.Patience)
							if !assert.NoError(b, err) || !assert.NotContains(b, string(reply.Data[:60]), "error") {
								return
							}
						}
					})
				}
				clients.Wait()
			}
			items := `"cash":"1e15"`
			for _, id := range []string{"lemonade", "newspaper", "car_wash", "pizza", "donut", "shrimp", "hockey", "movie", "bank", "oil"} {
				items += fmt.Sprintf(`,"%s":60,"%[1]s_manager":1`, id)
			}
			send(players, "admin", `{"id":"1","action":"grant","items":{`+items+`}}`)
			log, err := eventlog.Open(b.Context(), js, "lemonade")
			require.NoError(b, err)
			stored := func() float64 {
				status, err := log.Status(b.Context(), 0)
				require.NoError(b, err)
				return float64(status.State.Bytes)
			}
			for b.Loop() {
				before, began := stored(), time.Now()
				send(actions, "act", `{"action":"buy","item":"pizza"}`)
				b.ReportMetric(actions/time.Since(began).Seconds(), "actions/s")
				b.ReportMetric((stored()-before)/actions, "B/action")
			}
			running.kill()
			with := measure.LiveHeap()
			runtime.KeepAlive(running)
			running = process{} //nolint:wastedassign // b.Loop keeps its variables alive
			b.ReportMetric((with-measure.LiveHeap())/players/1024, "KiB/player")
		})
	}
}
