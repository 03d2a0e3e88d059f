package game

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/formula"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

// warnings lists the designs that players can farm or that cheat them. The game must have no mistakes.
func (g *gameParser) warnings() []string {
	found := g.body.owner.mistakes.Empty()
	var reviewers []reviewer
	for i, c := range g.contents {
		r := reviewer{c, found}
		reviewers = append(reviewers, r)
		r.reviewPayouts()
		r.reviewPrices()
		r.reviewResets()
		r.reviewTries()
		r.reviewWorkOfResets()
		r.reviewFlows()
		if c.Prestige != nil {
			r.reviewPurchases()
		}
		if c.ID == "main" && i > 0 && !g.body.optional("default").present() {
			at, first := c.body.owner, g.Contents[0].ID
			const why = "warning: %q is the default content, as it comes first; " +
				"write `default: main` or `default: %[1]s`"
			found.Add(at.Line, at.Column, fmt.Sprintf(why, first))
		}
	}
	reviewTrades(reviewers)
	if err := found.Err(); err != nil {
		return strings.Split(err.Error(), "\n")
	}
	return nil
}

type reviewer struct {
	contentParser
	found *mistake.List
}

func (r reviewer) warnf(item Item, format string, args ...any) {
	at := r.keys[item]
	r.found.Add(at.Line, at.Column,
		fmt.Sprintf("warning: the %s %q ", item.Kind(), item.base().ID)+fmt.Sprintf(format, args...))
}

// firstShared returns the first shared currency among some ids, or that a table among them can give, or "".
func (r reviewer) firstShared(ids []string) string {
	seen := map[string]bool{}
	for i := 0; i < len(ids); i++ {
		if r.shared[ids[i]] != nil {
			return ids[i]
		}
		if table, ok := r.items[ids[i]].(*Table); ok && !seen[table.ID] {
			ids, seen[table.ID] = append(slices.Clip(ids), table.given()...), true
		}
	}
	return ""
}

// costOf and rewardOf list the ids that an item's cost and reward name.
func costOf(item Item) []string {
	if item, ok := item.(graded); ok {
		return named(item.pricing().Cost, item.pricing().CostFormulas)
	}
	if item, ok := item.(flatPriced); ok {
		return named(item.flatCost())
	}
	return nil
}

func rewardOf(item Item) []string {
	switch item := item.(type) {
	case *Timer:
		return named(item.Reward, item.RewardFormulas)
	case *Goal:
		return named(item.Reward, item.RewardFormulas)
	case *Offer:
		return named(item.Reward, item.RewardFormulas)
	case *Currency, *Generator, *Upgrade, *Boost, *Table:
	}
	return nil
}

// reviewPayouts looks for shared currency that a player can have again and again for nothing.
func (r reviewer) reviewPayouts() {
	for _, t := range r.Timers {
		// Starting over gains a repeating timer nothing.
		if paid := r.firstShared(rewardOf(t)); paid != "" && t.Autostart && !t.Repeat && r.isResetByPrestige(t.ID) {
			r.warnf(t, "starts again with each prestige, and pays the shared currency %q each time; give it keep: true",
				paid)
		}
		if t.Cost != nil && t.CostFormulas == nil && t.When == nil {
			r.reviewPayout(t, t.Cost, "make it an offer with a cooldown or a daily_limit")
		}
	}
	for _, o := range r.Offers {
		if !o.isUnlimited() || o.CostFormulas != nil || o.holdsItselfBack() {
			continue
		}
		r.reviewPayout(o, o.Cost, "give it a cooldown or a daily_limit")
		if o.Warp > 0 && len(o.Cost) == 0 {
			r.warnf(o, "is a free warp without limit; give it a cost, a cooldown or a daily_limit")
		}
		if len(o.Cost) == 0 && o.paysByRate() {
			r.warnf(o, "pays by the rate of income, free and without limit; give it a cooldown and charges")
		}
	}
}

// holdsItselfBack reports whether redeeming the offer can lock it, or leave it nothing to give.
func (o *Offer) holdsItselfBack() bool {
	return o.When != nil || len(o.Reset) > 0 && (len(o.Requires) > 0 || o.RewardFormulas != nil)
}

func (o *Offer) paysByRate() bool {
	for _, f := range o.RewardFormulas {
		if slices.ContainsFunc(f.parsed().Reads(), func(read formula.Read) bool { return read.Kind == formula.Rate }) {
			return true
		}
	}
	return false
}

// reviewResets looks for an offer whose reset can be farmed, or takes what was paid for in shared currency.
func (r reviewer) reviewResets() {
	for _, o := range r.Offers {
		isFree := o.isUnlimited() && len(costOf(o))+len(o.Requires) == 0 && o.When == nil
		for _, id := range o.Reset {
			item := r.items[id]
			if paid := r.firstShared(rewardOf(item)); paid != "" && isFree {
				r.warnf(o, "is free and resets the %s %q, which then pays the shared currency %q again; "+
					"give it a cost, a when or a limit", item.Kind(), id, paid)
			}
			_, lasts := item.(graded)
			if price := r.firstShared(costOf(item)); price != "" && lasts {
				r.warnf(o, "resets the %s %q, which is bought with the shared currency %q; leave it out of the reset",
					item.Kind(), id, price)
			}
		}
	}
}

func (r reviewer) reviewPayout(item Item, cost Bundle, remedy string) {
	paid := r.firstShared(rewardOf(item))
	beyondStart := func(e Entry) bool {
		currency, own := r.items[e.ID].(*Currency)
		return !own || currency.Start.Cmp(e.Amount) < 0
	}
	const restored = "pays the shared currency %q for a start balance that each %s restores; %s"
	switch {
	case paid == "" || slices.ContainsFunc(cost, beyondStart):
	case len(cost) == 0:
		r.warnf(item, "is free and pays the shared currency %q without limit; %s", paid, remedy)
	case !slices.ContainsFunc(cost, func(e Entry) bool { return !r.isResetByPrestige(e.ID) }):
		r.warnf(item, restored, paid, "prestige", fmt.Sprintf("give %q keep: true", cost[0].ID))
	case r.Schedule != nil && r.Schedule.Every > 0:
		r.warnf(item, restored, paid, "occurrence of the event",
			"have it cost more than that, or pay it as a final reward")
	}
}

// reviewPurchases looks for what is paid for in shared currency and then taken by a prestige.
func (r reviewer) reviewPurchases() {
	for _, id := range slices.Sorted(maps.Keys(r.items)) {
		item := r.items[id]
		price := r.firstShared(costOf(item))
		if price == "" {
			continue
		}
		if r.isResetByPrestige(id) {
			r.warnf(item, "is bought with the shared currency %q and lost at prestige; give it keep: true", price)
		}
		for _, given := range rewardOf(item) {
			if r.isResetByPrestige(given) {
				r.warnf(item, "sells %q for the shared currency %q, and it is lost at prestige; give %[1]q keep: true",
					given, price)
			}
		}
	}
}
