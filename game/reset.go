package game

import "slices"

func (c contentParser) parseReset(o *Offer, n node) []string {
	if !n.present() || isNull(n.Node) {
		return nil
	}
	var names []node
	for _, name := range n.oneOrMany() {
		switch {
		case c.shared[name.Value] != nil:
			name.failf("%q is shared by all contents, so it cannot be reset; an offer can cost it", name.Value)
		case isTable(c.items[name.Value]):
			name.failf("the table %q cannot be reset, or its draws could be rolled again", name.Value)
		default:
			names = append(names, name)
		}
	}
	fits := func(id string) bool { return c.items[id] != nil && !isTable(c.items[id]) }
	return slices.DeleteFunc(c.expandTags(names, fits, "item"), func(id string) bool { return id == o.ID })
}

// isResetByPrestige reports whether a prestige returns an item to its installed state.
func (c *Content) isResetByPrestige(id string) bool {
	switch item := c.items[id]; item.(type) {
	case *Currency, *Generator, *Upgrade, *Boost, *Timer:
		return c.Prestige != nil && id != c.Prestige.Currency && !item.base().Keep
	case *Goal, *Offer, *Table:
	}
	return false
}

// checkResets makes sure that no goal pays again as soon as it is reset.
func (c contentParser) checkResets() {
	const why = "its only condition is lifetime earned, which would be met again at once; write since: {earned: …}"
	for _, goal := range c.Goals {
		if goal.Every != "" && goal.needsOnlyEarned() {
			c.keys[goal].forbidf("the goal %q cannot have every: %s", goal.ID, why)
		}
	}
	for _, offer := range c.Offers {
		for _, id := range offer.Reset {
			if goal, ok := c.items[id].(*Goal); ok && goal.needsOnlyEarned() {
				c.keys[offer].forbidf("%q cannot reset the goal %q: %s", offer.ID, id, why)
			}
		}
	}
}
