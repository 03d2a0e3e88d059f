package game

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/text/mistake"
)

// warnings lists the designs that players can farm or that cheat them. The game must have no mistakes.
func (g *gameParser) warnings(name string) []string {
	found := &mistake.List{File: name}
	var reviewers []reviewer
	for i, c := range g.contents {
		r := reviewer{c, found}
		reviewers = append(reviewers, r)
		r.reviewPayouts()
		r.reviewPrices()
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

// firstShared returns the first shared currency that a bundle has any of, or "".
func (r reviewer) firstShared(b Bundle) string {
	for _, entry := range b {
		if r.shared[entry.ID] != nil && !entry.Amount.IsZero() {
			return entry.ID
		}
	}
	return ""
}

// resets reports whether a prestige returns an item to its installed state.
func (r reviewer) resets(id string) bool {
	item, own := r.items[id]
	return own && r.Prestige != nil && id != r.Prestige.Currency && !item.base().Keep
}

// reviewPayouts looks for shared currency that a player can have again and again for nothing.
func (r reviewer) reviewPayouts() {
	for _, t := range r.Timers {
		// Starting over gains a repeating timer nothing.
		if paid := r.firstShared(t.Reward); paid != "" && t.Autostart && !t.Repeat && r.resets(t.ID) {
			r.warnf(t, "starts again with each prestige, and pays the shared currency %q each time; give it keep: true",
				paid)
		}
		if t.Cost != nil {
			r.reviewPayout(t, t.Cost, t.Reward, "make it an offer with a cooldown or a daily_limit")
		}
	}
	for _, o := range r.Offers {
		if o.isUnlimited() {
			r.reviewPayout(o, o.Cost, o.Reward, "give it a cooldown or a daily_limit")
			if o.Warp > 0 && len(o.Cost) == 0 {
				r.warnf(o, "is a free warp without limit; give it a cost, a cooldown or a daily_limit")
			}
		}
	}
}

func (r reviewer) reviewPayout(item Item, cost, reward Bundle, remedy string) {
	paid := r.firstShared(reward)
	beyondStart := func(e Entry) bool {
		currency, own := r.items[e.ID].(*Currency)
		return !own || currency.Start.Cmp(e.Amount) < 0
	}
	const restored = "pays the shared currency %q for a start balance that each %s restores; %s"
	switch {
	case paid == "" || slices.ContainsFunc(cost, beyondStart):
	case len(cost) == 0:
		r.warnf(item, "is free and pays the shared currency %q without limit; %s", paid, remedy)
	case !slices.ContainsFunc(cost, func(e Entry) bool { return !r.resets(e.ID) }):
		r.warnf(item, restored, paid, "prestige", fmt.Sprintf("give %q keep: true", cost[0].ID))
	case r.Schedule != nil && r.Schedule.Every > 0:
		r.warnf(item, restored, paid, "occurrence of the event",
			"have it cost more than that, or pay it as a final reward")
	}
}

// reviewPurchases looks for what is paid for in shared currency and then taken by a prestige.
func (r reviewer) reviewPurchases() {
	bought := func(item Item, cost Bundle) {
		if price := r.firstShared(cost); price != "" && r.resets(item.base().ID) {
			r.warnf(item, "is bought with the shared currency %q and lost at prestige; give it keep: true", price)
		}
	}
	sells := func(item Item, cost, reward Bundle) {
		for _, given := range reward {
			if price := r.firstShared(cost); price != "" && !given.Amount.IsZero() && r.resets(given.ID) {
				r.warnf(item, "sells %q for the shared currency %q, and it is lost at prestige; give %[1]q keep: true",
					given.ID, price)
			}
		}
	}
	for _, g := range r.Generators {
		bought(g, g.Cost)
	}
	for _, u := range r.Upgrades {
		bought(u, u.Cost)
	}
	for _, b := range r.Boosts {
		bought(b, b.Cost)
	}
	for _, t := range r.Timers {
		bought(t, t.Cost)
		sells(t, t.Cost, t.Reward)
	}
	for _, o := range r.Offers {
		sells(o, o.Cost, o.Reward)
	}
}
