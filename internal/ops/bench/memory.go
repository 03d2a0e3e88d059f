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

// memory weighs a worker with every player cached, and one whose players have
// all gone dormant, each against a worker that has seen none.
func (r run) memory(ctx context.Context, s scene) error {
	play := func() error {
		_, _, err := s.closedLoop(ctx, s.product, 0)
		return err
	}
	leave := func() error {
		if err := play(); err != nil {
			return err
		}
		s.ahead.Add(int64(time.Hour))
		defer time.Sleep(time.Second) // for the last snapshots to be written
		return s.awaitEmptyCache(ctx)
	}
	if err := s.stopWorkers(ctx); err != nil {
		return err
	}
	var cachedKiB, dormantBytes []float64
	for range r.Rounds {
		var weights [3]float64
		for i, use := range []func() error{func() error { return nil }, play, leave} {
			var err error
			weights[i], err = s.weigh(ctx, use)
			if err != nil {
				return err
			}
		}
		cachedKiB = append(cachedKiB, (weights[1]-weights[0])/float64(s.players)/1024)
		dormantBytes = append(dormantBytes, (weights[2]-weights[0])/float64(s.players))
	}
	cached := measure.Percentile(cachedKiB, 50)
	r.row("memory for a cached player", figure(cached)+" KiB", "", "", spread(cachedKiB),
		verdict("at most 4 KiB", cached <= 4))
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

func (r *rig) awaitEmptyCache(ctx context.Context) error {
	return await(ctx, "the worker to drop dormant players", func() (bool, error) {
		view, err := fleet.Survey(ctx, r.js.Conn(), r.game.ID, r.log.Layout().Partitions)
		return err == nil && len(view.Members) == 1 && view.Members[0].Players == 0, err
	})
}
