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
)

// retries are the pauses between asks for one expiration. The last one repeats.
var retries = []time.Duration{200 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second}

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
	config Config
	cycle  *engine.Cycle
	engine *engine.Engine[string]
	// asks holds the spec of the first ask, and then of each retry.
	asks     []*engine.Spec[string]
	caughtUp atomic.Bool

	mu       sync.Mutex
	due      map[string]*engine.Timer[string]
	tickers  map[string][]*ticker
	followed []uint64
}

// New returns a feed that does nothing until Run.
func New(config Config) *Feed {
	f := &Feed{config: config, due: map[string]*engine.Timer[string]{}, tickers: map[string][]*ticker{}}
	f.followed = make([]uint64, config.Log.Layout().Streams)
	f.cycle = engine.NewCycle(engine.Limits{Workers: 1, BackgroundWorkers: 1}, config.Logger)
	f.engine = engine.New(config.Tick, f.now, f.cycle, func(player string) string { return player })
	for attempt, pause := range slices.Concat([]time.Duration{0}, retries) {
		f.asks = append(f.asks, &engine.Spec[string]{Name: "~due", Duration: pause, Callback: func(_ engine.Tick, player string) {
			f.ask(player, attempt)
		}})
	}
	return f
}

func (f *Feed) now() int64 { return f.config.Now().UnixNano() }

// Run follows the log until the context ends, through any fault of the broker.
func (f *Feed) Run(ctx context.Context) {
	f.engine.Run()
	defer f.cycle.Close()
	defer f.engine.Close()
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
func (f *Feed) Pending() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.due)
}

// Followed returns the last sequence read from each stream.
func (f *Feed) Followed() []uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.followed)
}

// follow replaces what is known of a player with what a record says.
func (f *Feed) follow(entry *eventlog.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	record := &entry.Record
	f.followed[entry.Stream] = max(f.followed[entry.Stream], entry.Seq) // a rebuild goes partition by partition
	f.followTicking(record)
	t := f.due[record.Player]
	if record.Due == 0 {
		if t != nil {
			f.engine.Stop(t)
			delete(f.due, record.Player)
		}
		return
	}
	if t == nil {
		t = &engine.Timer[string]{Key: record.Player}
		f.due[record.Player] = t
	}
	f.engine.Start(t, f.asks[0], nanoseconds(record.Due), 0)
}

func (f *Feed) ask(player string, attempt int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.due[player]
	if t == nil {
		return
	}
	due, superseded := f.engine.Position(t)
	if superseded {
		return
	}
	now := f.now()
	f.engine.Start(t, f.asks[min(attempt+1, len(f.asks)-1)], now, 0)
	if f.config.Owns(player) {
		f.config.Wake(player, attempt == 0, time.Duration(now-due))
	}
}

func nanoseconds(ms int64) int64 { return ms * int64(time.Millisecond) }
