package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/record"
)

var (
	zero amount.Amount
	one  = amount.New(1)
)

// Run changes a player and writes down the events that say so.
type Run struct {
	Player   *Player
	Timeline game.Timeline
	Stepper  Stepper
	// Callback and Meter may be nil.
	Callback  Callback
	Meter     *Meter
	AllowSkip bool
	// Replaying is set while stored events are folded. They have the amounts, so only progress is worked out.
	Replaying bool
	// IsTrial is set for a run whose player is thrown away, so nothing is worked out for a report.
	IsTrial bool
	// StopsWhenFull has a currency that fills end the stretch. What was for sale may then be so no longer.
	StopsWhenFull bool

	Events []event.Event
	// Called says that a callback has run, so the events must be stored come what may.
	Called bool

	// produced and spilled are in the balances already. The next event carries them.
	produced, spilled map[string]amount.Map
	// unloggedEnds counts the ends of repeating timers that no event has carried yet.
	unloggedEnds map[timerKey]int64
	// marked holds the instances whose marks the next event must carry.
	marked []*Instance
	// opening is the start of the shared currencies, for a player's first event to give.
	opening amount.Map
}

// Stepper moves time for the run, where an action calls for that.
type Stepper interface {
	// Advance moves the player to a time, through every boundary.
	Advance(to int64)
	// Warp runs one instance's generators for a time, while the clock stands still.
	Warp(instance string, length int64)
}

// Callback is a studio's code at the end of a timer.
type Callback = func(p *Player, in *Instance, timer *game.Timer, count amount.Amount) *event.Callback

// Welcome sets up a player who has no events yet.
func (r *Run) Welcome(now int64) {
	revision := r.Timeline.InForce(now)
	r.Player.At = now
	r.Player.Bind(revision, r.Timeline.Game(revision))
	r.opening = startValues(r.Player.Rules.Currencies, nil)
}

// emit applies an event at the player's time and adds it to the run.
func (r *Run) emit(next event.Event) {
	r.Meter.spend(eventCost)
	r.Events = append(r.Events, next)
	p, e := r.Player, &r.Events[len(r.Events)-1]
	e.Version, e.At = p.Version+1, p.At
	if p.Version == 0 {
		e.Gained.AddAll(r.opening)
	}
	if err := p.Apply(e, r.Timeline, r.creditAll); err != nil {
		panic("rules: made an event that does not apply: " + err.Error())
	}
	e.Produced, e.Spilled = r.produced, r.spilled
	r.produced, r.spilled = nil, nil
	e.Marks = r.takeMarks()
}

func (r *Run) followUp(in *Instance, toCome []Boundary) {
	for _, m := range Mechanics {
		m.followUp(r, in, toCome)
	}
}

func (r *Run) conclude() {
	for _, m := range Mechanics {
		m.Conclude(r)
	}
}

// Record returns the record of the events so far, after which the player is p.
func (r *Run) Record(p *Player) *record.Record {
	return &record.Record{
		Player: p.ID, Rules: p.Rules.Hash, Revision: p.Revision, Edition: p.Edition,
		Events: r.Events, Schedule: Schedule(p),
	}
}

// Schedule says what the timer service must do for a player.
func Schedule(p *Player) record.Schedule {
	s := &scheduling{player: p}
	for in := range p.Active {
		for _, m := range Mechanics {
			m.schedule(s, in)
		}
	}
	return s.Schedule
}

type scheduling struct {
	record.Schedule
	player *Player
}

// wakeAt takes a time on the player's clock.
func (s *scheduling) wakeAt(at int64) {
	at -= s.player.Skipped
	if s.Due == 0 || at < s.Due {
		s.Due = at
	}
}
