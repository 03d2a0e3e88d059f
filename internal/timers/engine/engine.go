// Package engine is the one timer implementation, under both the public API of
// package timersvc and the feed that runs a game's boosts and timers.
package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Tick is what a callback is told.
type Tick struct {
	// Delta is the time since the previous call, or since the interval began.
	Delta time.Duration
	// Elapsed is the time since the interval began.
	Elapsed time.Duration
	// Last marks the call that ends the interval.
	Last bool
}

// Spec describes timers. Many may share one, and it must not change while they run.
type Spec[L any] struct {
	Name     string
	Duration time.Duration
	// Step is the time between calls, or 0 to call only at the end.
	Step     time.Duration
	Repeat   bool
	Callback func(Tick, L)
}

// Timer is a running or stopped timer, in 64 bytes. Its fields are guarded by its engine.
type Timer[L any] struct {
	Key  string
	spec *Spec[L]

	next, prev *Timer[L]
	start      int64 // of the interval, in nanoseconds on the engine's clock
	elapsed    time.Duration
	slot       uint16
	running    bool
	// queued says that an event for the timer waits on the cycle. There is never
	// a second, and the timer is then not in the wheel.
	queued bool
}

// NewTimer returns a stopped timer.
func NewTimer[L any](key string, spec *Spec[L]) Timer[L] { return Timer[L]{Key: key, spec: spec} }

// Name returns the name of a timer whose spec is never replaced.
func (t *Timer[L]) Name() string { return t.spec.Name }

func (t *Timer[L]) due() int64 {
	next := t.spec.Duration
	if t.spec.Step > 0 {
		next = min(next, t.elapsed+t.spec.Step)
	}
	return t.start + int64(next)
}

// event carries a timer that is due to the cycle, and then returns to the free list.
type event[L any] struct {
	job
	timer *Timer[L]
	free  *event[L]
}

// Engine runs timers. Its goroutine only posts events; callbacks run on the cycle.
type Engine[L any] struct {
	cycle  *Cycle
	now    func() int64
	locate func(key string) L
	stop   chan struct{}
	done   sync.WaitGroup

	mu      sync.Mutex
	wheel   wheel[L]
	reached int64 // the time of the latest tick
	batch   []*Timer[L]
	free    *event[L]
	closed  bool
}

// New returns an engine that stands still until Run or Advance. now gives
// nanoseconds that are not negative.
func New[L any](tick time.Duration, now func() int64, cycle *Cycle, locate func(key string) L) *Engine[L] {
	e := &Engine[L]{cycle: cycle, now: now, locate: locate, stop: make(chan struct{})}
	e.wheel.tick = int64(tick)
	e.wheel.current = now() / e.wheel.tick
	return e
}

// Run starts the timing goroutine.
func (e *Engine[L]) Run() {
	e.done.Go(func() {
		alarm := time.NewTimer(0)
		defer alarm.Stop()
		for {
			select {
			case <-e.stop:
				return
			case <-alarm.C:
			}
			e.Advance(e.now())
			// Aiming at the next multiple of the tick lets no lateness add up.
			alarm.Reset(time.Duration(e.wheel.tick - e.now()%e.wheel.tick))
		}
	})
}

// Close stops the engine. A callback that has begun may still be running.
func (e *Engine[L]) Close() {
	e.mu.Lock()
	wasClosed := e.closed
	e.closed = true
	e.mu.Unlock()
	if !wasClosed {
		close(e.stop)
	}
	e.done.Wait()
}

// Start runs a timer, in place of what it was doing, as if its interval had
// begun at start and been reported up to elapsed.
func (e *Engine[L]) Start(t *Timer[L], spec *Spec[L], start int64, elapsed time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.halt(t)
	t.spec, t.start, t.elapsed, t.running = spec, start, elapsed, true
	if !t.queued {
		e.wheel.add(t)
	}
}

// Restart runs a timer whose spec is never replaced, from the start of an interval.
func (e *Engine[L]) Restart(t *Timer[L], start int64) { e.Start(t, t.spec, start, 0) }

// Stop cancels a timer, even one whose event is already on the cycle.
func (e *Engine[L]) Stop(t *Timer[L]) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.halt(t)
}

// Position returns the start of a timer's interval or, once it has ended, its end.
func (e *Engine[L]) Position(t *Timer[L]) (start int64, running bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return t.start, t.running
}

func (e *Engine[L]) halt(t *Timer[L]) {
	if t.running && !t.queued {
		e.wheel.remove(t)
	}
	t.running = false
}

// Advance handles one tick: it posts all timers due by then as one batch, in
// order of due time, key and name.
func (e *Engine[L]) Advance(now int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	tick := now / e.wheel.tick
	e.reached = tick * e.wheel.tick
	e.batch = e.wheel.advance(tick, e.batch[:0])
	slices.SortFunc(e.batch, func(a, b *Timer[L]) int {
		if order := cmp.Compare(a.due(), b.due()); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.spec.Name, b.spec.Name))
	})
	for _, t := range e.batch {
		e.schedule(t)
	}
	clear(e.batch)
}

// schedule posts an event for a running timer that is due, or else puts it in the wheel.
func (e *Engine[L]) schedule(t *Timer[L]) {
	if t.due() > e.reached {
		e.wheel.add(t)
		return
	}
	ev := e.free
	if ev == nil {
		ev = e.newEvent()
	}
	e.free, ev.timer, t.queued = ev.free, t, true
	e.cycle.post(t.Key, &ev.job)
}

func (e *Engine[L]) newEvent() *event[L] {
	ev := new(event[L])
	ev.background = true
	ev.run = func() {
		if key, callback, tick := e.take(ev); callback != nil {
			callback(tick, e.locate(key))
		}
	}
	return ev
}

// take recycles an event, and moves its timer on as far as the latest tick
// allows within one interval. That is how ticks merge when the cycle is behind.
func (e *Engine[L]) take(ev *event[L]) (key string, callback func(Tick, L), tick Tick) {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := ev.timer
	ev.timer, ev.free, e.free, t.queued = nil, e.free, ev, false
	if !t.running {
		return "", nil, Tick{}
	}
	if e.closed || t.due() > e.reached { // the latter if it was started anew meanwhile
		e.wheel.add(t)
		return "", nil, Tick{}
	}
	spec := t.spec
	elapsed := min(time.Duration(e.reached-t.start), spec.Duration)
	if elapsed < spec.Duration {
		elapsed -= elapsed % spec.Step
	}
	tick = Tick{Delta: elapsed - t.elapsed, Elapsed: elapsed, Last: elapsed == spec.Duration}
	t.elapsed = elapsed
	if tick.Last {
		t.start, t.elapsed, t.running = t.start+int64(spec.Duration), 0, spec.Repeat
	}
	if t.running {
		e.schedule(t)
	}
	return t.Key, spec.Callback, tick
}
