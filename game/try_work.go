package game

import "slices"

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
}

// reviewWorkOfResets only warns, as few games reach all again after every try.
func (r reviewer) reviewWorkOfResets() {
	again := int64(r.reachedAgain())
	most := max(workBudget/((r.workOfTry()+again)*(1+again)), 1)
	if again > 0 && r.Offline.MostTries() > most {
		r.warnf(r.tries[0].timer, "is among timers that may reset %d milestones and goals, so a return could take "+
			"seconds; to be safe, set offline.actions to at most %d", again, most)
	}
}

// reachedAgain counts the milestones and goals that production may reach anew after each try, if one resets.
// Each of those is a step of its own.
func (c contentParser) reachedAgain() (count int) {
	var resets []string
	for _, placed := range c.tries {
		if offer, ok := c.Item(placed.timer.Do.Item).(*Offer); ok {
			resets = append(resets, offer.Reset...)
		} else if placed.timer.Do.Action == "prestige" {
			resets = append(resets, c.ResetByPrestige...)
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(resets))) {
		if g, ok := c.Item(id).(*Generator); ok && g.Fed {
			count += len(g.Milestones) + len(c.Milestones)
		} else if _, ok := c.Item(id).(*Goal); ok {
			count++
		}
	}
	return count
}
