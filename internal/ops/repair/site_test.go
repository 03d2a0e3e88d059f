package repair_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const source = `
game: NAME
currencies: {gems: {start: 10}}
contents:
  main:
    currencies: {cash: {}}
    generators:
      well: {start: 1, cycle: 1s, pays: {cash: 1}, cost: {gems: 10}}
`

// site is one game on a broker, and all that its players were told.
type site struct {
	*testing.T
	game     *game.Game
	replicas int
	nc       *nats.Conn
	js       jetstream.JetStream
	// data and broker are those of an embedded server.
	data   string
	broker *broker.Broker
	// archiveFolder is "" until the game is archived.
	archiveFolder string

	worker  *worker.Worker
	metrics *prometheus.Registry
	// acknowledged is the last state that each player was given, and receipts holds the grants of each.
	acknowledged map[string]standing
	receipts     map[string][]wire.Request
}

// standing is the part of a state that does not move with time.
type standing struct {
	version     int64
	gems, wells string
}

func standingOf(state *wire.State) standing {
	wells := state.Instances["main"].Generators["well"].Count
	return standing{state.Version, state.Balances["gems"].String(), wells.String()}
}

func newSite(t *testing.T, name string) *site {
	g, err := game.Parse("game.yaml", []byte(strings.Replace(source, "NAME", name, 1)))
	require.NoError(t, err)
	s := &site{T: t, game: g, replicas: 1, acknowledged: map[string]standing{}, receipts: map[string][]wire.Request{}}
	return s
}

// newEmbedded returns a site that is served as `idlewell serve` does it.
func newEmbedded(t *testing.T) *site {
	s := newSite(t, "g")
	s.startBroker(t.TempDir())
	s.create()
	require.NoError(t, s.serve())
	return s
}

func (s *site) logger() *slog.Logger { return slog.New(slog.NewTextHandler(s.Output(), nil)) }

func (s *site) connect(nc *nats.Conn) {
	js, err := jetstream.New(nc)
	require.NoError(s, err)
	s.nc, s.js = nc, js
}

func (s *site) startBroker(data string) {
	b, err := broker.Start(broker.Options{Data: data, Listen: "127.0.0.1:0", LazySync: true, Logger: s.logger()})
	require.NoError(s, err)
	nc, err := b.Connect()
	require.NoError(s, err)
	s.data, s.broker = data, b
	s.connect(nc)
	s.Cleanup(s.stop)
}

// create makes the game, with files so small that a short history fills several.
func (s *site) create() {
	var log *eventlog.Log
	s.retry("the game", func(ctx context.Context) (err error) {
		log, err = eventlog.Create(ctx, s.js, s.game.ID, eventlog.Layout{Replicas: s.replicas})
		return err
	})
	config := s.info(log.StreamName(0)).Config
	require.NoError(s, s.js.DeleteStream(s.Context(), config.Name))
	config.MaxBytes = 100_000 // the broker takes the size of a file from the first limit
	s.retry("a small stream", func(ctx context.Context) error {
		_, err := s.js.CreateStream(ctx, config)
		return err
	})
	config.MaxBytes = -1
	s.retry("no limit", func(ctx context.Context) error {
		_, err := s.js.UpdateStream(ctx, config)
		return err
	})
}

// retry repeats what may meet an election.
func (s *site) retry(what string, attempt func(context.Context) error) {
	s.Helper()
	var err error
	gaveUp := natstest.Await(what, func() bool {
		ctx, cancel := context.WithTimeout(s.Context(), 20*time.Second)
		defer cancel()
		err = attempt(ctx)
		return err == nil
	})
	require.NoError(s, gaveUp, "the last error: %v", err)
}

func (s *site) info(stream string) (info *jetstream.StreamInfo) {
	s.Helper()
	s.retry(stream, func(ctx context.Context) (err error) {
		info, err = jsapi.Info(ctx, s.js, stream, jsapi.Details{})
		return err
	})
	return info
}

