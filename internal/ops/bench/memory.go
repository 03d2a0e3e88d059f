package bench

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

// memory weighs a worker whose players have all just acted, one that has packed them, and one whose
// players have all gone dormant, each against a worker that has seen none.
func (r run) memory(ctx context.Context, s scene) error {
	play := func() error {
		_, _, err := s.closedLoop(ctx, s.product, 0)
		return err
	}
	wait := func() error {
		if err := play(); err != nil {
			return err
		}
		s.ahead.Add(int64(time.Minute))
		return s.awaitWorker(ctx, "pack its players", func(m *fleet.Member) bool { return m.Packs >= int64(s.players) })
	}
	leave := func() error {
		if err := play(); err != nil {
			return err
		}
		s.ahead.Add(int64(time.Hour))
		defer time.Sleep(time.Second) // for the last snapshots to be written
		return s.awaitWorker(ctx, "drop dormant players", func(m *fleet.Member) bool { return m.Players == 0 })
	}
	if err := s.stopWorkers(ctx); err != nil {
		return err
	}
	var actingKiB, cachedKiB, dormantBytes []float64
	for range r.Rounds {
		var weights [4]float64
		for i, use := range []func() error{func() error { return nil }, play, wait, leave} {
			var err error
			weights[i], err = s.weigh(ctx, use)
			if err != nil {
				return err
			}
		}
		actingKiB = append(actingKiB, (weights[1]-weights[0])/float64(s.players)/1024)
		cachedKiB = append(cachedKiB, (weights[2]-weights[0])/float64(s.players)/1024)
		dormantBytes = append(dormantBytes, (weights[3]-weights[0])/float64(s.players))
	}
	cached := measure.Percentile(cachedKiB, 50)
	r.row("memory for a cached player", figure(cached)+" KiB", "", "", spread(cachedKiB),
		verdict("at most 4 KiB", cached <= 4))
	r.row("the same, in the 20 s after a request", figure(measure.Percentile(actingKiB, 50))+" KiB", "", "",
		spread(actingKiB), "")
	r.row("memory left for a dormant player", figure(measure.Percentile(dormantBytes, 50))+" bytes", "", "",
		spread(dormantBytes), "")
	return s.startWorker(ctx, worker.Config{})
}

// weigh returns the bytes that are freed by letting go of a new worker after its use, as the broker shares the heap.
func (r *rig) weigh(ctx context.Context, use func() error) (float64, error) {
	if err := r.startWorker(ctx, worker.Config{Roles: worker.RoleWorker}); err != nil {
		return 0, err
	}
	w, err := r.workers[0], use()
	over, cancel := context.WithCancel(ctx)
	cancel()
	err = errors.Join(err, r.stopWorkers(over)) // it then keeps its cache
	with := measure.LiveHeap()
	runtime.KeepAlive(w)
	return with - measure.LiveHeap(), err
}

func (r *rig) awaitWorker(ctx context.Context, what string, isDone func(*fleet.Member) bool) error {
	return await(ctx, "the worker to "+what, func() (bool, error) {
		view, err := fleet.Survey(ctx, r.js.Conn(), r.game.ID, r.log.Layout().Partitions)
		return err == nil && len(view.Members) == 1 && isDone(view.Members[0]), err
	})
}
