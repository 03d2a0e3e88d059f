package history

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// ErrNoAbsence means that there is nothing to explain.
var ErrNoAbsence = errors.New("no such absence")

// Absence is the time from an instance's last activity to the return, step by step.
type Absence struct {
	Player    string `json:"player"`
	Instance  string `json:"instance"`
	From      int64  `json:"from"`
	AwaySince int64  `json:"away_since"`
	To        int64  `json:"to"`
	// Version is that of the event that ended it, or 0 if it goes on.
	Version int64      `json:"version"`
	Earned  amount.Map `json:"earned"`
	// Consumed is what flows and repeat generators used up.
	Consumed amount.Map `json:"consumed,omitempty"`
	Steps    []Step     `json:"steps"`
}

// Step is a stretch in which no rate changed, and what ended it.
type Step struct {
	From   int64 `json:"from"`
	To     int64 `json:"to"`
	Away   bool  `json:"away"`
	Capped bool  `json:"capped"`
	// Boosts counts the copies in force.
	Boosts map[string]int `json:"boosts"`
	// Earned includes the rewards of the events at its end.
	Earned   amount.Map `json:"earned"`
	Consumed amount.Map `json:"consumed,omitempty"`
	// Running lists the generators that ran at its start.
	Running []string `json:"running,omitempty"`
	// PerHour is the mean rate of what they and timers earned, to two digits. A step under a minute has none.
	PerHour amount.Map `json:"per_hour,omitempty"`
	// Full lists the currencies that were at their max at its start.
	Full []string `json:"full,omitempty"`
	// Filled lists the currencies and generators that became full at its end, and RanOut what fell short.
	Filled []string      `json:"filled,omitempty"`
	RanOut []string      `json:"ran_out,omitempty"`
	Then   []event.Event `json:"then"`

	// produced is Earned without the rewards.
	produced amount.Map
}

func (s *Step) hasEnded() bool { return len(s.Then)+len(s.Filled)+len(s.RanOut) > 0 }

func (s *Step) extend(by catchup.Stretch) {
	s.To, s.Filled, s.RanOut, s.PerHour = by.To, by.Filled, by.RanOut, nil
	s.Earned.AddAll(by.Earned)
	s.Consumed.AddAll(by.Consumed)
	s.produced.AddAll(by.Earned)
	if s.To-s.From < duration.Minute {
		return
	}
	for id, produced := range s.produced {
		hourly := new(big.Int).Mul(produced.Millionths(), big.NewInt(duration.Hour))
		s.PerHour.Add(id, amount.FromMillionths(toTwoDigits(hourly.Quo(hourly, big.NewInt(s.To-s.From)))))
	}
}

// toTwoDigits rounds a mean rate, whose later digits depend on where in a cycle the step began.
func toTwoDigits(n *big.Int) *big.Int {
	place := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(len(n.String())-2, 0))), nil)
	n.Add(n, new(big.Int).Rsh(place, 1))
	return n.Mul(n.Quo(n, place), place)
}

// Explain returns the absence that the event of a version ended. For version 0
// it returns the latest, in the given instance unless that is "", which may
// still be going on at now.
func (h *History) Explain(ctx context.Context, player, instance string, version, now int64) (*Absence, error) {
	x := explainer{instance: instance, open: map[string]*Absence{}}
	p, complete, err := h.Walk(ctx, player, func(p *projector.Player, e *event.Event) bool {
		x.before(p, e)
		return e.Version != version
	})
	if err != nil {
		return nil, err
	}
	if complete && version == 0 {
		if err := x.goOn(h, p, now); err != nil {
			return nil, err
		}
	}
	if x.latest == nil || version != 0 && x.latest.Version != version {
		return nil, fmt.Errorf("player %s has %w", player, ErrNoAbsence)
	}
	x.latest.Player, x.latest.Earned = player, amount.Map{}
	for _, step := range x.latest.Steps {
		x.latest.Earned.AddAll(step.Earned)
		x.latest.Consumed.AddAll(step.Consumed)
	}
	return x.latest, nil
}

