package bots

import (
	"fmt"
	"io"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// leastWall is the shortest time with nothing new that counts as a wall.
const leastWall = 2 * duration.Day

// Pace is what a designer reads a game's balance from.
type Pace struct {
	Visits []Visit `json:"visits"`
	Walls  []Wall  `json:"walls"`
	// NotWorth is in order of content and id.
	NotWorth []Bargain `json:"not_worth"`

	// earned and saving are of the time since the last visit ended.
	earned   amount.Map
	saving   *Saving
	paybacks map[[2]string]float64
	merits   map[[2]string]bool
}

// Visit is how things stood at the end of one.
type Visit struct {
	After int64 `json:"after"`
	// Income is what an hour earned since the visit before, as "content.currency".
	Income amount.Map `json:"income"`
	// Saving is nil if waiting would buy nothing.
	Saving *Saving `json:"saving,omitempty"`
}

// Saving is the next purchase in the default content, and the milliseconds that income needs to pay for it.
type Saving struct {
	Item string `json:"item"`
	Wait int64  `json:"wait"`
}

// Wall is a time in which nothing was reached but prestiges.
type Wall struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Until is nil if it lasted to the end, with something left to reach.
	Until *Thing `json:"until,omitempty"`
}

// Bargain is an item that raises income, and that the bot could afford but never wanted for that.
// At best it pays for itself in over a day.
type Bargain struct {
	Thing
	// Payback is the shortest that it had, in milliseconds.
	Payback int64 `json:"payback"`
}

func newPace() Pace {
	return Pace{
		Walls: []Wall{}, NotWorth: []Bargain{}, earned: amount.Map{},
		paybacks: map[[2]string]float64{}, merits: map[[2]string]bool{},
	}
}

func milliseconds(seconds float64) int64 { return int64(min(seconds*1000, float64(duration.Max))) }

func (p *Progress) noteEarnings(e *event.Event) {
	for instance, amounts := range e.Produced {
		for id, earned := range amounts {
			p.earned.Add(instance+"."+id, earned)
		}
	}
}

func (p *Progress) noteSaving(content, item string, wait float64) {
	if content == p.defaultContent && (p.saving == nil || milliseconds(wait) < p.saving.Wait) {
		p.saving = &Saving{item, milliseconds(wait)}
	}
}

func (p *Progress) forgetSaving(content string) {
	if content == p.defaultContent {
		p.saving = nil
	}
}

func (p *Progress) notePayback(of attempt, payback float64) {
	key := [2]string{of.content, of.item}
	if best, known := p.paybacks[key]; !known || payback < best {
		p.paybacks[key] = payback
	}
}

func (p *Progress) noteMerit(content string, items ...string) {
	for _, item := range items {
		p.merits[[2]string{content, item}] = true
	}
}

func (p *Progress) noteVisit(end int64) {
	visit := Visit{After: end - p.Routine.Start, Income: amount.Map{}, Saving: p.saving}
	elapsed := visit.After
	if len(p.Visits) > 0 {
		elapsed -= p.Visits[len(p.Visits)-1].After
	}
	for id, earned := range p.earned {
		hourly := new(big.Int).Mul(earned.Millionths(), big.NewInt(duration.Hour))
		visit.Income.Add(id, amount.FromMillionths(hourly.Quo(hourly, big.NewInt(elapsed))))
	}
	p.Visits = append(p.Visits, visit)
	clear(p.earned)
}

// finishPace needs Reached in order.
func (p *Progress) finishPace(g *game.Game) {
	var last int64
	for _, step := range p.Reached {
		if step.Kind == prestigeKind {
			continue
		}
		if step.After-last >= leastWall {
			p.Walls = append(p.Walls, Wall{last, step.After, &step.Thing})
		}
		last = step.After
	}
	if end := p.Routine.Days * duration.Day; end-last >= leastWall && len(p.Never) > 0 {
		p.Walls = append(p.Walls, Wall{From: last, To: end})
	}
	for key, payback := range p.paybacks {
		if !p.merits[key] && milliseconds(payback) >= duration.Day {
			kind := g.Content(key[0]).Item(key[1]).Kind()
			p.NotWorth = append(p.NotWorth, Bargain{thing(key, kind), milliseconds(payback)})
		}
	}
	slices.SortFunc(p.NotWorth, func(a, b Bargain) int { return byName(a.Thing, b.Thing) })
}

func (p *Progress) printPace(w io.Writer) {
	if len(p.Walls)+len(p.NotWorth) > 0 {
		fmt.Fprintln(w)
	}
	for _, wall := range p.Walls {
		until := "the end"
		if wall.Until != nil {
			until = "the " + wall.Until.name()
		}
		fmt.Fprintf(w, "A wall: after %s, nothing is new for %s, until %s.\n",
			toTheHour(wall.From), toTheHour(wall.To-wall.From), until)
	}
	for _, b := range p.NotWorth {
		fmt.Fprintf(w, "Never worth its price: the %s of %s, which at best pays for itself in %s.\n",
			b.name(), b.Content, toTheHour(b.Payback))
	}
}

func toTheHour(ms int64) string {
	if ms >= duration.Max {
		return "over 100 years"
	}
	return duration.Format((ms + duration.Hour/2) / duration.Hour * duration.Hour)
}
