// Package worker serves a game over NATS: it answers requests, writes the log,
// and runs the timer service. `idlewell serve` is a thin shell around it, and a
// studio embeds it to attach its own code to timers, and to add actions.
//
// Every request takes the same path, on the player's turn of the game cycle:
// load, decide, append on condition that nobody else has, and else start again.
// Any number of workers may serve one game.
package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// Worker is a running worker, timer service, or both.
type Worker struct {
	node       atomic.Pointer[node]
	cancel     context.CancelFunc
	supervisor sync.WaitGroup
}

// Start creates the game on the broker if it is new, and serves it until Stop.
// The context bounds only the start, which waits out an election. The
// connection stays the caller's, and should reconnect without limit.
func Start(ctx context.Context, nc *nats.Conn, config Config) (*Worker, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	first, err := startNode(ctx, nc, config, newMetrics())
	if err != nil {
		return nil, err
	}
	w := new(Worker)
	w.node.Store(first)
	if config.Metrics != nil {
		if err := w.registerMetrics(); err != nil {
			_ = first.stop(ctx) // the first error is the one to tell
			return nil, err
		}
	}
	ctx, w.cancel = context.WithCancel(context.WithoutCancel(ctx))
	w.supervisor.Go(func() { w.supervise(ctx) })
	return w, nil
}

// supervise starts afresh after each restore or repair, as all that the worker
// holds in memory is then of another history.
func (w *Worker) supervise(ctx context.Context) {
	for {
		old := w.node.Load()
		select {
		case <-ctx.Done():
			return
		case <-old.broker.replaced:
		}
		old.config.Logger.Warn("the game is being restored or repaired; serving again when that is done")
		_ = old.stop(ctx) // a reply that was lost is asked for again
		for ctx.Err() == nil {
			next, err := startNode(ctx, old.nc, old.config, old.metrics)
			if err == nil {
				w.node.Store(next)
				break
			}
			old.config.Logger.Warn("cannot serve the restored game yet", "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
}

// Ready returns nil if the worker can do its jobs now, and otherwise the reason.
func (w *Worker) Ready() error { return w.node.Load().ready() }

// Stop hands the worker's partitions over, answers the requests that it has
// taken, and saves snapshots for as long as the context allows.
func (w *Worker) Stop(ctx context.Context) error {
	w.cancel()
	w.supervisor.Wait()
	return w.node.Load().stop(ctx)
}
