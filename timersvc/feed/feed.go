// Package feed runs a game's boosts and timers on the timer service.
//
// Each record in the log says when its player is next due and which continuous
// timers run, so a feed needs no storage and rebuilds itself from each player's
// last record, one partition at a time. It decides nothing: it asks a worker to
// look, and keeps asking until a newer record arrives.
//
// Several feeds may run. Each holds every timer and speaks only for the players
// that it owns, so taking over from another needs no rebuild.
package feed

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/timers/engine"
	"github.com/idlewell/idlewell/internal/timers/tracker"
)

// Config says where a feed reads and whom it tells. Every field is required.
// The functions must not block.
type Config struct {
	Log *eventlog.Log
	// Tick is the time base tick.
	Tick time.Duration
	Now  func() time.Time
	// Owns reports whether this feed speaks for a player now.
	Owns func(player string) bool
	// Wake asks for a player's expirations to be logged. On the first ask for a
	// due time, first is set and late is the time since then.
	Wake func(player string, first bool, late time.Duration)
	// Publish is given each tick of a continuous timer.
	Publish func(player string, tick wire.Tick)
	Logger  *slog.Logger
}

// Feed follows the log and keeps its timers.
type Feed struct {
	config   Config
	cycle    *engine.Cycle
	tracker  *tracker.Tracker
	caughtUp atomic.Bool

	mu       sync.Mutex
	followed []uint64
}

// New returns a feed that does nothing until Run.
func New(config Config) *Feed {
	f := &Feed{config: config, followed: make([]uint64, config.Log.Layout().Streams)}
	f.cycle = engine.NewCycle(engine.Limits{Workers: 1, BackgroundWorkers: 1}, config.Logger)
	f.tracker = tracker.New(tracker.Config{
		Tick: config.Tick, Now: config.Now, Owns: config.Owns, Wake: config.Wake, Publish: config.Publish,
	}, f.cycle)
	return f
}

// Run follows the log until the context ends, through any fault of the broker.
func (f *Feed) Run(ctx context.Context) {
	f.tracker.Engine.Run()
	defer f.cycle.Close()
	defer f.tracker.Engine.Close()
	for ctx.Err() == nil {
		options := eventlog.ReplayOptions{Latest: true, Shallow: true, Borrow: true, Follow: true}
		options.CaughtUp = func() { f.caughtUp.Store(true) }
		for entry, err := range f.config.Log.Replay(ctx, options) {
			switch {
			case err == nil:
				f.follow(entry)
			case errors.Is(err, eventlog.ErrUnreadable):
				f.config.Logger.Error("the timer service cannot read a record", "error", err)
			case ctx.Err() == nil:
				f.config.Logger.Warn("the timer service lost the log and starts again", "error", err)
			}
		}
		f.caughtUp.Store(false)
		if ctx.Err() == nil {
			f.forgetPositions()
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// forgetPositions is for a rebuild, as the log may have become shorter.
func (f *Feed) forgetPositions() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.followed)
}

// CaughtUp reports whether the feed has read every player's last record.
func (f *Feed) CaughtUp() bool { return f.caughtUp.Load() }

// Pending returns the number of players who have a due time.
func (f *Feed) Pending() int { return f.tracker.Pending() }

// Followed returns the last sequence read from each stream.
func (f *Feed) Followed() []uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.followed)
}

func (f *Feed) follow(entry *eventlog.Entry) {
	f.tracker.Follow(&entry.Record)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.followed[entry.Stream] = max(f.followed[entry.Stream], entry.Seq) // a rebuild goes partition by partition
}
