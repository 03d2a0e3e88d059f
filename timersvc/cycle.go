package timersvc

import (
	"cmp"
	"log/slog"

	"github.com/idlewell/idlewell/internal/timers/engine"
)

var (
	// ErrBusy means that too many actions wait, for the key or in all.
	ErrBusy = engine.ErrBusy
	// ErrClosed means that the cycle, or the service, has been closed.
	ErrClosed = engine.ErrClosed
)

// CycleConfig bounds a cycle. Each field has a default.
type CycleConfig struct {
	// Workers is how many keys are served at once. The default, 1, runs
	// everything in one order on one goroutine.
	Workers int
	// TimerWorkers is how many of them may be busy with keys that no action
	// waits for. The default is a quarter, and at least 1.
	TimerWorkers int
	// Queue bounds the waiting actions (default 8,192), and QueuePerKey those of one key (default 256).
	Queue, QueuePerKey int
	// Logger hears of panics, which harm no other job. The default is slog.Default().
	Logger *slog.Logger
}

// Cycle is the game cycle. It runs the actions and timer callbacks of one key,
// such as a player, one at a time and in order, so none sees half of another's
// update. Keys with an action waiting go before keys with only timers, but at
// most 16 in a row.
type Cycle struct{ inner *engine.Cycle }

// NewCycle returns a running cycle.
func NewCycle(config CycleConfig) *Cycle {
	workers := max(config.Workers, 1)
	return &Cycle{engine.NewCycle(engine.Limits{
		Workers: workers, BackgroundWorkers: max(cmp.Or(config.TimerWorkers, workers/4), 1),
		Queue: cmp.Or(config.Queue, 8192), QueuePerKey: cmp.Or(config.QueuePerKey, 256),
	}, cmp.Or(config.Logger, slog.Default()))}
}

// Do queues an action and returns at once, with ErrBusy or ErrClosed if it will not run.
func (c *Cycle) Do(key string, action func()) error { return c.inner.Do(key, false, action) }

// Background queues work at the priority of a timer's callback. It does not
// count toward the limits, so the caller must bound how much of it waits.
func (c *Cycle) Background(key string, work func()) error { return c.inner.Do(key, true, work) }

// Close refuses further work and waits for what is queued. It must not be called from the cycle.
func (c *Cycle) Close() { c.inner.Close() }
