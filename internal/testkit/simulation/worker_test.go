package simulation

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/loader"
	"github.com/idlewell/idlewell/internal/timers/engine"
	"github.com/idlewell/idlewell/internal/timers/tracker"
	"github.com/idlewell/idlewell/internal/worker/loop"
	"github.com/idlewell/idlewell/projector"
)

const requestTimeout = 5 * time.Second

// worker runs the real loop and the real loader.
type worker struct {
	*world
	isUp bool
	skew time.Duration
	// cache and busy are by player, and are lost in a crash.
	cache     map[string]*loop.Cached
	busy      map[string]bool
	processes []*process
}

func (w *worker) start() {
	w.isUp, w.cache, w.busy = true, map[string]*loop.Cached{}, map[string]bool{}
}

func (w *worker) crash() {
	for _, p := range w.processes {
		p.kill()
	}
	w.isUp, w.processes = false, nil
}

type decider func(given catchup.Rules, p *projector.Player, now int64) catchup.Outcome

// serve takes a turn for a player, and tells of its outcome and of the version that the player then has.
func (w *worker) serve(player string, decide decider, done func(outcome catchup.Outcome, version int64)) {
	if !w.isUp {
		return
	}
	deadline := w.now.Add(requestTimeout)
	w.processes = append(w.processes, w.spawn(func() {
		for w.busy[player] {
			w.sleep(20 * time.Millisecond)
		}
		w.busy[player] = true
		if w.cache[player] == nil || w.chance(5) {
			w.cache[player] = new(loop.Cached)
		}
		cached := w.cache[player]
		outcome, err := loop.Run(host{w, player, decide}, cached, deadline)
		w.busy[player] = false
		if err != nil {
			return // the client hears nothing, or "unavailable", and tries again
		}
		if cached.Unsaved > 0 && w.chance(30) {
			w.saveSnapshot(cached)
		}
		done(outcome, cached.Player.Version)
	}))
}

func (w *worker) saveSnapshot(cached *loop.Cached) {
	data, err := cached.Player.MarshalSnapshot()
	w.check(err == nil, "a snapshot: %v", err)
	w.snapshots.saved[cached.Player.ID] = append(w.snapshots.saved[cached.Player.ID], data)
	cached.Unsaved = 0
}

func (w *worker) wake(player string) {
	w.serve(player, func(given catchup.Rules, p *projector.Player, now int64) (outcome catchup.Outcome) {
		if p.Version > 0 {
			outcome.Record, outcome.Next = catchup.Expire(given, p, now)
		}
		return outcome
	}, func(catchup.Outcome, int64) {})
}

type host struct {
	*worker
	player string
	decide decider
}

func (h host) Now() time.Time            { return h.now }
func (h host) Pause(limit time.Duration) { h.sleep(h.upTo(limit)) }

func (h host) Load(known *projector.Player) (*projector.Player, int, error) {
	l := loader.Loader{Log: h.log, Snapshots: h.snapshots, Fold: catchup.Fold}
	return l.Load(context.Background(), h.timeline, h.player, known)
}

func (h host) Append(record *eventlog.Record, after uint64) (uint64, error) {
	return h.log.Append(context.Background(), record, after)
}

func (h host) Confirm(seq uint64) error { return h.log.Confirm(context.Background(), h.player, seq) }
func (h host) HasOneLeader() bool       { return !h.now.Before(h.log.trustedFrom) }

func (host) Check(*projector.Player) error { return nil }
func (host) CheckIsNew() error             { return nil }

func (h host) ReportDamage(cause error) error {
	h.check(false, "the log was taken for damaged: %v", cause)
	return cause
}

// Claim may fail before or after it has taken effect, and the worker may crash while it waits.
func (h host) Claim(transaction string) (bool, error) {
	h.sleep(h.upTo(20 * time.Millisecond))
	if h.log.strikes("lost claim") {
		return false, context.DeadlineExceeded
	}
	h.claims[transaction] = cmp.Or(h.claims[transaction], h.player)
	h.sleep(h.upTo(300 * time.Millisecond))
	if h.log.strikes("lost answer to a claim") {
		return false, context.DeadlineExceeded
	}
	return h.claims[transaction] == h.player, nil
}

func (host) ListBan(*event.Event) error { return nil }

func (h host) Decide(p *projector.Player, claimed []string, _ time.Time) (catchup.Outcome, error) {
	given := catchup.Rules{Timeline: h.timeline, Claimed: claimed}
	if h.chance(10) {
		given.MostWork = 3 // so that a catch-up comes in parts
	}
	return h.decide(given, p, h.now.Add(h.skew).UnixMilli()), nil
}

func (h host) NoteConflict()             { h.log.struck["conflict"]++ }
func (host) NoteStored(*catchup.Outcome) {}
func (host) IsLasting(err error) bool    { return errors.Is(err, eventlog.ErrDamaged) }

// timerService runs the real tracker and the real engine. It follows the log with a lag.
type timerService struct {
	*world
	skew     time.Duration
	cycle    *engine.Cycle
	tracker  *tracker.Tracker
	followed int
}

const tick = 100 * time.Millisecond

// start rebuilds it from each player's last record.
func (s *timerService) start(owns func(player string) bool) {
	s.cycle = engine.NewCycle(engine.Limits{BackgroundWorkers: 1}, slog.Default())
	s.tracker = tracker.New(tracker.Config{
		Tick: tick, Owns: owns,
		Now: func() time.Time { return s.now.Add(s.skew) },
		Wake: func(player string, _ bool, _ time.Duration) {
			s.deliver(func() { s.route(player).wake(player) })
		},
		Publish: func(player string, t wire.Tick) {
			s.check(t.At <= s.now.Add(s.skew).UnixMilli(), "a tick of %s came early", player)
			s.trace(player, t)
		},
	}, s.cycle)
	for entry, err := range s.log.Replay(context.Background(), eventlog.ReplayOptions{Latest: true}) {
		s.check(err == nil, "the timers' rebuild failed: %v", err)
		s.tracker.Follow(&entry.Record)
	}
	s.followed = len(s.log.all)
}

func (s *timerService) run() {
	for ; s.followed < len(s.log.all) && !s.log.strikes("lagging feed"); s.followed++ {
		s.tracker.Follow(&s.log.all[s.followed].entry().Record)
	}
	s.tracker.Engine.Advance(s.now.Add(s.skew).UnixNano())
	s.cycle.RunQueued()
	s.after(tick, s.run)
}
