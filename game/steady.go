package game

import (
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/internal/formula"
)

// maxFormulaWork bounds the work of all of a content's formulas together, at the largest numbers. That is what a
// state, or one step of a catch-up, may have to do. It is half of what one request may.
const maxFormulaWork formula.Work = 500_000_000

// movingItems returns what time alone can change, each with the item that does it. All else is steady.
func movingItems(contents []*Content) map[Item]Item {
	moving := map[Item]Item{}
	for _, c := range contents {
		pays := func(payer Item, paid Bundle) {
			for _, entry := range paid {
				if item := c.Item(entry.ID); item != nil && moving[item] == nil {
					moving[item] = payer
				}
			}
		}
		for _, g := range c.Generators {
			pays(g, g.Pays)
			pays(g, g.Uses)
			for _, drop := range g.Drops {
				pays(g, drop.Reward)
			}
		}
		for _, t := range c.Timers {
			if t.Repeat || t.Continuous {
				pays(t, t.Reward)
			}
		}
	}
	return moving
}

// linkFormulas checks what each formula reads, and notes which can keep their values. All contents have been read.
func (c contentParser) linkFormulas(moving map[Item]Item) {
	var work formula.Work
	for slot, f := range c.formulas {
		use := f.Use()
		use.IsSteady, use.Slot = true, slot
		for _, read := range f.Reads() {
			c.checkRead(f, read, moving)
		}
		use.Trend = f.Trend(func(read formula.Read) formula.Trend { return c.trendOf(read, moving) })
		if use.IsSteady {
			c.indexFormula(f.Formula)
		}
		before := work
		work += f.MostWork()
		if before <= maxFormulaWork && work > maxFormulaWork {
			f.node.forbidf("with this one, the content's formulas could take more work than one request may; " +
				"use fewer powers and quotients, or numbers in place of some formulas")
		}
	}
	c.indexTargets()
	for _, key := range c.steadyKeys {
		if why := c.whyNotSteady(formula.Read{ID: key.Value}, moving); why != "" {
			key.forbidf("a goal requires only what is steady, and %s; require a goal with earned or count", why)
		}
	}
}

func (c contentParser) checkRead(f placedFormula, read formula.Read, moving map[Item]Item) {
	if read.Kind == formula.Streak {
		f.Use().IsSteady = false
		if offer, ok := c.items[f.owner].(*Offer); !ok || offer.Allowance().Per == "" {
			c.failInFormula(f.node, read.Offset, "streak stands only in an offer with a limit per day, week or month")
		}
		return
	}
	why := c.whyNotSteady(read, moving)
	if why == "" {
		return
	}
	f.Use().IsSteady = false
	if f.steadyBecause != "" {
		c.failInFormula(f.node, read.Offset, fmt.Sprintf("%s, so it is not steady, and %s; "+
			"read bought(), a level, or a goal with earned or count", why, f.steadyBecause))
	}
}

// itemsRead returns the ids of the items whose change can change what is read.
func (c *Content) itemsRead(f *formula.Formula, read formula.Read) []string {
	switch {
	case read.Kind == formula.N:
		return []string{f.Use().Owner}
	case c.Tags[read.ID] != nil:
		return c.Tags[read.ID]
	}
	return []string{read.ID}
}

// whyNotSteady returns "" for what only an event can change.
func (c *Content) whyNotSteady(read formula.Read, moving map[Item]Item) string {
	switch read.Kind {
	case formula.Bought, formula.N, formula.Streak:
		return ""
	case formula.Rate:
		return "a rate can change at any time"
	}
	for _, id := range c.itemsRead(nil, read) {
		if payer := moving[c.Item(id)]; payer != nil {
			return fmt.Sprintf("%q is changed over time by the %s %q", id, payer.Kind(), payer.base().ID)
		}
	}
	return ""
}

// trendOf says how what is read can move while no rate changes. A balance that is used counts as rising too, as a
// search looks at its peak.
func (c *Content) trendOf(read formula.Read, moving map[Item]Item) formula.Trend {
	isFedPayer := func(g *Generator) bool { return g.Fed && g.Pays.has(read.ID) }
	if c.whyNotSteady(read, moving) == "" ||
		read.Kind == formula.Rate && !slices.ContainsFunc(c.Generators, isFedPayer) {
		return formula.Constant
	}
	return formula.Rising
}

type dependents struct {
	formulas   []*Formula
	generators []int
}

// Dependents returns the steady formulas that read an item, and the places of the generators whose rates have them.
func (c *Content) Dependents(id string) (formulas []*Formula, generators []int) {
	if d := c.dependents[id]; d != nil {
		return d.formulas, d.generators
	}
	return nil, nil
}

func (c *Content) indexFormula(f *formula.Formula) {
	if c.dependents == nil {
		c.dependents = map[string]*dependents{}
	}
	seen := map[string]bool{}
	for _, read := range f.Reads() {
		for _, id := range c.itemsRead(f, read) {
			if c.dependents[id] == nil {
				c.dependents[id] = new(dependents)
			}
			if !seen[id] {
				seen[id] = true
				c.dependents[id].formulas = append(c.dependents[id].formulas, (*Formula)(f))
			}
		}
	}
}

func (c *Content) indexTargets() {
	if c.dependents == nil {
		return
	}
	targets := map[*Formula][]int{}
	for place, g := range c.Generators {
		for _, e := range slices.Concat(c.everywhere, g.targeted) {
			for _, f := range e.formulas() {
				targets[f] = append(targets[f], place)
			}
		}
	}
	for _, d := range c.dependents {
		for _, f := range d.formulas {
			d.generators = append(d.generators, targets[f]...)
		}
		slices.Sort(d.generators)
		d.generators = slices.Compact(d.generators)
	}
}