func (s *site) serve() (err error) {
	ctx, cancel := context.WithTimeout(s.Context(), natstest.Patience)
	defer cancel()
	s.metrics = prometheus.NewRegistry()
	s.worker, err = worker.Start(ctx, s.nc, worker.Config{
		Game: s.game, Roles: worker.RoleWorker, WitnessDir: s.data, RateLimit: -1, Logger: s.logger(),
		Metrics: s.metrics,
	})
	s.Cleanup(s.stopWorker)
	return err
}

func (s *site) stopWorker() {
	if s.worker != nil {
		_ = s.worker.Stop(context.Background()) // its broker may be gone
		s.worker = nil
	}
}

func (s *site) stop() {
	s.stopWorker()
	if s.broker != nil {
		s.nc.Close()
		require.NoError(s, s.broker.Stop())
		s.broker = nil
	}
}

// crash stops an embedded server, and leaves its folder as a kill would have.
func (s *site) crash() {
	image := s.copyOf(s.data)
	s.stop()
	s.data = image
}

// copyOf copies a folder whose files may come and go meanwhile.
func (s *site) copyOf(folder string) (image string) {
	s.retry("a copy", func(context.Context) error {
		image = s.TempDir()
		return os.CopyFS(image, os.DirFS(folder))
	})
	return image
}

func (s *site) live() liveops.Game {
	var log *eventlog.Log
	s.retry("the log", func(ctx context.Context) (err error) {
		log, err = repair.Open(ctx, s.js, s.game.ID)
		return err
	})
	return liveops.Game{JS: s.js, Log: log}
}

func (s *site) logStream() string { return storage.LogStream(s.game.ID, 0) }

func (s *site) note(player string, reply *wire.Reply, err error) {
	s.Helper()
	require.NoError(s, err)
	s.acknowledged[player] = standingOf(reply.State)
}

func (s *site) grant(player string, gems int64) {
	s.Helper()
	request := wire.Request{
		Action: wire.Grant, Items: amount.Map{"gems": amount.New(gems)},
		Receipt: fmt.Sprint("order-", len(s.receipts[player])), Reason: strings.Repeat("thanks ", 18),
	}
	reply, err := client.New(s.nc, s.game.ID).Backend(player).Do(s.Context(), request)
	s.note(player, reply, err)
	s.receipts[player] = append(s.receipts[player], request)
}

func (s *site) buy(player string) {
	s.Helper()
	reply, err := client.New(s.nc, s.game.ID).Player(player).Buy(s.Context(), "well", 1)
	s.note(player, reply, err)
}

// pause also has a snapshot saved.
func (s *site) pause(player string) {
	s.Helper()
	reply, err := client.New(s.nc, s.game.ID).Player(player).Pause(s.Context())
	s.note(player, reply, err)
}

// play has some players act twice in each round.
func (s *site) play(random *rand.Rand, players, rounds int) {
	for range rounds {
		player := fmt.Sprint("p", random.IntN(players))
		s.grant(player, 10+random.Int64N(500))
		if random.IntN(6) == 0 {
			s.pause(player)
		} else {
			s.buy(player)
		}
	}
}

func (s *site) erase(player string) {
	require.NoError(s, s.live().Erase(s.Context(), player))
	delete(s.acknowledged, player)
	delete(s.receipts, player)
}

// publish makes a second revision of the rules.
func (s *site) publish() {
	richer, err := game.Parse("game.yaml", []byte(strings.Replace(string(s.game.Source), "cash: 1", "cash: 2", 1)))
	require.NoError(s, err)
	log := s.live().Log
	timeline, err := catchup.OpenTimeline(s.Context(), log, nil)
	require.NoError(s, err)
	_, err = catchup.Publish(s.Context(), log, timeline, game.Revision{Game: richer, At: time.Now().UnixMilli()})
	require.NoError(s, err)
}

func (s *site) backup() (path string, summary *backup.Summary) {
	path = filepath.Join(s.TempDir(), "backup.jsonl.gz")
	file, err := os.Create(path)
	require.NoError(s, err)
	defer file.Close()
	summary, err = backup.Write(s.Context(), s.live().Log, file, nil)
	require.NoError(s, err)
	return path, summary
}

