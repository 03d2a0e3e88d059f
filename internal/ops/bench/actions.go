package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

// scene is a rig whose players are mid-game and cached, and known to the relay.
type scene struct {
	*rig
	*load
	product, relay traffic
}

func (r run) withScene(ctx context.Context, nodes int, syncAlways bool, players int, use func(scene) error) error {
	return r.withRig(ctx, r.Game, nodes, syncAlways, func(rig *rig) error {
		l, err := rig.newLoad(players)
		if err != nil {
			return err
		}
		subjects := protocol.Subjects(r.Game.ID)
		s := scene{rig, l, inTurn(r.actions, subjects.Act(""), players), inTurn(r.actions, rig.barePrefix(), players)}
		for _, grant := range r.grants {
			toAll := inTurn([]wire.Request{grant}, subjects.Admin(""), players)
			if _, _, err := l.closedLoop(ctx, toAll, 0); err != nil {
				return err
			}
		}
		if _, _, err := l.closedLoop(ctx, s.relay, 0); err != nil {
			return err
		}
		return use(s)
	})
}

func (r run) rateOfActions(ctx context.Context, s scene, setup string, atLeast float64) (float64, error) {
	return r.compare(line{name: fmt.Sprintf("actions, %s, %d players", setup, s.players), unit: "/s", atLeast: atLeast},
		s.rate(ctx, s.product, r.Round), s.rate(ctx, s.relay, r.Round))
}

// syncAlways has no target for the bare relay on a studio's cluster, whose settings it does not know.
func (r run) syncAlways(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		setup, atLeast := "sync always, one node", 2.0
		if r.Cluster != nil {
			setup, atLeast = "your cluster", 0
		}
		full, err := r.rateOfActions(ctx, s, setup, atLeast)
		if err == nil {
			err = r.againstSharing(ctx, s)
		}
		if err != nil || players != r.Players[0] {
			return err
		}
		// A round has as many actions as one at full load, so that each holds its share of the collector's work.
		_, err = r.compare(line{name: "p99 latency at a tenth of that load, open loop", unit: " ms", atMost: 2},
			s.p99(ctx, s.product, full/10, 10*r.Round), s.p99(ctx, s.relay, full/10, 10*r.Round))
		return err
	})
}

func (r run) againstSharing(ctx context.Context, s scene) error {
	prefix, err := s.startSharingRelay(ctx)
	if err != nil {
		return err
	}
	sharing := inTurn(r.actions, prefix, s.players)
	if _, _, err := s.closedLoop(ctx, sharing, 0); err != nil {
		return err
	}
	_, err = r.compare(line{name: "the same, against a relay that shares its syncs", unit: "/s", atLeast: 0.9},
		s.rate(ctx, s.product, r.Round), s.rate(ctx, sharing, r.Round))
	return err
}

// batches counts actions, and not requests.
func (r run) batches(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		batches := s.rate(ctx, inBatches(r.actions, s.product.prefix), r.Round)
		actions := func() (float64, error) {
			rate, err := batches()
			return rate * batchSize, err
		}
		_, err := r.compare(line{
			name: fmt.Sprintf("actions in batches of %d, against single requests", batchSize), unit: "/s",
			atLeast: 4,
		}, actions, s.rate(ctx, s.product, r.Round))
		return err
	})
}

func (r run) threeNodes(ctx context.Context, players int) error {
	return r.withScene(ctx, 3, true, players, func(s scene) error {
		_, err := r.rateOfActions(ctx, s, "sync always, three nodes", 0.75)
		return err
	})
}

func (r run) lazySync(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, false, players, func(s scene) error {
		if _, err := r.rateOfActions(ctx, s, "lazy sync, one node", 0.7); err != nil {
			return err
		}
		if players == r.Players[0] {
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
		atLeast: 0.6,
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

// expirations has a boost of every player end at one instant, for a worker that has none of them cached.
func (r run) expirations(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, false, players, func(s scene) error {
		boost := wire.Request{Action: wire.Grant, Items: amount.Map{"rush": amount.New(1)}}
		boosts := inTurn([]wire.Request{boost}, protocol.Subjects(r.Game.ID).Admin(""), players)
		name := fmt.Sprintf("%d expirations reach the log, against warm actions", players)
		_, err := r.compare(line{name: name, unit: "/s", atLeast: 1}, func() (float64, error) {
			_, _, err := s.closedLoop(ctx, boosts, 0)
			if err := errors.Join(err, s.stopWorkers(ctx), s.startWorker(ctx, worker.Config{})); err != nil {
				return 0, err
			}
			return s.expireAll(ctx)
		}, s.rate(ctx, s.product, r.Round))
		return err
	})
}

// expireAll moves the clock on, and returns how many records a second the log then gets.
func (s scene) expireAll(ctx context.Context) (float64, error) {
	err := await(ctx, "the timer service", func() (bool, error) {
		view, err := fleet.Survey(ctx, s.js.Conn(), s.game.ID, s.log.Layout().Partitions)
		return err == nil && len(view.Members) == 1 && !view.Members[0].Rebuilding, err
	})
	before, statusErr := s.log.Status(ctx, 0)
	if err := errors.Join(err, statusErr); err != nil {
		return 0, err
	}
	s.ahead.Add(int64(8 * time.Hour))
	began := time.Now()
	err = await(ctx, "the expirations", func() (bool, error) {
		status, err := s.log.Status(ctx, 0)
		return err == nil && status.State.Msgs >= before.State.Msgs+uint64(s.players), err
	})
	return float64(s.players) / time.Since(began).Seconds(), err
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
