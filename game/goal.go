package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
)

// Condition is met once all of its amounts are.
type Condition struct {
	// Earned is of currencies, over the instance's life.
	Earned Bundle `json:"earned,omitempty"`
	// Count is of generators.
	Count Bundle `json:"count,omitempty"`
}

// Goal is an item that is reached when its conditions are first met, once it is active. It is active when its
// Requires has been met.
type Goal struct {
	Base
	Condition
	Effects []Effect `json:"effects,omitempty"`
	Reward  Bundle   `json:"reward,omitempty"`

	RewardFormulas Formulas `json:"reward_formulas,omitempty"`
	Since          Since    `json:"since,omitzero"`
	// Every is the period after which it is reset, or "".
	Every Period `json:"every,omitempty"`
}

// Since holds the amounts that a goal counts from when it became active.
type Since struct {
	Earned Bundle `json:"earned,omitempty"`
	Spent  Bundle `json:"spent,omitempty"`
	// Done is of units bought, offers redeemed, and starts.
	Done Bundle `json:"done,omitempty"`
}

// IsZero reports whether it counts nothing.
func (s Since) IsZero() bool { return len(s.Earned)+len(s.Spent)+len(s.Done) == 0 }

// Kind returns "goal".
func (*Goal) Kind() string { return "goal" }

func (g *Goal) needsOnlyEarned() bool {
	return len(g.Count)+len(g.Requires) == 0 && g.Since.IsZero() && g.When == nil && len(g.Earned) > 0
}

var goalConditions = []string{"earned", "count", "since", "when", "requires"}

func (c contentParser) parseGoal(g *Goal, n node) {
	f := c.itemFields(g, n, append([]string{"effects", "reward", "every"}, goalConditions...)...)
	g.Condition = c.parseCondition(f)
	g.Effects = c.parseEffects(f.optional("effects"), nil)
	reward := c.parseReward(f.optional("reward"), g)
	g.Reward, g.RewardFormulas = reward.fixed, reward.formulas
	g.Every = parsePeriod(f.optional("every"))
	g.When = c.parseWhen(f.optional("when"), place{
		owner: g.ID, steadyBecause: "the instant at which the goal is met could not be found",
	})
	g.Requires = c.parseRequires(f.optional("requires"), func(key node) {
		c.steadyKeys = append(c.steadyKeys, key)
		if key.Value == g.ID {
			key.forbidf("%s cannot require itself", g.ID)
		}
	})
	if since := f.optional("since"); since.present() {
		g.Since = c.parseSince(since)
	}
	hasNone := len(g.Earned)+len(g.Count)+len(g.Requires) == 0 && g.Since.IsZero() && !f.optional("when").present()
	if hasNone && !slices.ContainsFunc(goalConditions, f.excused) {
		c.keys[g].forbidf("a goal needs one of %v", goalConditions)
	}
}

func (c contentParser) parseCondition(f fields) Condition {
	return Condition{
		Earned: c.parseCurrencies(f.optional("earned")),
		Count: parseBundle(f.optional("count"), func(p pair) amount.Amount {
			reference[*Generator](c, p.key, "generator")
			return p.value.whole(one)
		}),
	}
}

func (c contentParser) parseCurrencies(n node) Bundle {
	return parseBundle(n, func(p pair) amount.Amount {
		reference[*Currency](c, p.key, "currency")
		return p.value.positive(one)
	})
}

func (c contentParser) parseSince(n node) Since {
	f := n.fields("earned", "spent", "done")
	return Since{
		Earned: c.parseCurrencies(f.optional("earned")),
		Spent:  c.parseCurrencies(f.optional("spent")),
		Done: parseBundle(f.optional("done"), func(p pair) amount.Amount {
			switch item, _ := reference[Item](c, p.key, "item"); item.(type) {
			case *Currency, *Goal, *Table:
				p.key.failf("the %s %q is never bought, redeemed or started, so done cannot count it",
					item.Kind(), p.key.Value)
			case *Generator, *Upgrade, *Boost, *Timer, *Offer:
			}
			p.value.positive(one)
			return p.value.whole(one)
		}),
	}
}
