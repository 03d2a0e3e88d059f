package game

import (
	"cmp"
	"slices"
)

// workBudget is catchup.MaxWork.
const workBudget = 1_000_000

// workOfTry estimates the work after an accepted try, when a catch-up works every rate out again.
// The weights lie above what a search of random games finds.
func (c contentParser) workOfTry() int64 {
	items := 10 + 4*len(c.Generators) + 10*len(c.Flows) + 28*len(c.tries) + 4*len(c.formulas) + 2*len(c.Goals)
	return int64(items) + c.roundCycles/2
}

// checkWorkOfTries keeps an absence within the work of one request.
func (c contentParser) checkWorkOfTries() {
	if most := max(workBudget/c.workOfTry(), 1); len(c.tries) > 0 && c.Offline.MostTries() > most {
		c.tries[0].node.forbidf("in a content of this size, %d tries in one absence could take more work than one "+
			"request may; set offline.actions to at most %d", c.Offline.MostTries(), most)
	}
	c.checkWorkOfWarps()
}

// checkWorkOfWarps keeps a try within the work of one request. A warp is one event, which no part can end in.
func (c contentParser) checkWorkOfWarps() {
	for _, placed := range c.tries {
		offer, ok := c.Item(placed.timer.Do.Item).(*Offer)
		if !ok || offer.Warp == 0 {
			continue
		}
		var generators []string
		for _, g := range c.Generators {
			generators = append(generators, g.ID)
		}
		steps := c.stepsIn(generators)
		work := c.workOfSteps(steps)
		if count := placed.timer.Do.Count; len(offer.Reset) > 0 && count != "" && count != "1" {
			work *= c.Offline.MostTries()
		}
		if steps > 0 && work > workBudget {
			placed.node.forbidf("its warp could pass %d milestones, which takes more work than one request may; "+
				"leave %q to the player, or give the generators that others make fewer milestones", steps, offer.ID)
		}
	}
}

// reviewWorkOfResets only warns, as few games reach all again after every try.
func (r reviewer) reviewWorkOfResets() {
	var resets []string
	var first *Timer
	for _, placed := range r.tries {
		if own := r.resetBy(placed.timer); len(own) > 0 {
			resets, first = append(resets, own...), cmp.Or(first, placed.timer)
		}
	}
	again := r.stepsIn(slices.Compact(slices.Sorted(slices.Values(resets))))
	if most := max(workBudget/r.workOfSteps(again), 1); again > 0 && r.Offline.MostTries() > most {
		r.warnf(first, "is among timers that may reset %d milestones and goals, so a return could take "+
			"seconds; to be safe, set offline.actions to at most %d", again, most)
	}
}

func (c contentParser) resetBy(timer *Timer) []string {
	if offer, ok := c.Item(timer.Do.Item).(*Offer); ok {
		return offer.Reset
	}
	if timer.Do.Action == "prestige" {
		return c.ResetByPrestige
	}
	return nil
}

// stepsIn counts the milestones and goals among some items that production may reach. Each is a step of its own.
func (c contentParser) stepsIn(ids []string) (count int64) {
	for _, id := range ids {
		if g, ok := c.Item(id).(*Generator); ok && g.Fed {
			count += int64(len(g.Milestones) + len(c.Milestones))
		} else if _, ok := c.Item(id).(*Goal); ok {
			count++
		}
	}
	return count
}

// workOfSteps estimates the work of a try that leads to so many steps.
func (c contentParser) workOfSteps(steps int64) int64 { return (c.workOfTry() + steps) * (1 + steps) }