// explainer keeps, for each instance, the steps since its last activity.
type explainer struct {
	instance string
	open     map[string]*Absence
	latest   *Absence
}

// before takes note of the time up to an event, and of the event.
func (x *explainer) before(p *projector.Player, e *event.Event) {
	for in := range p.Active {
		if x.instance != "" && in.ID != x.instance {
			continue
		}
		a := x.open[in.ID]
		if a == nil || a.From != in.LastActivity {
			a = &Absence{Instance: in.ID, From: in.LastActivity, Steps: []Step{}}
			x.open[in.ID] = a
		}
		// What the stretches do not account for is the event's own reward.
		var reward amount.Map
		reward.AddAll(e.Produced[in.ID])
		reward.AddAll(e.Spilled[in.ID])
		for _, s := range catchup.Stretches(p, in.ID, e.At) {
			a.add(s, in)
			deduct(reward, s.Earned)
		}
		if e.Instance == in.ID {
			deduct(reward, e.Windfall)
			deduct(reward, e.Earned)
		}
		a.AwaySince, a.To = in.AwayAt, e.At
		switch {
		case e.Instance == in.ID && e.Report != nil:
			delete(x.open, in.ID)
			if e.Report.AwaySince != nil {
				a.Version, x.latest = e.Version, a
			}
		case e.Instance == in.ID && (e.Type == event.Closed || e.Type == event.Ended):
			delete(x.open, in.ID)
		case e.Instance == in.ID && e.Type != event.Paused, e.Type == event.RulesChanged:
			a.note(e, reward, in)
		}
	}
}

func deduct(from, amounts amount.Map) {
	for id, a := range amounts {
		if from[id].Cmp(a) > 0 {
			from[id] = from[id].Sub(a)
		} else {
			delete(from, id)
		}
	}
}

// goOn adds what has happened since the last event, and picks an absence that goes on.
func (x *explainer) goOn(h *History, p *projector.Player, now int64) error {
	if record, _ := catchup.Expire(catchup.Rules{Timeline: h.timeline}, p, now); record != nil {
		if err := h.foldEach(p, record, x.before); err != nil {
			return err
		}
	}
	at := max(p.At, now+p.Skipped)
	x.before(p, &event.Event{At: at})
	// An instance that was left long ago must not hide a later return to another.
	for in := range p.Active {
		if a := x.open[in.ID]; a != nil && in.AwayAt <= at &&
			(x.latest == nil || a.From >= x.latest.To || x.latest.Version == 0 && a.From > x.latest.From) {
			x.latest = a
		}
	}
	return nil
}

func (a *Absence) add(s catchup.Stretch, in *projector.Instance) {
	if n := len(a.Steps) - 1; n >= 0 && !a.Steps[n].hasEnded() && a.Steps[n].Away == s.Away &&
		a.Steps[n].Capped == s.Capped {
		a.Steps[n].extend(s)
		return
	}
	step := Step{
		From: s.From, To: s.To, Away: s.Away, Capped: s.Capped, Boosts: map[string]int{}, Earned: amount.Map{},
		Running: s.Running, Full: s.Full, Then: []event.Event{},
	}
	for _, boost := range in.Content.Boosts {
		if copies := len(in.Boosts[boost.ID]); copies > 0 {
			step.Boosts[boost.ID] = copies
		}
	}
	step.extend(s)
	a.Steps = append(a.Steps, step)
}

func (a *Absence) note(e *event.Event, reward amount.Map, in *projector.Instance) {
	if e.At == a.From && len(a.Steps) == 0 && e.Type != event.Granted && e.Type != event.Revoked {
		return
	}
	if len(a.Steps) == 0 {
		a.add(catchup.Stretch{From: e.At, To: e.At, Away: in.AwayAt <= e.At}, in)
	}
	last := &a.Steps[len(a.Steps)-1]
	last.Earned.AddAll(reward)
	last.Then = append(last.Then, *e)
}
