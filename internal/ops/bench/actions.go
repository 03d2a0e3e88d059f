package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/internal/protocol"
)

// scene is a rig whose players are mid-game and cached, and known to the relay.
type scene struct {
	*rig
	*load
	product, relay traffic
}

func (r run) withScene(ctx context.Context, nodes int, syncAlways bool, players int, use func(scene) error) error {
	return withRig(ctx, r.Game, nodes, syncAlways, func(rig *rig) error {
		l, err := rig.newLoad(players)
		if err != nil {
			return err
		}
		subjects := protocol.Subjects(r.Game.ID)
		s := scene{rig, l, purchases(r.Game, subjects.Act(""), players), purchases(r.Game, "relay.act.", players)}
		grant, _ := json.Marshal(midGame(r.Game)) // plain data
		grants := traffic{prefix: subjects.Admin(""), body: func(int64) []byte { return grant }}
		for _, t := range []traffic{grants, s.relay} {
			if _, _, err := l.closedLoop(ctx, t, 0); err != nil {
				return err
			}
		}
		return use(s)
	})
}

func (r run) actions(ctx context.Context, s scene, setup string, atLeast float64) (float64, error) {
	return r.compare(line{name: fmt.Sprintf("actions, %s, %d players", setup, s.players), unit: "/s", atLeast: atLeast},
		s.rate(ctx, s.product, r.Round), s.rate(ctx, s.relay, r.Round))
}

func (r run) syncAlways(ctx context.Context, players int, allLines bool) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		full, err := r.actions(ctx, s, "sync always, one node", 2)
		if err != nil || !allLines {
			return err
		}
		// A round has as many actions as one at full load, so that each holds its share of the collector's work.
		_, err = r.compare(line{name: "p99 latency at a tenth of that load, open loop", unit: " ms", atMost: 2},
			s.p99(ctx, s.product, full/10, 10*r.Round), s.p99(ctx, s.relay, full/10, 10*r.Round))
		return err
	})
}

// batches counts actions, and not requests.
func (r run) batches(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		batches := s.rate(ctx, batchedPurchases(r.Game, s.product.prefix), r.Round)
		actions := func() (float64, error) {
			rate, err := batches()
			return rate * batchSize, err
		}
		_, err := r.compare(line{
			name: fmt.Sprintf("actions in batches of %d, against single requests, sync always", batchSize), unit: "/s",
			atLeast: 4,
		}, actions, s.rate(ctx, s.product, r.Round))
		return err
	})
}

func (r run) threeNodes(ctx context.Context, players int) error {
	return r.withScene(ctx, 3, true, players, func(s scene) error {
		_, err := r.actions(ctx, s, "sync always, three nodes", 0.75)
		return err
	})
}

func (r run) lazySync(ctx context.Context, players int, allLines bool) error {
	return r.withScene(ctx, 1, false, players, func(s scene) error {
		if _, err := r.actions(ctx, s, "lazy sync, one node", 0.6); err != nil {
			return err
		}
		if allLines {
			if err := errors.Join(r.replay(ctx, s), r.memory(ctx, s)); err != nil {
				return err
			}
		}
		return r.massReturn(ctx, s)
	})
}

// massReturn has all players pause, and return eight hours later to a worker that knows none of them.
func (r run) massReturn(ctx context.Context, s scene) error {
	all := func(body string) sample {
		return s.rate(ctx, traffic{prefix: s.product.prefix, body: func(int64) []byte { return []byte(body) }}, 0)
	}
	_, err := r.compare(line{
		name: fmt.Sprintf("%d players return to a restarted worker, against warm actions", s.players), unit: "/s",
		atLeast: 0.3,
	},
		func() (float64, error) {
			_, err := all(`{"action":"pause"}`)()
			err = errors.Join(err, s.stopWorkers(ctx))
			s.ahead.Add(int64(8 * time.Hour))
			if err := errors.Join(err, s.startWorker(ctx, worker.Config{})); err != nil {
				return 0, err
			}
			return all(`{"action":"resume"}`)()
		}, s.rate(ctx, s.product, r.Round))
	return err
}

// moreWorkers counts the CPU of the whole process: workers, broker and clients.
func (r run) moreWorkers(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		var actions float64
		cpu := func(t traffic, total *float64) sample {
			return func() (float64, error) {
				before := cpuTime()
				_, count, err := s.closedLoop(ctx, t, r.Round)
				*total += count
				return float64((cpuTime() - before).Microseconds()) / count, err
			}
		}
		before, err := s.log.Status(ctx, 0)
		for _, workers := range []int{1, 2, 4} {
			for err == nil && len(s.workers) < workers {
				err = s.startWorker(ctx, worker.Config{Roles: worker.RoleWorker})
			}
			if err != nil {
				return err
			}
			_, warming, warmErr := s.closedLoop(ctx, s.product, 0)
			actions += warming
			_, err = r.compare(line{
				name: fmt.Sprintf("CPU for an action, sync always, workers: %d", workers), unit: " µs",
			}, cpu(s.product, &actions), cpu(s.relay, new(float64)))
			err = errors.Join(warmErr, err)
		}
		after, statusErr := s.log.Status(ctx, 0)
		if err := errors.Join(err, statusErr); err != nil {
			return err
		}
		r.row("stored for an action", figure(float64(after.State.Bytes-before.State.Bytes)/actions)+" bytes", "", "",
			"", "")
		return nil
	})
}
