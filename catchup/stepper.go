package catchup

import (
	"cmp"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// stepper moves a run's player through time. It walks the table of mechanics, and names none of them.
type stepper struct {
	rules.Run
	// awaited is what a forecast waits for, or nil.
	awaited func(*projector.Player) bool
	// logged is the player as of the last event, if keepLogged or MustStore is set.
	logged       *projector.Player
	loggedEvents int
	keepLogged   bool
	// stopsAt, unless nil, ends Advance with the millisecond of the first event that it holds for.
	stopsAt func(event.Event) bool
	// isRedoing lifts the bound on an action's work, which depends on what is cached, for one that was accepted.
	isRedoing bool
	// recorded and claimed are those of Rules.
	recorded []wire.Result
	claimed  []string
	// knownVersion is what a read would have shown just before the action.
	knownVersion int64
	// mostWork, unless 0, is where Advance gives up, once it is past the time at which it began.
	mostWork, began int64
	gaveUp          bool
}

func newStepper(run rules.Run) *stepper {
	s := &stepper{Run: run}
	s.Stepper = s
	return s
}

// fork returns a stepper for a copy of a player, whose work counts as this one's.
func (s *stepper) fork(p *projector.Player) *stepper {
	return newStepper(rules.Run{
		Player: s.Meter.Clone(p), Timeline: s.Timeline, Meter: s.Meter, IsTrial: true, IsBlind: s.IsBlind,
	})
}

// Fork returns a trial run on a copy of the player.
func (s *stepper) Fork() *rules.Run { return &s.fork(s.Player).Run }

// Advance steps through every boundary up to now, in order. It stops sooner at what a forecast waits for, or
// if it gives up.
func (s *stepper) Advance(now int64) {
	for {
		revision, changeAt := s.ChangeAfter(s.Player.Revision)
		at, due := s.nextBoundaries(rules.Window{Now: now, Horizon: min(changeAt, now)})
		logged := len(s.Events)
		if len(due) == 0 && changeAt > now && logged > s.loggedEvents && (s.keepLogged || s.MustStore) {
			s.logged, s.loggedEvents = s.Meter.Clone(s.Player), logged
		}
		arrived := s.flow(at)
		if s.Player.At < at { // it was interrupted
			due = nil
		}
		s.passInstant(inOrder(append(due, arrived...)))
		switch {
		case s.stopsAt != nil && slices.ContainsFunc(s.Events[logged:], s.stopsAt):
			return
		case len(s.Events) > logged:
		case s.Player.At == changeAt:
			s.ChangeRules(revision)
		case s.Player.At == now || s.awaited != nil && s.awaited(s.Player):
			return
		}
		if s.isSpent() && s.Player.At < now {
			s.gaveUp = true
			return
		}
	}
}

// finishInstant logs what an action has brought about in its own millisecond.
func (s *stepper) finishInstant() {
	_, due := s.nextBoundaries(rules.Window{Now: s.Player.At, Horizon: s.Player.At})
	s.passInstant(due)
}

// nextBoundaries returns the first millisecond, up to the horizon, in which
// anything ends, and all that does, in the order of the log.
func (s *stepper) nextBoundaries(window rules.Window) (first int64, due []rules.Boundary) {
	due = s.gather(func(m rules.Mechanic, found []rules.Boundary, in *projector.Instance) []rules.Boundary {
		return m.Boundaries(found, &s.Run, in, window)
	})
	first = window.Horizon
	for _, boundary := range due {
		first = min(first, boundary.At)
	}
	return first, inOrder(slices.DeleteFunc(due, func(b rules.Boundary) bool { return b.At > first }))
}

// gather asks each mechanic for boundaries in each instance, and notes whose they are.
func (s *stepper) gather(
	ask func(rules.Mechanic, []rules.Boundary, *projector.Instance) []rules.Boundary,
) (found []rules.Boundary) {
	for in := range s.Player.Active {
		for stage, mechanics := range rules.Stages {
			for place, m := range mechanics {
				known := len(found)
				found = ask(m, found, in)
				for i := known; i < len(found); i++ {
					found[i].Stage, found[i].Place = stage, place
				}
			}
		}
	}
	return found
}

func inOrder(due []rules.Boundary) []rules.Boundary {
	slices.SortFunc(due, func(a, b rules.Boundary) int {
		return cmp.Or(a.Stage-b.Stage, cmp.Compare(a.In.ID, b.In.ID), a.Place-b.Place, cmp.Compare(a.Item, b.Item))
	})
	return due
}

// passInstant does all that happens in a millisecond after its cycles, and before a change of rules.
func (s *stepper) passInstant(due []rules.Boundary) {
	for stage, mechanics := range rules.Stages {
		for ; len(due) > 0 && due[0].Stage == stage; due = due[1:] {
			mechanics[due[0].Place].Expire(&s.Run, due[0], due[1:])
		}
		for _, m := range mechanics {
			m.Conclude(&s.Run)
		}
	}
}

// flow moves the player toward a time with no boundary before it, and credits what is produced on the way.
// It stops short if it is interrupted, or if something arrives, which it returns.
func (s *stepper) flow(to int64) (arrived []rules.Boundary) {
	for s.Player.At < to && len(arrived) == 0 && !s.isInterrupted() && !s.isSpent() {
		s.stepToward(to)
		if !s.Replaying && mayHaltOrAct(s.Player) {
			arrived = s.gather(func(m rules.Mechanic, found []rules.Boundary, in *projector.Instance) []rules.Boundary {
				return m.Arrived(found, &s.Run, in)
			})
		}
	}
	return arrived
}

func mayHaltOrAct(p *projector.Player) bool {
	return slices.ContainsFunc(p.Instances, func(in *projector.Instance) bool {
		return in.Content != nil && in.Content.HaltsOrActs
	})
}

// stepToward goes on for one stretch.
func (s *stepper) stepToward(to int64) {
	now := s.Player.At
	for in := range s.Player.Active {
		for _, m := range rules.Mechanics {
			to = min(to, m.RatesHoldUntil(in, now))
		}
	}
	s.step(&rules.Stretch{}, to-now)
}

// Warp runs one instance's generators for a time, while the clock stands still.
func (s *stepper) Warp(instance string, length int64) {
	for done := int64(0); done < length; {
		done += s.step(&rules.Stretch{Warped: instance, WarpedFor: done}, length-done)
	}
}

// step goes on for up to a length, at the present rates, and returns how long. It ends where a mechanic foresees that
// it must or, outside a warp, with the first millisecond in which the run may be interrupted. That is found by trying
// lengths on a copy.
func (s *stepper) step(stretch *rules.Stretch, length int64) int64 {
	length = stretch.Foresee(&s.Run, length)
	if stretch.Warped == "" && !s.Replaying && (s.awaited != nil || stretch.MayInterrupt(&s.Run, length)) {
		length = rules.FirstTrue(length, length, func(length int64) bool {
			trial := s.fork(s.Player)
			defer rules.Recycle(trial.Player)
			trial.awaited, trial.StopsWhenFull, trial.KeepsPeaks = s.awaited, s.awaited != nil, true
			return stretch.Pass(&trial.Run, length) || trial.isInterrupted()
		})
	}
	stretch.Pass(&s.Run, length)
	return length
}

// isInterrupted reports whether a mechanic has something to conclude, or what a forecast waits for is so.
func (s *stepper) isInterrupted() bool {
	if s.Replaying {
		return false
	}
	return s.anyMechanic(rules.Mechanic.Interrupts) || s.awaited != nil && s.awaited(s.Player)
}

func (s *stepper) anyMechanic(test func(rules.Mechanic, *projector.Instance) bool) bool {
	for in := range s.Player.Active {
		for _, m := range rules.Mechanics {
			if test(m, in) {
				return true
			}
		}
	}
	return false
}
