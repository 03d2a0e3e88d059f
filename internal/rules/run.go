package rules

import (
	"fmt"

	"github.com/idlewell/idlewell/client/wire"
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
	// Callback, Call and Meter may be nil.
	Callback  Callback
	Call      Caller
	Meter     *Meter
	AllowSkip bool
	// Gifts lists those to all players.
	Gifts []wire.Gift
	// NewSeed gives the seed of a player who needs one. It may be nil in a run that is blind or replays.
	NewSeed func() string
	// Replaying is set while stored events are folded. They have the amounts, so only progress is worked out.
	Replaying bool
	// IsTrial is set for a run whose player is thrown away, so nothing is worked out for a report.
	IsTrial bool
	// StopsWhenFull has a currency that fills, or ceases to be full, end the stretch. That changes what is for sale.
	StopsWhenFull bool
	// KeepsPeaks is set for a trial of a search. A balance then never falls, so what it affords once stays affordable.
	KeepsPeaks bool
	// IsBlind is set for a trial whose outcome a player learns. It counts no draw or drop.
	IsBlind bool
	// IgnoresSchedules has every offer be open, for a forecast that sees to their schedules itself.
	IgnoresSchedules bool

	Events []event.Event
	// MustStore says that the events could differ the next time, as a callback has run or a seed was made.
	// They must then be stored come what may.
	MustStore bool

	// produced, spilled and consumed are in the balances already. The next event carries them.
	produced, spilled, consumed map[string]amount.Map
	// holdsDraws has goals that draw wait.
	holdsDraws bool
	// unpaidCycles counts those of each repeat generator that ran short, until its halt is logged.
	unpaidCycles map[string]amount.Map
	// resetAt says when a try last reset each timer, which then has no end in that millisecond.
	resetAt map[itemKey]int64
	// unloggedEnds counts the ends of repeating timers that no event has carried yet.
	unloggedEnds map[itemKey]int64
	// marked holds the instances whose marks the next event must carry.
	marked []*Instance
	// opening is the start of the shared currencies, for a player's first event to give.
	opening amount.Map
	// seed is one that the player was given in this run.
	seed string
}

type itemKey struct{ instance, item string }

// Stepper moves time for the run, where an action calls for that.
type Stepper interface {
	// Advance moves the player to a time, through every boundary.
	Advance(to int64)
	// Warp runs one instance's generators for a time, while the clock stands still.
	Warp(instance string, length int64)
	// Fork returns a trial run on a copy of the player.
	Fork() *Run
}

// Callback is a studio's code at the end of a timer.
type Callback = func(p *Player, in *Instance, timer *game.Timer, count amount.Amount) *event.Callback

// Welcome sets up a player who has no events yet.
func (r *Run) Welcome(now int64) {
	p := r.Player
	p.At, p.Revision = now, r.Timeline.InForce(now)
	g := r.Timeline.Game(p.Revision)
	r.welcomeAs(enrol(g, p.ID), g)
}

// welcomeAs may be called again, until the player has an event.
func (r *Run) welcomeAs(enrolment Enrolment, g *game.Game) {
	p := r.Player
	p.Enrolment, p.Balances = enrolment, nil
	p.Bind(p.Revision, g)
	r.opening = startValues(p.Rules.Currencies, nil)
}

// emit applies an event at the player's time and adds it to the run.
func (r *Run) emit(next event.Event) {
	r.Events = append(r.Events, next)
	e := &r.Events[len(r.Events)-1]
	if r.Player.Version == 0 {
		e.Gained.AddAll(r.opening)
		e.Experiment, e.Variant = r.Player.Enrolment.Experiment, r.Player.Enrolment.Variant
	}
	r.apply(e)
	r.number(e)
}

// log adds an event to the run whose steps have been applied.
func (r *Run) log(next event.Event) {
	r.Events = append(r.Events, next)
	r.number(&r.Events[len(r.Events)-1])
}

// apply applies an event, or a step of one, and has it carry what was produced before it.
func (r *Run) apply(e *event.Event) {
	e.At = r.Player.At
	if err := r.Player.applyStep(e, r.Timeline, r.creditAll); err != nil {
		panic(fmt.Sprintf("rules: made an event that does not apply: %s: %v", e.Type, err))
	}
	for id, earned := range e.Earned {
		tally(&r.produced, e.Instance, id, earned)
	}
	e.Produced, e.Spilled, e.Consumed = r.produced, r.spilled, r.consumed
	r.produced, r.spilled, r.consumed = nil, nil, nil
	r.Meter.spend(eventCost)
	r.ChargeFormulas()
}

func (r *Run) number(e *event.Event) {
	r.Player.Version++
	e.Version, e.At, e.Marks = r.Player.Version, r.Player.At, r.takeMarks()
}

// forkBlind returns a trial run whose outcome the player may learn.
func (r *Run) forkBlind() *Run {
	trial := r.Stepper.Fork()
	trial.IsBlind, trial.IgnoresSchedules, trial.opening = true, r.IgnoresSchedules, r.opening
	trial.Gifts = r.Gifts
	return trial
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
		Events: r.Events, Seed: r.seed, Schedule: Schedule(p), Ranking: Ranking(p, r.Events),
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
