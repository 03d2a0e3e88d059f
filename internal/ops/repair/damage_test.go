package repair_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

var (
	ways      = flag.Uint64("ways", 24, "in how many ways each kind of broker is damaged")
	firstSeed = flag.Uint64("first", 0, "the seed of the first way")
)

// together is how many ways are tried at once. Most of a try is spent waiting.
const together = 12

// trial is one way of damage, which its seed decides.
type trial struct {
	*site
	seed   uint64
	random *rand.Rand
	// stream is the one to harm, and earlier is a copy of its folder from the middle of the game.
	stream, earlier string
	// recent is a backup of everything, and older lacks the last actions.
	recent, older string
}

func newTrial(s *site, seed uint64) *trial {
	tr := &trial{site: s, seed: seed, random: rand.New(rand.NewPCG(seed, 13)), stream: s.logStream()}
	if tr.random.IntN(4) == 0 {
		id := s.game.ID
		others := []string{storage.RulesStream(id), storage.Snapshots.Stream(id), storage.Health.Stream(id)}
		tr.stream = others[tr.random.IntN(len(others))]
	}
	return tr
}

func streamFolder(store, stream string) string {
	return filepath.Join(store, "jetstream", "$G", "streams", stream)
}

// playAll plays a game with an erasure and a change of rules, whose log fills three files.
// Each harm is tried in turn on a game with no archive, and on one with.
func (tr *trial) playAll(store string) {
	tr.grant("gone", 5)
	tr.pause("gone")
	tr.play(tr.random, 8, 30)
	tr.erase("gone")
	tr.earlier = tr.copyOf(streamFolder(store, tr.stream))
	midway := time.Now()
	tr.publish()
	tr.play(tr.random, 10, 35)
	if tr.seed/uint64(len(harms))%2 == 1 {
		tr.archive(midway)
	}
	tr.older, _ = tr.backup()
	tr.play(tr.random, 12, 5)
	tr.recent, _ = tr.backup()
}

func (tr *trial) harm(store string) {
	harm := harms[tr.seed%uint64(len(harms))]
	tr.Logf("stream %s: %s", tr.stream, harm.name)
	harm.do(victim{T: tr.T, random: tr.random, folder: streamFolder(store, tr.stream), earlier: tr.earlier})
}

// judge checks that nothing is lost, or that the loss is reported. It returns how many players are withheld.
func (tr *trial) judge() (withheld int) {
	for _, player := range slices.Sorted(maps.Keys(tr.acknowledged)) {
		reply := tr.read(player)
		if isWithheld(reply) {
			withheld++
			continue
		}
		require.Nil(tr, reply.Error, player)
		require.Equal(tr, tr.acknowledged[player], standingOf(reply.State), "%s is served from a wrong state", player)
	}
	if withheld > 0 {
		tr.retry("the loss to show", func(ctx context.Context) error {
			if tr.gauge("idlewell_lost_messages") == 0 {
				return errors.New("the metric is 0")
			}
			if tr.replicas == 1 && !errors.Is(tr.worker.Ready(), eventlog.ErrDamaged) {
				return errors.New("the worker is ready")
			}
			if len(status.OfLog(ctx, tr.live().Log).Losses) == 0 {
				return errors.New("status has no loss")
			}
			return nil
		})
	}
	if withheld > 0 || !tr.hasEveryRecord() {
		differences, err := tr.verify(tr.Context())
		require.True(tr, err != nil || len(differences) > 0, "verify finds nothing")
	}
	return withheld
}

// mend repairs the game from a backup. With the older one, a player may lack only what the repair has listed.
func (tr *trial) mend() {
	backup, options := tr.recent, repair.Options{}
	if tr.random.IntN(3) == 0 {
		backup, options = tr.older, repair.Options{Accept: true}
	}
	plan, repaired := tr.repairFrom(backup, options)
	if tr.worker == nil {
		require.NoError(tr, tr.serve())
	}
	for player, told := range tr.acknowledged {
		isListed := len(plan.Unknown) > 0 || slices.ContainsFunc(repaired, func(p *repair.Player) bool {
			return p.ID == player && len(p.Lost)+p.Unreadable > 0
		})
		if !isListed {
			require.Equal(tr, told, tr.served(player), player)
			tr.requirePaidOnce(player)
		}
	}
	assert.Equal(tr, wire.ErrUnknownPlayer, tr.read("gone").Error.Code, "the erased player")
	tr.grant("new", 1)
	tr.requireSound()
}

// repairFrom does as an operator is told to if an election, or a worker's later finding, cuts a repair short.
func (tr *trial) repairFrom(backup string, options repair.Options) (plan *repair.Plan, repaired []*repair.Player) {
	sources := repair.Sources{Backups: []string{backup}}
	tr.retry("the repair", func(context.Context) (err error) {
		plan = tr.plan(sources)
		require.True(tr, options.Accept || plan.IsComplete(), "the backup has everything")
		if plan.IsEmpty() {
			return nil
		}
		options.Keep = filepath.Join(tr.TempDir(), "repair.jsonl.gz")
		repaired, err = plan.Apply(tr.Context(), options)
		if _, statErr := os.Stat(options.Keep); statErr == nil {
			sources.Backups = append(sources.Backups, options.Keep)
		}
		require.True(tr, err == nil || tr.replicas > 1 || errors.Is(err, repair.ErrOutdated), "%v", err)
		return err
	})
	return plan, repaired
}

