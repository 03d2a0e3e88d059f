package game

import (
	"github.com/idlewell/idlewell/game/amount"
)

// Condition is met once all of its amounts are.
type Condition struct {
	// Earned is of currencies, over the instance's life.
	Earned Bundle `json:"earned,omitempty"`
	// Count is of generators.
	Count Bundle `json:"count,omitempty"`
}

// Goal is an item that is reached once, when its condition is first met.
type Goal struct {
	Base
	Condition
	Effects []Effect `json:"effects,omitempty"`
	Reward  Bundle   `json:"reward,omitempty"`
}

// Kind returns "goal".
func (*Goal) Kind() string { return "goal" }

func (c contentParser) parseGoal(g *Goal, n node) {
	f := itemFields(g, n, "earned", "count", "effects", "reward")
	g.Condition = c.parseCondition(f)
	g.Effects = c.parseEffects(f.optional("effects"), nil)
	g.Reward = c.parseReward(f.optional("reward"))
	if len(g.Earned)+len(g.Count) == 0 && !f.excused("earned") && !f.excused("count") {
		c.keys[g].forbidf("a goal needs earned, count or both")
	}
}

func (c contentParser) parseCondition(f fields) Condition {
	return Condition{
		Earned: parseBundle(f.optional("earned"), func(p pair) amount.Amount {
			reference[*Currency](c, p.key, "currency")
			return p.value.positive(one)
		}),
		Count: parseBundle(f.optional("count"), func(p pair) amount.Amount {
			reference[*Generator](c, p.key, "generator")
			return p.value.whole(one)
		}),
	}
}
