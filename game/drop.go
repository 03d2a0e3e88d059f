package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

const (
	maxDrops = 16
	maxOneIn = 1_000_000_000_000_000
)

// Drop is a reward of currencies that exactly one of each OneIn cycles of a generator pays.
type Drop struct {
	OneIn  int64  `json:"one_in"`
	Reward Bundle `json:"reward"`
}

func (c contentParser) parseDrops(n node) (drops []Drop) {
	for _, entry := range n.list() {
		f := entry.fields("one_in", "reward")
		reward := parseBundle(f.required("reward"), func(p pair) amount.Amount {
			c.checkPaidOverTime(p.key, "a drop")
			return p.value.amount(one)
		})
		drops = append(drops, Drop{f.required("one_in").upTo(maxOneIn, 1), reward})
	}
	if len(drops) > maxDrops {
		n.failf("a generator has at most %d drops", maxDrops)
	}
	return drops
}

func (c contentParser) checkDrops() {
	for _, g := range c.Generators {
		if len(g.Drops) > 0 && g.Mode != ModeAuto && g.Mode != ModeRepeat {
			c.keys[g].forbidf("%q has drops, so its mode must be auto or repeat", g.ID)
		}
	}
}

func (g *Generator) paysOrDrops(id string) bool {
	return g.Pays.has(id) || slices.ContainsFunc(g.Drops, func(d Drop) bool { return d.Reward.has(id) })
}
