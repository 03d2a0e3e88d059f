package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// maxMarks bounds each list of a chart.
const maxMarks = 2000

// gridSteps is into how many equal parts a chart's time is cut, whatever its events.
const gridSteps = 600

// Chart is a player's life, to be drawn.
type Chart struct {
	// Points has an even grid, and both sides of each event, which are thinned out for a long life.
	// Boosts and Absences keep the latest.
	Points   []Point    `json:"points"`
	Boosts   []Band     `json:"boosts"`
	Absences []Interval `json:"absences"`

	window       Window
	grid         []Point
	seen, stride int
	open         map[[2]string]int64
}

// Point holds the balances at a time: a shared one by its id, another as "instance/id".
type Point struct {
	At       int64      `json:"at"`
	Balances amount.Map `json:"balances"`
}

// Band is a time in which a boost was active.
type Band struct {
	Instance string `json:"instance"`
	Item     string `json:"item"`
	From     int64  `json:"from"`
	To       int64  `json:"to"`
}

// Interval names an absence that Explain can tell more of.
type Interval struct {
	Instance  string `json:"instance"`
	From      int64  `json:"from"`
	AwaySince int64  `json:"away_since"`
	To        int64  `json:"to"`
	// Version is that of the event that ended it, or 0 if it goes on.
	Version int64 `json:"version"`
}

// Chart follows a player from their first event to now, in real time. It has points only within a window, unless
// that is the zero one.
func (h *History) Chart(ctx context.Context, player string, window Window, now int64) (*Chart, error) {
	life, err := h.lifetime(ctx, player, now)
	if err != nil {
		return nil, err
	}
	c := &Chart{Points: []Point{}, Boosts: []Band{}, Absences: []Interval{}, stride: 1, open: map[[2]string]int64{}}
	c.window = Window{max(window.From, life.From), min(cmp.Or(window.To, life.To), life.To)}
	before := func(p *projector.Player, e *event.Event) {
		if p.Version > 0 {
			c.observe(p)
			c.fillIn(h.timeline[:p.Revision], p, e.At-1)
		}
	}
	p, _, err := h.Walk(ctx, player, func(p *projector.Player, e *event.Event) bool {
		before(p, e)
		if r := e.Report; r != nil && r.AwaySince != nil {
			c.Absences = append(c.Absences, Interval{e.Instance, r.From, *r.AwaySince, r.To, e.Version})
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if record, _ := catchup.Expire(catchup.Rules{Timeline: h.timeline}, p, now); record != nil {
		if err := h.foldEach(p, record, before); err != nil {
			return nil, err
		}
	}
	before(p, &event.Event{At: max(life.To, p.At)})
	p, c.stride = Present(h.timeline, p, now), 1
	c.observe(p)
	c.Points = append(c.Points, c.grid...)
	slices.SortStableFunc(c.Points, func(a, b Point) int { return cmp.Compare(a.At, b.At) })
	for in := range p.Active {
		if in.AwayAt <= p.At {
			c.Absences = append(c.Absences, Interval{in.ID, in.LastActivity, in.AwayAt, p.At, 0})
		}
	}
	c.closeBands(p.At, func([2]string) bool { return false })
	c.Boosts, c.Absences = c.Boosts[max(len(c.Boosts)-maxMarks, 0):], c.Absences[max(len(c.Absences)-maxMarks, 0):]
	return c, nil
}

func (c *Chart) observe(p *projector.Player) {
	c.closeBands(p.At, func(key [2]string) bool {
		in := p.Instance(key[0])
		return in != nil && len(in.Boosts[key[1]]) > 0
	})
	for in := range p.Active {
		for item := range in.Boosts {
			if _, isOpen := c.open[[2]string{in.ID, item}]; !isOpen {
				c.open[[2]string{in.ID, item}] = p.At
			}
		}
	}
	if p.At >= c.window.From && p.At <= c.window.To {
		c.mark(func() *projector.Player { return p })
	}
}

// fillIn adds the points after a player's last event, up to a time before their next.
func (c *Chart) fillIn(timeline game.Timeline, p *projector.Player, to int64) {
	w, from := c.window, p.At
	step := max((w.To-w.From)/gridSteps, 1)
	first := w.From + max(from-w.From+step, 0)/step*step
	for at := first; at <= min(to, w.To); at += step {
		p = Present(timeline, p, at-p.Skipped)
		c.grid = append(c.grid, pointOf(p))
	}
	if to > from && to >= w.From && to <= w.To {
		c.mark(func() *projector.Player { return Present(timeline, p, to-p.Skipped) })
	}
}

func pointOf(p *projector.Player) Point {
	point := Point{p.At, amount.Map{}}
	maps.Copy(point.Balances, p.Balances)
	for in := range p.Active {
		for _, currency := range in.Content.Currencies {
			point.Balances[in.ID+"/"+currency.ID] = in.Balances[currency.ID]
		}
	}
	return point
}

// mark adds a point beside an event, unless it is thinned out.
func (c *Chart) mark(player func() *projector.Player) {
	c.seen++
	if c.seen%c.stride != 0 {
		return
	}
	if len(c.Points) == maxMarks {
		for i := range maxMarks / 2 {
			c.Points[i] = c.Points[2*i]
		}
		c.Points, c.stride = c.Points[:maxMarks/2], 2*c.stride
	}
	c.Points = append(c.Points, pointOf(player()))
}

func (c *Chart) closeBands(at int64, active func(key [2]string) bool) {
	for key, from := range c.open {
		if !active(key) {
			c.Boosts = append(c.Boosts, Band{key[0], key[1], from, at})
			delete(c.open, key)
		}
	}
}
