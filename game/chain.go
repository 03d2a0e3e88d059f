package game

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// The limits that keep the pattern of a chain quick to work out.
const (
	maxChainLength = 16
	maxRoundCycles = 250_000
)

// Chain is a set of generators that make each other. Unless they are flows, all run
// at one speed, so the order in which their cycles complete repeats every round.
type Chain struct {
	// Members holds their places among the content's generators.
	Members []int
	// Round is the least common multiple of their cycles, or 0 for flows.
	Round int64
}

// made returns the generators that one makes.
func (c *Content) made(by *Generator) (made []*Generator) {
	for _, entry := range by.Pays {
		if g, ok := c.items[entry.ID].(*Generator); ok {
			made = append(made, g)
		}
	}
	return made
}

func (c contentParser) linkChains() {
	linked := map[*Generator][]*Generator{}
	for _, maker := range c.Generators {
		for _, g := range c.made(maker) {
			g.Fed = true
			linked[g] = append(linked[g], maker)
			linked[maker] = append(linked[maker], g)
		}
	}
	for _, first := range c.Generators {
		if first.Chain != nil || linked[first] == nil {
			continue
		}
		first.Chain = new(Chain)
		members := []*Generator{first}
		for i := 0; i < len(members); i++ {
			for _, g := range linked[members[i]] {
				if g.Chain == nil {
					g.Chain, members = first.Chain, append(members, g)
				}
			}
		}
		if len(members) > maxChainLength && !c.body.owner.isStored {
			c.keys[first].forbidf("%q is in a chain of %d generators; the limit is %d",
				first.ID, len(members), maxChainLength)
			continue
		}
		for _, g := range members {
			first.Chain.Members = append(first.Chain.Members, slices.Index(c.Generators, g))
		}
		if slices.ContainsFunc(members, (*Generator).isFlow) {
			c.checkFlowChain(members)
			c.FlowChains = append(c.FlowChains, first.Chain)
			continue
		}
		for _, g := range members {
			if !c.body.owner.isStored {
				c.checkMember(g, members)
			}
		}
		c.measureRound(first.Chain, members)
		c.Chains = append(c.Chains, first.Chain)
	}
}

func (c contentParser) checkMember(g *Generator, members []*Generator) {
	if g.Mode != ModeAuto {
		c.keys[g].forbidf("%q is in a chain of generators, whose pattern repeats only if all have mode auto", g.ID)
	}
	if len(g.Drops) > 0 {
		c.keys[g].forbidf("%q is in a chain of generators, so it cannot have drops", g.ID)
	}
	c.checkMakesNotItself(g)
	for _, e := range slices.Concat(c.everywhere, g.targeted) {
		left := slices.IndexFunc(members, func(other *Generator) bool {
			return e.Target != nil && !slices.Contains(e.Target, other.ID)
		})
		if (!e.speed.isOne() || e.SpeedFormula != nil) && left >= 0 {
			c.place(e).forbidf("this speed effect must target a whole chain, or its pattern would not repeat; "+
				"add %q to the target", members[left].ID)
		}
		if len(c.made(g)) > 0 && (e.PayoutFormula != nil || e.BonusFormula != nil) {
			c.place(e).forbidf("this formula could have %q make a fraction of a generator; "+
				"use a whole factor, a target without it, or mode: flow", g.ID)
		}
		_, byBalance := e.source.(*Currency)
		if len(c.made(g)) > 0 && (!e.Payout.IsWhole() || !e.Bonus.IsWhole() || byBalance && !e.Bonus.IsZero()) {
			c.place(e).forbidf("this effect would have %q make a fraction of a generator; "+
				"use a whole factor, a target without it, or mode: flow", g.ID)
		}
	}
}

func (c contentParser) checkMakesNotItself(g *Generator) {
	for reached, i := c.made(g), 0; i < len(reached); i++ {
		if reached[i] == g {
			c.keys[g].forbidf("%q makes itself, and such growth has no closed form", g.ID)
			break
		}
		for _, next := range c.made(reached[i]) {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
}

func (c contentParser) measureRound(chain *Chain, members []*Generator) {
	round, cycles := big.NewInt(1), new(big.Int)
	for _, g := range members {
		cycle := big.NewInt(g.Cycle)
		round.Mul(round, cycle.Quo(cycle, new(big.Int).GCD(nil, nil, round, cycle)))
	}
	for _, g := range members {
		cycles.Add(cycles, new(big.Int).Quo(round, big.NewInt(g.Cycle)))
	}
	chain.Round = round.Int64()
	c.roundCycles += one.Times(cycles).UnitsUpTo(maxRoundCycles)
	if cycles.Cmp(big.NewInt(maxRoundCycles)) > 0 || round.Cmp(big.NewInt(duration.Max)) > 0 {
		c.keys[members[0]].forbidf("the cycles of the chain of %q line up again only after %s of them; "+
			"the limit is 250,000, within 36500d. Choose cycles that divide each other more",
			members[0].ID, one.Times(cycles).Short())
	}
}

// CrossesThreshold reports whether a rise of a generator's count passes a
// milestone, its first unit or the ceiling.
func (c *Content) CrossesThreshold(g *Generator, from, to amount.Amount) bool {
	next := c.NextThreshold(g, from)
	return from.Cmp(next) < 0 && to.Cmp(next) >= 0
}

// NextThreshold returns the first of those above a count, or else the ceiling.
func (c *Content) NextThreshold(g *Generator, count amount.Amount) amount.Amount {
	if count.IsZero() {
		return one
	}
	next := amount.Ceiling()
	for _, milestones := range [][]Milestone{g.Milestones, c.Milestones} {
		for i := range milestones {
			if count.Cmp(milestones[i].At) < 0 {
				next = next.Min(milestones[i].At)
			}
		}
	}
	return next
}
