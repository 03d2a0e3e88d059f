package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Mode says what makes a generator run.
type Mode string

// The modes of a generator.
const (
	ModeAuto    Mode = "auto"
	ModeStart   Mode = "start"
	ModeCollect Mode = "collect"
	ModeFlow    Mode = "flow"
	ModeRepeat  Mode = "repeat"
)

// Generator is an item that pays each time its cycle completes.
type Generator struct {
	Base
	Pricing
	Start      amount.Amount `json:"start"`
	Cycle      int64         `json:"cycle"`
	Pays       Bundle        `json:"pays"`
	Mode       Mode          `json:"mode"`
	Holds      amount.Amount `json:"holds"`
	Milestones []Milestone   `json:"milestones,omitempty"`
	// Refund is the part of its price that selling gives back, or nil if it cannot be sold.
	Refund *amount.Amount `json:"refund,omitempty"`
	Drops  []Drop         `json:"drops,omitempty"`
	// Uses is what one unit of a flow or a repeat generator uses up in a cycle.
	Uses Bundle `json:"uses,omitempty"`
	// Priority and Stoppable are a flow's, and Slot is a repeat generator's.
	Priority  int64  `json:"priority,omitempty"`
	Stoppable bool   `json:"stoppable,omitempty"`
	Slot      string `json:"slot,omitempty"`

	// tick is the game's.
	tick int64
	// targeted holds the effects that name this generator.
	targeted []*sourcedEffect
	// Chain is nil unless it makes a generator or, if Fed, is made by one.
	Chain *Chain `json:"-"`
	Fed   bool   `json:"-"`
}

// Kind returns "generator".
func (*Generator) Kind() string { return "generator" }

// Milestone has effects while its generator's count is at least At.
type Milestone struct {
	At      amount.Amount `json:"at"`
	Effects []Effect      `json:"effects,omitempty"`
}

func (c contentParser) parseGenerator(g *Generator, n node) {
	f := c.itemFields(g, n,
		"cycle", "pays", "start", "cost", "growth", "mode", "holds", "milestones", "refund", "drops",
		"uses", "priority", "stoppable", "slot", "keep", "requires", "when",
	)
	g.Mode = choice(f.optional("mode"), ModeAuto, ModeStart, ModeCollect, ModeFlow, ModeRepeat)
	c.parseUsage(g, f)
	g.Cycle = f.required("cycle").duration(duration.Second)
	pays := f.optional("pays")
	if len(g.Uses) == 0 && !f.optional("drops").present() {
		pays = f.required("pays")
	}
	g.Pays = parseBundle(pays, func(p pair) amount.Amount {
		_, makes := c.Item(p.key.Value).(*Generator)
		if makes && g.Mode != ModeFlow {
			return p.value.whole(one)
		}
		if !makes {
			c.checkPaidOverTime(p.key, "a generator")
		}
		return p.value.amount(one)
	})
	g.Start = f.optional("start").whole(amount.Amount{})
	cost := c.parsePricing(&g.Pricing, g, f)
	if key := f.optional("cost"); key.present() {
		if len(g.Cost)+len(g.CostFormulas) == 0 {
			key.forbidf("a generator cannot be free: give it a cost, or leave the key out so that it is not for sale")
		}
		checkFirstPrice(g, key)
	}
	g.Refund = parseRefund(g, f.optional("refund"))
	g.Holds = f.optional("holds").whole(one)
	if g.Holds.IsZero() {
		f.optional("holds").failf("holds must be above 0")
	}
	g.Milestones = c.parseMilestones(f.optional("milestones"), []string{g.ID})
	g.Drops = c.parseDrops(f.optional("drops"))
	c.parseBase(&g.Base, f, cost)
}

func checkFirstPrice(g *Generator, at node) {
	tooLarge := func(price Entry) bool { return price.Amount.Cmp(amount.Ceiling()) > 0 }
	if g.Hopeless(g.Start, one) || slices.ContainsFunc(g.Price(g.Start, one), tooLarge) {
		at.forbidf("the first price of %q is above the limit of 1e3000; lower its start, cost or growth", g.ID)
	}
}

func (c contentParser) parseMilestones(n node, defaultTarget []string) (milestones []Milestone) {
	for _, entry := range n.list() {
		m := entry.fields("at", "effects")
		milestones = append(milestones, Milestone{
			m.required("at").whole(one), c.parseEffects(m.required("effects"), defaultTarget),
		})
	}
	return milestones
}
