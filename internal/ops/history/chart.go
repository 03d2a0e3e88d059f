package history

import (
	"context"
	"maps"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// maxMarks bounds each list of a chart.
const maxMarks = 2000

// Chart is a player's life, to be drawn.
type Chart struct {
	// Points is thinned out evenly for a long life. Boosts and Absences keep the latest.
	Points   []Point    `json:"points"`
	Boosts   []Band     `json:"boosts"`
	Absences []Interval `json:"absences"`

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

// Chart follows a player from their first event to now, in real time.
func (h *History) Chart(ctx context.Context, player string, now int64) (*Chart, error) {
	c := &Chart{Points: []Point{}, Boosts: []Band{}, Absences: []Interval{}, stride: 1, open: map[[2]string]int64{}}
	p, _, err := h.Walk(ctx, player, func(p *projector.Player, e *event.Event) bool {
		if p.Version > 0 {
			c.observe(p)
		}
		if r := e.Report; r != nil && r.AwaySince != nil {
			c.Absences = append(c.Absences, Interval{e.Instance, r.From, *r.AwaySince, r.To, e.Version})
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	c.observe(p)
	if record, _ := catchup.Expire(catchup.Rules{Timeline: h.timeline}, p, now); record != nil {
		if err := h.foldEach(p, record, nil, c.observe); err != nil {
			return nil, err
		}
	}
	p, c.stride = Present(h.timeline, p, now), 1
	c.observe(p)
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
	c.seen++
	if c.seen%c.stride != 0 {
		return
	}
	point := Point{p.At, maps.Clone(p.Balances)}
	for in := range p.Active {
		for _, currency := range in.Content.Currencies {
			point.Balances[in.ID+"/"+currency.ID] = in.Balances[currency.ID]
		}
	}
	if len(c.Points) == maxMarks {
		for i := range maxMarks / 2 {
			c.Points[i] = c.Points[2*i]
		}
		c.Points, c.stride = c.Points[:maxMarks/2], 2*c.stride
	}
	c.Points = append(c.Points, point)
}

func (c *Chart) closeBands(at int64, active func(key [2]string) bool) {
	for key, from := range c.open {
		if !active(key) {
			c.Boosts = append(c.Boosts, Band{key[0], key[1], from, at})
			delete(c.open, key)
		}
	}
}
