package game

import (
	"cmp"
	"errors"
	"math/big"
	"slices"
	"strconv"
)

// maxFlows bounds the work of one tick.
const maxFlows = 256

// Turnover is what a flow or a repeat generator uses and gives at one offline rate, if nothing runs short.
type Turnover struct {
	// Uses is that of one cycle.
	Uses Bundle
	// Needs and Gives are those of one tick of a flow. What it gives of a generator is for each unit, and so is all
	// that a flow gives which is Fed.
	Needs, Gives Bundle
}

func (g *Generator) isFlow() bool { return g.Mode == ModeFlow }

// turnover takes the factor on the payout of each unit, and the speed in millionths.
func (c *Content) turnover(g *Generator, count *big.Int, each fraction, speed int64, offline fraction) *Turnover {
	units := fraction{count, bigOne}
	roundedUp := func(by fraction) (uses Bundle) {
		for _, entry := range g.Uses {
			uses = append(uses, Entry{entry.ID, by.ceil6(entry.Amount.Millionths()).Capped()})
		}
		return uses
	}
	t := &Turnover{Uses: roundedUp(units.times(offline))}
	if !g.isFlow() {
		return t
	}
	pace := offline.times(fraction{mul(big.NewInt(speed), big.NewInt(g.tick)), mul(million, big.NewInt(g.Cycle))})
	t.Needs = roundedUp(units.times(pace))
	for _, entry := range g.Pays {
		factor := each.times(pace)
		if _, made := c.items[entry.ID].(*Generator); !made && !g.Fed {
			factor = factor.times(units)
		}
		t.Gives = append(t.Gives, Entry{entry.ID, factor.floor6(entry.Amount.Millionths()).Capped()})
	}
	return t
}

// parseUsage reads the keys of flows and repeat generators. The mode has been read.
func (c contentParser) parseUsage(g *Generator, f fields) {
	g.tick = c.game.Tick
	c.HaltsOrActs = c.HaltsOrActs || g.Mode == ModeRepeat
	g.Uses = c.parseCurrencies(f.optional("uses"))
	for _, used := range g.Uses {
		c.users[used.ID] = g
	}
	g.Stoppable = f.optional("stoppable").flag()
	g.Slot = f.optional("slot").name()
	g.Priority = scalar(f.optional("priority"), 0, func(text string) (int64, error) {
		priority, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return 0, errors.New("write a whole number, such as 1 or -1")
		}
		return priority, nil
	})
	switch {
	case len(g.Uses) > 0 && !g.isFlow() && g.Mode != ModeRepeat:
		f.optional("uses").failf("only a generator of mode flow or repeat uses anything up")
	case g.Priority != 0 && !g.isFlow():
		f.optional("priority").failf("only a generator of mode flow has a priority")
	case g.Stoppable && !g.isFlow():
		f.optional("stoppable").failf("only a generator of mode flow is stoppable; one of mode repeat always is")
	case g.Slot != "" && g.Mode != ModeRepeat:
		f.optional("slot").failf("only a generator of mode repeat has a slot")
	}
}

func (c contentParser) checkFlowChain(members []*Generator) {
	for _, g := range members {
		if !g.isFlow() {
			c.keys[g].failf("%q is in a chain with flows, so it needs mode: flow too", g.ID)
		} else if len(g.Uses) > 0 {
			c.keys[g].failf("%q makes a generator or is made by one, so it cannot have uses: its growth would have "+
				"no closed form; let another flow use that currency", g.ID)
		}
		c.checkMakesNotItself(g)
	}
}

// feeds reports whether a flow pays something that another uses.
func (g *Generator) feeds(other *Generator) bool {
	return slices.ContainsFunc(other.Uses, func(used Entry) bool { return g.Pays.has(used.ID) })
}

