// Package tracker keeps a timer for what each player's last record says is due. It is the feed without the broker.
package tracker

import (
	"slices"
	"sync"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/timers/engine"
)

// retries are the pauses between asks for one expiration. The last one repeats.
var retries = []time.Duration{200 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second}

// Config has the fields of feed.Config that are not about the log.
type Config struct {
	Tick    time.Duration
	Now     func() time.Time
	Owns    func(player string) bool
	Wake    func(player string, first bool, late time.Duration)
	Publish func(player string, tick wire.Tick)
}

// Tracker holds the timers of all players.
type Tracker struct {
	// Engine stands still until it is run or advanced.
	Engine *engine.Engine[string]

	config Config
	// asks holds the spec of the first ask, and then of each retry.
	asks []*engine.Spec[string]

	mu      sync.Mutex
	due     map[string]*engine.Timer[string]
	tickers map[string][]*ticker
}

// New returns a tracker whose callbacks run on a cycle.
func New(config Config, cycle *engine.Cycle) *Tracker {
	k := &Tracker{config: config, due: map[string]*engine.Timer[string]{}, tickers: map[string][]*ticker{}}
	k.Engine = engine.New(config.Tick, k.now, cycle, func(player string) string { return player })
	for attempt, pause := range slices.Concat([]time.Duration{0}, retries) {
		ask := func(_ engine.Tick, player string) { k.ask(player, attempt) }
		k.asks = append(k.asks, &engine.Spec[string]{Name: "~due", Duration: pause, Callback: ask})
	}
	return k
}

func (k *Tracker) now() int64 { return k.config.Now().UnixNano() }

// Pending returns the number of players who have a due time.
func (k *Tracker) Pending() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.due)
}

// Follow replaces what is known of a player with what a record says.
func (k *Tracker) Follow(record *eventlog.Record) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.followTicking(record)
	t := k.due[record.Player]
	if record.Due == 0 {
		if t != nil {
			k.Engine.Stop(t)
			delete(k.due, record.Player)
		}
		return
	}
	if t == nil {
		t = &engine.Timer[string]{Key: record.Player}
		k.due[record.Player] = t
	}
	k.Engine.Start(t, k.asks[0], nanoseconds(record.Due), 0)
}

func (k *Tracker) ask(player string, attempt int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t := k.due[player]
	if t == nil {
		return
	}
	due, superseded := k.Engine.Position(t)
	if superseded {
		return
	}
	now := k.now()
	k.Engine.Start(t, k.asks[min(attempt+1, len(k.asks)-1)], now, 0)
	if k.config.Owns(player) {
		k.config.Wake(player, attempt == 0, time.Duration(now-due))
	}
}

func nanoseconds(ms int64) int64 { return ms * int64(time.Millisecond) }
