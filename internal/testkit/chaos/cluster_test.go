package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// cluster is three brokers, three workers and a timer service. Two of those four also have the boards.
// With an example game beside the model's, the other two archive both.
type cluster struct {
	t                *testing.T
	brokers, workers []*process
	log              *eventlog.Log
	// isUnconditional says that the appends' conditions are dropped on the way to the brokers.
	isUnconditional bool
	example         string
}

func startCluster(t *testing.T, unconditional bool, example string) *cluster {
	c := &cluster{t: t, isUnconditional: unconditional, example: example}
	port := func() int { return natstest.FreePorts(t, 1)[0] }
	for i := range 3 {
		c.brokers = append(c.brokers, c.add(spec{
			Name: fmt.Sprint("nats", i), Store: t.TempDir(), Port: port(), RoutePort: port(), DeadPort: port(),
		}))
	}
	for i, roles := range []worker.Role{
		worker.RoleWorker | worker.RoleBoards, worker.RoleWorker, worker.RoleWorker,
		worker.RoleTimers | worker.RoleBoards,
	} {
		c.workers = append(c.workers, c.add(spec{
			Name: []string{"worker0", "worker1", "worker2", "timers"}[i], Roles: roles, HTTP: loopback(port()),
			Example: example,
		}))
	}
	if example != "" {
		c.workers[1].Archive = t.TempDir()
		c.workers[2].Archive = c.workers[1].Archive
	}
	for _, to := range c.brokers {
		for _, from := range c.brokers {
			if from != to {
				l := newLink(t, port(), loopback(to.RoutePort), false)
				from.Peers = append(from.Peers, l.address)
				from.links = append(from.links, l)
				to.links = append(to.links, l)
			}
		}
		for _, from := range c.workers {
			l := newLink(t, port(), loopback(to.Port), unconditional)
			from.Peers, from.links = append(from.Peers, l.address), append(from.links, l)
		}
	}
	for _, p := range slices.Concat(c.brokers, c.workers) {
		p.start()
		t.Cleanup(func() { p.end(syscall.SIGKILL) })
		if p.HTTP != "" {
			c.awaitReady(p)
		}
	}
	js, err := jetstream.New(c.connect())
	require.NoError(t, err)
	c.log, err = eventlog.Open(t.Context(), js, chaosGame().ID)
	require.NoError(t, err)
	return c
}

// add makes a process whose log is kept if the test is run with -artifacts.
func (c *cluster) add(s spec) *process {
	log, err := os.Create(filepath.Join(c.t.ArtifactDir(), s.Name+".log"))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { log.Close() })
	return &process{spec: s, log: log}
}

func (c *cluster) awaitReady(p *process) {
	natstest.Eventually(c.t, p.Name, func() bool {
		p.revive()
		response, err := http.Get("http://" + p.HTTP + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func (c *cluster) connect(options ...nats.Option) *nats.Conn {
	var urls []string
	for _, b := range c.brokers {
		urls = append(urls, loopback(b.Port))
	}
	options = append(options,
		nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.PingInterval(time.Second))
	nc, err := nats.Connect(strings.Join(urls, ","), options...)
	require.NoError(c.t, err)
	c.t.Cleanup(nc.Close)
	return nc
}

// leader returns the broker that leads a stream, or else the fallback.
func (c *cluster) leader(stream int, fallback *process) *process {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if status, err := c.log.Status(ctx, stream); err == nil {
		if i := slices.IndexFunc(c.brokers, func(p *process) bool { return p.Name == status.Cluster.Leader }); i >= 0 {
			return c.brokers[i]
		}
	}
	return fallback
}

// A fault harms a process for a time, and then mends it.
var faults = map[string]func(*process, time.Duration){
	"kill":    func(p *process, d time.Duration) { p.end(syscall.SIGKILL); time.Sleep(d) },
	"restart": func(p *process, _ time.Duration) { p.end(syscall.SIGTERM) },
	"freeze": func(p *process, d time.Duration) {
		p.signal(syscall.SIGSTOP)
		time.Sleep(d)
		p.signal(syscall.SIGCONT)
	},
	"skew": func(p *process, d time.Duration) {
		p.signal(syscall.SIGUSR1)
		time.Sleep(d)
		p.signal(syscall.SIGUSR1)
	},
	"cut":   func(p *process, d time.Duration) { isolate(p, d, true) },
	"delay": func(p *process, d time.Duration) { isolate(p, d, false) },
}

func isolate(p *process, d time.Duration, drop bool) {
	for _, l := range p.links {
		l.cut()
	}
	time.Sleep(d)
	for _, l := range p.links {
		l.mend(drop)
	}
}

// harm inflicts one fault after another on the brokers, or on the workers, and counts them by kind.
func (c *cluster) harm(random *rand.Rand, brokers bool, until time.Time) map[string]int {
	counts := map[string]int{}
	time.Sleep(time.Second)
	for time.Now().Before(until) {
		kinds := []string{"kill", "restart", "freeze", "cut", "delay", "skew"}
		victim := c.workers[random.IntN(4)]
		label := "worker"
		if brokers {
			kinds, victim, label = kinds[:5], c.brokers[random.IntN(3)], "broker"
			if stream := random.IntN(3); stream < 2 {
				victim, label = c.leader(stream, victim), "leader"
			}
		}
		kind, length := kinds[random.IntN(len(kinds))], time.Duration(1000+random.IntN(7000))*time.Millisecond
		c.t.Logf("%s: %s %s (%s) for %s", time.Now().Format("15:04:05.000"), kind, victim.Name, label, length)
		faults[kind](victim, length)
		victim.revive()
		counts[label+" "+kind]++
		time.Sleep(time.Duration(500+random.IntN(2000)) * time.Millisecond)
	}
	return counts
}
