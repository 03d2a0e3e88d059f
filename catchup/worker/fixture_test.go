package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testGame = `
game: NAME
tick: 20ms
currencies: {gems: {start: 10}}
contents:
  main:
    currencies: {cash: {}, mana: {}}
    generators:
      well: {start: 1, cycle: 1s, pays: {cash: 1}, cost: {gems: 10}}
    boosts:
      rain: {cost: {}, duration: 1h, effects: [{payout: 2}]}
      flash: {cost: {}, duration: 300ms, effects: [{payout: 2}]}
    timers:
      build: {cost: {}, duration: 10s, reward: {gems: 1}}
      quick: {cost: {}, duration: 200ms, reward: {gems: 1}}
      spell: {cost: {}, duration: 400ms, continuous: true, reward: {mana: 1}}
      pulse: {cost: {}, duration: 100ms, repeat: true}
`

// world is one game on a cluster, with a clock that a test may take over.
type world struct {
	*testing.T
	cluster *natstest.Cluster
	nc      *nats.Conn
	js      jetstream.JetStream
	game    *game.Game
	*client.Client
	// clock is the workers' time in Unix milliseconds, or 0 for real time.
	clock atomic.Int64
}

// scenarios runs each on a game of its own, on one replica and on three.
func scenarios(t *testing.T, tests ...func(*world)) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		for _, test := range tests {
			name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
			name = name[strings.LastIndex(name, ".")+1:]
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, c, name))
			})
		}
	})
}

func newWorld(t *testing.T, c *natstest.Cluster, name string) *world {
	w := &world{T: t, cluster: c, js: c.JetStream(t)}
	w.nc, w.game = w.js.Conn(), w.parse(strings.Replace(testGame, "NAME", name, 1))
	w.Client = client.New(w.nc, name)
	return w
}

func (w *world) parse(source string) *game.Game {
	g, err := game.Parse("game.yaml", []byte(source))
	require.NoError(w, err)
	return g
}

// edited returns the game with one piece of its text replaced.
func (w *world) edited(old, replacement string) *game.Game {
	require.Contains(w, string(w.game.Source), old)
	return w.parse(strings.Replace(string(w.game.Source), old, replacement, 1))
}

// freeze stops the workers' clock, and returns its time.
func (w *world) freeze() int64 {
	w.clock.Store(time.Now().UnixMilli())
	return w.clock.Load()
}

func (w *world) pass(d time.Duration) { w.clock.Add(d.Milliseconds()) }

func (w *world) config(roles worker.Role) worker.Config {
	return worker.Config{
		Game: w.game, Roles: roles, Layout: eventlog.Layout{Replicas: len(w.cluster.Servers)},
		AllowSkip: true, RateLimit: -1, MaxClockSkew: 200 * 365 * 24 * time.Hour, Logger: slog.New(slog.DiscardHandler),
		Now: func() time.Time {
			if ms := w.clock.Load(); ms != 0 {
				return time.UnixMilli(ms)
			}
			return time.Now()
		},
	}
}

// process is a worker and its own connection.
type process struct {
	*worker.Worker
	nc *nats.Conn
}

func (w *world) start(roles worker.Role, adjust ...func(*worker.Config)) process {
	config := w.config(roles)
	for _, f := range adjust {
		f(&config)
	}
	p := process{nc: w.cluster.Connect(w)}
	var err error
	p.Worker, err = worker.Start(w.Context(), p.nc, config)
	require.NoError(w, err)
	w.Cleanup(p.kill)
	return p
}

// kill ends a worker with no word to anyone.
func (p process) kill() {
	p.nc.Close()
	_ = p.Stop(context.Background())
}

func (w *world) stop(p process) { require.NoError(w, p.Stop(w.Context())) }

func (w *world) ok(reply *wire.Reply, err error) *wire.Reply {
	w.Helper()
	require.NoError(w, err)
	return reply
}

func (w *world) state(player string) *wire.State {
	w.Helper()
	state, err := w.Player(player).State(w.Context())
	require.NoError(w, err)
	return state
}

func (w *world) cash() string {
	return w.state("p").Instances["main"].Balances["cash"].String()
}

func (w *world) gems(player string) string { return w.state(player).Balances["gems"].String() }

func (w *world) subject(tail string) string { return fmt.Sprintf("idlewell.%s.%s", w.game.ID, tail) }

// raw sends a body once, as it is.
func (w *world) raw(tail, body string) (reply wire.Reply) {
	w.Helper()
	msg, err := w.nc.Request(w.subject(tail), []byte(body), natstest.Patience)
	require.NoError(w, err)
	require.NoError(w, json.Unmarshal(msg.Data, &reply))
	return reply
}

func (w *world) log() *eventlog.Log {
	log, err := eventlog.Open(w.Context(), w.js, w.game.ID)
	require.NoError(w, err)
	return log
}

// logged returns a player's stored events of a type, or all of them for "". It waits out an election.
func (w *world) logged(player string, only event.Type) (events []event.Event) {
	var err error
	_ = natstest.Await("the log", func() bool {
		events, err = w.readEvents(player)
		return err == nil
	})
	require.NoError(w, err)
	return slices.DeleteFunc(events, func(e event.Event) bool { return only != "" && e.Type != only })
}

func (w *world) readEvents(player string) (events []event.Event, err error) {
	log, err := eventlog.Open(w.Context(), w.js, w.game.ID)
	if err != nil {
		return nil, err
	}
	last, err := log.Last(w.Context(), player)
	if last == nil {
		return nil, err
	}
	for entry, err := range log.Read(w.Context(), player, 0, last.Seq) {
		if err != nil {
			return nil, err
		}
		events = append(events, entry.Events...)
	}
	return events, nil
}

func (w *world) awaitLogged(player string, only event.Type) (events []event.Event) {
	natstest.Eventually(w, string(only), func() bool {
		events = w.logged(player, only)
		return len(events) > 0
	})
	return events
}

func (w *world) watch() <-chan client.Live {
	live, err := w.Player("p").Watch(w.Context())
	require.NoError(w, err)
	return live
}

func (w *world) awaitFleet(what string, condition func(*fleet.View) bool) (view *fleet.View) {
	natstest.Eventually(w, what, func() bool {
		var err error
		view, err = fleet.Survey(w.Context(), w.nc, w.game.ID, 64)
		require.NoError(w, err)
		return condition(view)
	})
	return view
}

func gems(n int64) amount.Map { return amount.Map{"gems": amount.New(n)} }

func code(reply wire.Reply) wire.Code {
	if reply.Error == nil {
		return ""
	}
	return reply.Error.Code
}