// read asks for a player's state until it comes, or is refused for a reason that lasts.
func (s *site) read(player string) (reply wire.Reply) {
	s.Helper()
	s.retry("an answer for "+player, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 6*time.Second)
		defer cancel()
		subject := fmt.Sprintf("idlewell.%s.act.%s", s.game.ID, player)
		msg, err := s.nc.RequestWithContext(ctx, subject, []byte(`{"action":"state"}`))
		if err != nil {
			return err
		}
		reply = wire.Reply{}
		require.NoError(s, json.Unmarshal(msg.Data, &reply))
		if reply.Error != nil && reply.Error.Code == wire.ErrUnavailable && !isWithheld(reply) {
			return reply.Error
		}
		return nil
	})
	return reply
}

func isWithheld(reply wire.Reply) bool {
	return reply.Error != nil && strings.Contains(reply.Error.Message, eventlog.ErrDamaged.Error())
}

// served returns a player's standing once they are served.
func (s *site) served(player string) (got standing) {
	s.Helper()
	s.retry(player+" to be served", func(context.Context) error {
		reply := s.read(player)
		if reply.Error != nil {
			return reply.Error
		}
		got = standingOf(reply.State)
		return nil
	})
	return got
}

// hasEveryRecord reports whether a replay gives each event that was acknowledged.
func (s *site) hasEveryRecord() bool {
	events := map[string]int64{}
	for entry, err := range s.live().Log.Replay(s.Context(), eventlog.ReplayOptions{}) {
		if err != nil {
			return false
		}
		events[entry.Player] += int64(len(entry.Events))
	}
	for player, told := range s.acknowledged {
		if events[player] != told.version {
			return false
		}
	}
	return true
}

// verify returns what `idlewell verify` would complain of.
func (s *site) verify(ctx context.Context) ([]string, error) {
	log, err := eventlog.Open(ctx, s.js, s.game.ID)
	if err != nil {
		return nil, err
	}
	past, err := history.Open(ctx, log)
	if err != nil {
		return nil, err
	}
	verdict, err := past.Verify(ctx)
	if err != nil {
		return nil, err
	}
	return verdict.Differences, nil
}

func (s *site) requireSound() {
	s.Helper()
	// A follower may still be taking in the repair.
	s.retry("verify to pass", func(ctx context.Context) error {
		differences, err := s.verify(ctx)
		if len(differences) > 0 {
			return errors.New(strings.Join(differences, "; "))
		}
		return err
	})
	s.retry("the worker to be ready", func(context.Context) error { return s.worker.Ready() })
}

// requirePaidOnce sends a player's receipts again.
func (s *site) requirePaidOnce(player string) {
	for _, request := range s.receipts[player] {
		reply, err := client.New(s.nc, s.game.ID).Backend(player).Do(s.Context(), request)
		require.NoError(s, err)
		require.True(s, reply.Duplicate, "receipt %s of %s pays again", request.Receipt, player)
	}
}

func (s *site) plan(sources repair.Sources) (plan *repair.Plan) {
	s.Helper()
	if s.worker == nil {
		sources.Stopped = s.data
	}
	s.retry("a plan", func(ctx context.Context) (err error) {
		plan, err = repair.Prepare(ctx, s.live(), sources, nil)
		return err
	})
	plan.Print(s.Output())
	return plan
}

func (s *site) apply(plan *repair.Plan, options repair.Options) []*repair.Player {
	s.Helper()
	options.Keep = filepath.Join(s.TempDir(), "repair.jsonl.gz")
	repaired, err := plan.Apply(s.Context(), options)
	require.NoError(s, err)
	return repaired
}

// gauge adds up a metric over its labels.
func (s *site) gauge(name string) (sum float64) {
	families, err := s.metrics.Gather()
	require.NoError(s, err)
	for _, family := range families {
		if family.GetName() == name {
			for _, metric := range family.GetMetric() {
				sum += metric.GetGauge().GetValue()
			}
		}
	}
	return sum
}