// outcomes counts how the trials went, so that a run shows that it had losses to find.
type outcomes struct {
	sync.Mutex
	counts map[string]int
}

func (o *outcomes) add(outcome string) {
	o.Lock()
	defer o.Unlock()
	o.counts[outcome]++
}

func (tr *trial) recover(o *outcomes) {
	if tr.worker == nil {
		if err := tr.serve(); err != nil {
			require.ErrorIs(tr, err, eventlog.ErrDamaged)
			o.add("the worker refused to start")
			tr.mend()
			return
		}
	}
	if tr.judge() > 0 {
		o.add("some players were withheld")
	} else {
		o.add("all players were served")
	}
	tr.mend()
}

// inRounds calls round with the seeds of each set of trials that run at once.
func inRounds(t *testing.T, count uint64, round func(seeds []uint64, o *outcomes)) {
	if testing.Short() {
		count = min(count, 3)
	}
	var seeds []uint64
	for seed := range count {
		seeds = append(seeds, *firstSeed+seed)
	}
	o := &outcomes{counts: map[string]int{}}
	for some := range slices.Chunk(seeds, together) {
		round(some, o)
	}
	t.Log(o.counts)
}

func atOnce(t *testing.T, seeds []uint64, try func(t *testing.T, seed uint64)) {
	var tries sync.WaitGroup
	for _, seed := range seeds {
		tries.Go(func() { t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { try(t, seed) }) })
	}
	tries.Wait()
}

func TestDamageToTheEmbeddedServer(t *testing.T) {
	inRounds(t, *ways, func(seeds []uint64, o *outcomes) {
		atOnce(t, seeds, func(t *testing.T, seed uint64) {
			tr := newTrial(newEmbedded(t), seed)
			tr.playAll(tr.data)
			if tr.random.IntN(3) == 0 {
				tr.stop()
			} else {
				tr.crash()
			}
			tr.harm(tr.data)
			tr.startBroker(tr.data)
			tr.recover(o)
		})
	})
}

func TestDamageToASingleServer(t *testing.T) { damageFirstNode(t, 1, *ways) }

func TestDamageToOneNodeOfThree(t *testing.T) { damageFirstNode(t, 3, *ways) }

// damageFirstNode gives each trial a game. A round shares a cluster, and one restart of its first node.
func damageFirstNode(t *testing.T, size int, count uint64) {
	inRounds(t, count, func(seeds []uint64, o *outcomes) {
		t.Run(fmt.Sprint("from=", seeds[0]), func(t *testing.T) {
			cluster := natstest.Start(t, size, natstest.FixedPort(t))
			outage := newOutage(t, cluster, seeds)
			atOnce(t, seeds, func(t *testing.T, seed uint64) {
				played, harmed := sync.OnceFunc(outage.played.Done), sync.OnceFunc(outage.harmed.Done)
				defer played()
				defer harmed()
				s := newSite(t, fmt.Sprint("g", seed))
				s.replicas = size
				s.connect(cluster.ConnectTo(t, size-1))
				s.create()
				require.NoError(t, s.serve())
				tr := newTrial(s, seed)
				tr.playAll(outage.store)
				if tr.random.IntN(2) == 0 {
					tr.stopWorker()
				}
				played()
				<-outage.down
				tr.harm(outage.store)
				harmed()
				<-outage.up
				tr.promote(cluster.Servers[0].Name())
				tr.recover(o)
			})
		})
	})
}

// outage stops a cluster's first node once all trials have played, and starts it once all have harmed it.
type outage struct {
	store          string
	played, harmed sync.WaitGroup
	down, up       chan struct{}
}

func newOutage(t *testing.T, cluster *natstest.Cluster, seeds []uint64) *outage {
	o := &outage{store: cluster.Store(0), down: make(chan struct{}), up: make(chan struct{})}
	o.played.Add(len(seeds))
	o.harmed.Add(len(seeds))
	go func() {
		o.played.Wait()
		// Two rounds in three leave the files as a kill would have.
		isKilled := seeds[0]/together%3 != 2
		image := filepath.Join(t.TempDir(), "image")
		assert.NoError(t, natstest.Await("a copy", func() bool {
			return errors.Join(os.RemoveAll(image), os.CopyFS(image, os.DirFS(o.store))) == nil
		}))
		cluster.StopNode(0)
		if isKilled {
			assert.NoError(t, errors.Join(os.RemoveAll(o.store), os.Rename(image, o.store)))
		}
		close(o.down)
		o.harmed.Wait()
		cluster.StartNode(t, 0)
		close(o.up)
	}()
	return o
}

// promote has the damaged node lead the stream, as it may after any election, unless the others refuse.
func (tr *trial) promote(node string) {
	for attempt := 0; tr.replicas > 1 && attempt < 5; attempt++ {
		info, err := jsapi.Info(tr.Context(), tr.js, tr.stream, jsapi.Details{})
		if err == nil && jsapi.Leader(info) == node || errors.Is(err, jetstream.ErrStreamNotFound) {
			return
		}
		_ = jsapi.MoveLeader(tr.Context(), tr.js, tr.stream, node) // the next look shows
		time.Sleep(time.Second)
	}
}
