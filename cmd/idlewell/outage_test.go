package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// follower runs a command that follows a game, on a broker that the test takes away.
type follower struct {
	*testing.T
	cluster *natstest.Cluster
	// remote tries to reconnect every millisecond, and attempts counts how often that has failed.
	remote   remote
	attempts atomic.Int64
	ended    chan error
	stop     context.CancelFunc
}

func newFollower(t *testing.T) *follower {
	f := &follower{T: t, cluster: natstest.Start(t, 1, natstest.FixedPort(t)), ended: make(chan error, 1)}
	js := f.cluster.JetStream(t)
	_, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{})
	require.NoError(t, err)
	js.Conn().Close()
	f.remote = remote{NATS: f.cluster.URL(), options: []nats.Option{
		nats.CustomReconnectDelay(func(int) time.Duration {
			f.attempts.Add(1)
			return time.Millisecond
		}),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}}
	return f
}

func (f *follower) start(run func(context.Context) error) {
	ctx, stop := context.WithCancel(f.Context())
	f.stop = stop
	go func() { f.ended <- run(ctx) }()
}

// await waits for a condition, while the command must go on.
func (f *follower) await(what string, condition func() bool) {
	natstest.Eventually(f, what, func() bool {
		select {
		case err := <-f.ended:
			f.Fatal("the command has ended:", err)
		default:
		}
		return condition()
	})
}

// outage has the broker be gone, and then refuse everyone, each for more attempts than a client makes by default.
func (f *follower) outage() {
	outlastDefault := func() {
		before := f.attempts.Load()
		f.await("attempts to reconnect", func() bool { return f.attempts.Load() > before+nats.DefaultMaxReconnect+1 })
	}
	f.cluster.Stop()
	outlastDefault()
	f.cluster.Restart(f, func(options *server.Options) { options.Authorization = "nobody has it" })
	outlastDefault()
	f.cluster.Restart(f)
}

func (f *follower) store(player string) {
	log, err := eventlog.Open(f.Context(), f.cluster.JetStream(f), "g")
	require.NoError(f, err)
	record := &eventlog.Record{Player: player, Events: []event.Event{{Type: event.Resumed, Version: 1}}}
	_, err = log.Append(f.Context(), record, 0)
	require.NoError(f, err)
}

func TestADurableFollowerRidesOutAnOutage(t *testing.T) {
	f, output := newFollower(t), filepath.Join(t.TempDir(), "events.jsonl")
	written := func() string {
		text, _ := os.ReadFile(output) // it may not be there yet
		return string(text)
	}
	f.store("ada")
	f.start(replayCommand{remote: f.remote, Follow: true, Durable: "d", Output: output}.Run)
	f.await("the first event", func() bool { return strings.Contains(written(), `"ada"`) })
	f.outage()
	f.store("bo")
	f.await("the second event", func() bool { return strings.Contains(written(), `"bo"`) })
	f.stop()
	require.NoError(t, natstest.Receive(t, f.ended))
	assert.Equal(t, 2, strings.Count(written(), "\n"))

	output += ".rest"
	require.NoError(t, replayCommand{remote: f.remote, Durable: "d", Output: output}.Run(t.Context()))
	assert.Empty(t, written())
}

func TestWatchRidesOutAnOutage(t *testing.T) {
	f := newFollower(t)
	isWatching := func() bool {
		return f.cluster.Servers[0].GlobalAccount().SubscriptionInterest("idlewell.g.live.ada")
	}
	f.start(watchCommand{remote: f.remote, Player: "ada"}.Run)
	f.await("the subscription", isWatching)
	f.outage()
	f.await("the subscription", isWatching)
	f.stop()
	assert.NoError(t, natstest.Receive(t, f.ended))
}