// orderFlows has each flow go after all that feed it, and otherwise by priority and id.
func (c contentParser) orderFlows() {
	waiting := slices.DeleteFunc(slices.Clone(c.Generators), func(g *Generator) bool { return !g.isFlow() })
	if len(waiting) > maxFlows {
		c.keys[waiting[maxFlows]].failf("a content has at most %d flows", maxFlows)
		return
	}
	slices.SortFunc(waiting, func(a, b *Generator) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
	})
	feeders := map[*Generator][]*Generator{}
	for _, g := range waiting {
		feeders[g] = slices.DeleteFunc(slices.Clone(waiting), func(other *Generator) bool { return !other.feeds(g) })
	}
	for len(waiting) > 0 {
		free := slices.IndexFunc(waiting, func(g *Generator) bool { return len(feeders[g]) == 0 })
		if free < 0 {
			c.refuseLoop(waiting[0], feeders)
			return
		}
		next := waiting[free]
		c.Flows, waiting = append(c.Flows, slices.Index(c.Generators, next)), slices.Delete(waiting, free, free+1)
		for _, g := range waiting {
			feeders[g] = slices.DeleteFunc(feeders[g], func(other *Generator) bool { return other == next })
		}
	}
}

// refuseLoop goes back from a flow that is never free to go, until it is in a loop.
func (c contentParser) refuseLoop(g *Generator, feeders map[*Generator][]*Generator) {
	for range len(feeders) {
		g = feeders[g][0]
	}
	if feeders[g][0] == g {
		c.keys[g].failf("the flow %q uses what it pays; write only the net amount", g.ID)
		return
	}
	c.keys[g].failf("the flow %q uses what %q pays, which leads back to it, so none of them could go first; "+
		"write only the net amount, or make one step an offer", g.ID, feeders[g][0].ID)
}

// checkUses makes sure that what becomes of a used currency can be foreseen.
func (c contentParser) checkUses() {
	for _, user := range c.Generators {
		for _, used := range user.Uses {
			if c.body.owner.mistakes.Full() {
				return
			}
			currency, _ := c.Item(used.ID).(*Currency)
			switch {
			case currency == nil:
			case currency.Shared:
				c.keys[user].forbidf("%q cannot use the shared currency %q, as all instances would race for it; "+
					"let an offer trade it for a currency of the content", user.ID, used.ID)
			case len(currency.Effects) > 0:
				c.keys[user].forbidf("%q has effects, so %q cannot use it", used.ID, user.ID)
			default:
				c.checkRivals(user, used.ID)
			}
		}
	}
}

// checkRivals checks all else that pays or uses a currency over time.
func (c contentParser) checkRivals(user *Generator, id string) {
	remedy := "only flows that are not made may pay it"
	isRival := func(g *Generator) bool { return g.paysOrDrops(id) && (!g.isFlow() || g.Fed) }
	if !user.isFlow() {
		remedy = "only other generators of its slot may pay or use it; work that runs side by side is for flows"
		isRival = func(g *Generator) bool {
			if g == user {
				return g.paysOrDrops(id)
			}
			return (g.paysOrDrops(id) || g.Uses.has(id)) && (g.Slot != user.Slot || g.Slot == "")
		}
	}
	var rival Item
	if i := slices.IndexFunc(c.Generators, isRival); i >= 0 {
		rival = c.Generators[i]
	}
	for _, t := range c.Timers {
		if (t.Repeat || t.Continuous) && t.Reward.has(id) {
			rival = t
		}
	}
	if rival != nil {
		c.keys[user].forbidf("%q uses %q, which the %s %q also changes over time, so when it runs short could not be "+
			"foreseen; %s", user.ID, id, rival.Kind(), rival.base().ID, remedy)
	}
}

// UserOf returns a flow or a repeat generator that uses a currency up, or nil. Its users are all of one mode.
func (c *Content) UserOf(id string) *Generator { return c.users[id] }

func (c *Content) isUsed(id string) bool { return c.users[id] != nil }
