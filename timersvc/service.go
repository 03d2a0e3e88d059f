package timersvc

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/timers/engine"
)

// ErrUninstalled means that the installation has been uninstalled.
var ErrUninstalled = errors.New("timersvc: the object is uninstalled")

// Tick is what a callback is told:
//
//   - Delta, a time.Duration: the time since the previous call, or since the interval began
//   - Elapsed, a time.Duration: the time since the interval began
//   - Last, a bool: whether this call ends the interval
//
// The deltas of an interval add up to its duration, and exactly one call is Last.
type Tick = engine.Tick

// Timer describes one timer of an object. L is the locator, through which a
// callback reaches the game's objects.
type Timer[L any] struct {
	// Name tells it from the object's other timers.
	Name string
	// Duration must be a multiple of the service's tick.
	Duration time.Duration
	// Continuous calls back on every tick, and not only at the end.
	Continuous bool
	// AutoRepeat starts the next interval at the exact end of this one.
	// Without it the timer unregisters itself.
	AutoRepeat bool
	// RegisterOnInstall starts it at Install. Otherwise it waits for Register.
	RegisterOnInstall bool
	// Callback runs on the cycle, under the key that the object was installed with.
	Callback func(Tick, L)
}

// Timed is an object that has timers.
type Timed[L any] interface {
	// Timers is called once, at Install.
	Timers() []Timer[L]
}

// Config describes a service. Every field is required.
type Config[L any] struct {
	// Tick is the time base tick, a whole number of milliseconds. A timer fires
	// at the first tick that is not before its due time.
	Tick time.Duration
	// Cycle runs the callbacks. Put the game's actions on the same one.
	Cycle *Cycle
	// Locate returns the locator for a key. It runs on the cycle, just before a callback.
	Locate func(key string) L
}

// Service runs timers. It is safe for concurrent use, also from callbacks.
type Service[L any] struct {
	tick   time.Duration
	now    func() int64
	engine *engine.Engine[L]
	closed atomic.Bool
}

// New starts a service. It keeps time by the monotonic clock.
func New[L any](config Config[L]) (*Service[L], error) {
	if config.Tick <= 0 || config.Tick%time.Millisecond != 0 {
		return nil, fmt.Errorf("timersvc: Config.Tick must be a whole number of milliseconds above 0, not %s",
			config.Tick)
	}
	if config.Cycle == nil || config.Locate == nil {
		return nil, errors.New("timersvc: Config.Cycle and Config.Locate are required")
	}
	began := time.Now()
	s := &Service[L]{tick: config.Tick, now: func() int64 { return int64(time.Since(began)) }}
	s.engine = engine.New(config.Tick, s.now, config.Cycle.inner, config.Locate)
	s.engine.Run()
	return s, nil
}

// Close stops all timers. Close the cycle afterwards to wait for callbacks that have begun.
func (s *Service[L]) Close() {
	s.closed.Store(true)
	s.engine.Close()
}

// Installation is an installed object's hold on its timers. Its methods may be
// called from the object's callbacks and actions, or else one at a time.
type Installation[L any] struct {
	service *Service[L]
	timers  []engine.Timer[L]
}

// Install checks all of an object's timers, and then registers those that ask
// for it. After an error none is registered.
func (s *Service[L]) Install(key string, object Timed[L]) (*Installation[L], error) {
	if s.closed.Load() {
		return nil, ErrClosed
	}
	timers := object.Timers()
	installation := &Installation[L]{s, make([]engine.Timer[L], len(timers))}
	for i, t := range timers {
		if err := s.check(t, timers[:i]); err != nil {
			return nil, fmt.Errorf("timersvc: timer %q: %w", t.Name, err)
		}
		spec := &engine.Spec[L]{Name: t.Name, Duration: t.Duration, Repeat: t.AutoRepeat, Callback: t.Callback}
		if t.Continuous {
			spec.Step = s.tick
		}
		installation.timers[i] = engine.NewTimer(key, spec)
	}
	now := s.now()
	for i, t := range timers {
		if t.RegisterOnInstall {
			s.engine.Restart(&installation.timers[i], now)
		}
	}
	return installation, nil
}

func (s *Service[L]) check(t Timer[L], earlier []Timer[L]) error {
	switch ms := t.Duration.Milliseconds(); {
	case t.Callback == nil:
		return errors.New("it has no callback")
	case slices.ContainsFunc(earlier, func(other Timer[L]) bool { return other.Name == t.Name }):
		return errors.New("the name is used twice")
	case t.Duration <= 0 || ms > duration.Max:
		return errors.New("the duration must be above 0 and at most 36,500 days")
	case t.Duration%s.tick != 0:
		below := max(t.Duration.Truncate(s.tick), s.tick)
		return fmt.Errorf("%s is not a multiple of the tick (%s); the nearest are %s and %s",
			t.Duration, s.tick, below, below+s.tick)
	}
	return nil
}

// Register starts a timer now. One that is running starts over.
func (in *Installation[L]) Register(name string) error {
	if in.service.closed.Load() {
		return ErrClosed
	}
	t, err := in.find(name)
	if err == nil {
		in.service.engine.Restart(t, in.service.now())
	}
	return err
}

// Cancel stops a timer. Called on the object's turn of the cycle, it also
// withdraws a callback that is already due.
func (in *Installation[L]) Cancel(name string) error {
	t, err := in.find(name)
	if err == nil {
		in.service.engine.Stop(t)
	}
	return err
}

// Uninstall cancels all of the object's timers for good.
func (in *Installation[L]) Uninstall() {
	for i := range in.timers {
		in.service.engine.Stop(&in.timers[i])
	}
	in.timers = nil
}

func (in *Installation[L]) find(name string) (*engine.Timer[L], error) {
	if in.timers == nil {
		return nil, ErrUninstalled
	}
	for i := range in.timers {
		if in.timers[i].Name() == name {
			return &in.timers[i], nil
		}
	}
	return nil, fmt.Errorf("timersvc: the object has no timer %q", name)
}
