package game

import (
	"errors"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/formula"
)

// maxActingTimers bounds the tries that a catch-up must foresee at each step.
const maxActingTimers = 32

// Try is an action that a timer tries for the player. Its fields are those of a request.
type Try struct {
	Action string `json:"action"`
	Item   string `json:"item,omitempty"`
	// Count is a whole number or "max", and "" for 1.
	Count string `json:"count,omitempty"`
}

// CountsSingly reports whether each unit of an item is decided by itself, and so counts as one try.
func CountsSingly(item Item) bool {
	if priced, ok := item.(graded); ok {
		return priced.pricing().CostFormulas != nil || item.base().When != nil
	}
	_, isOffer := item.(*Offer)
	return isOffer
}

type placedTry struct {
	timer *Timer
	node  node
}

func (c contentParser) parseTry(t *Timer, n node) *Try {
	f := n.fields("action", "item", "count")
	try := &Try{Action: choice(f.required("action"), "buy", "redeem", "start", "collect", "prestige")}
	if try.Action != "prestige" {
		if item, ok := reference[Item](c, f.required("item"), "item"); ok {
			try.Item = item.base().ID
		}
	} else if item := f.optional("item"); item.present() {
		item.failf("a prestige takes no item")
	}
	try.Count = scalar(f.optional("count"), "", parseCount)
	if try.Count != "" && try.Action != "buy" && try.Action != "redeem" {
		f.optional("count").failf("only buy and redeem take a count")
	}
	if !t.Repeat || t.Continuous || t.Refill || len(t.Reward) > 0 {
		n.failf("a timer with do needs repeat: true, and has no reward, refill or continuous")
	}
	c.tries, c.HaltsOrActs = append(c.tries, placedTry{t, n}), true
	return try
}

func parseCount(text string) (string, error) {
	count, err := amount.Parse(text)
	switch {
	case text == "max":
		return text, nil
	case err != nil || count.IsZero() || !count.IsWhole():
		return "", errors.New(`write a whole number above 0, or "max"`)
	case count.Cmp(one) == 0:
		return "", nil
	}
	return count.String(), nil
}

// checkTries makes sure that each try can succeed, and that its next success can be foreseen. Formulas are linked.
func (c contentParser) checkTries() {
	c.checkWorkOfTries()
	for i, placed := range c.tries {
		do := placed.timer.Do
		item := c.Item(do.Item)
		switch {
		case i == maxActingTimers:
			placed.node.forbidf("a content has at most %d timers with do", maxActingTimers)
		case do.Action == "prestige" && c.Prestige == nil:
			placed.node.failf("the content has no prestige; for an offer that resets, write action: redeem")
		case item == nil:
		case !takes(item, do):
			placed.node.failf("a player cannot %s the %s %q like this, so neither can a timer", do.Action, item.Kind(),
				do.Item)
		case c.isTooMany(item, do):
			placed.node.forbidf("each unit is one try, so its count is at most offline.actions and 1,000")
		default:
			if why := c.whyNotForeseeable(placed.timer, item); why != "" {
				placed.node.forbidf("the next success of this try could not be foreseen, as %s", why)
			}
		}
	}
}

// isTooMany reports whether a try's count could never be accepted, as each of its units counts as a try.
func (c contentParser) isTooMany(item Item, do *Try) bool {
	count, err := amount.Parse(do.Count)
	return CountsSingly(item) && err == nil && count.Cmp(amount.New(min(c.Offline.MostTries(), defaultActions))) > 0
}

// takes reports whether an item could ever accept a try.
func takes(item Item, do *Try) bool {
	switch item := item.(type) {
	case *Generator:
		return do.Action == "buy" && item.Cost != nil || do.Action == "collect" && item.Mode == ModeCollect ||
			do.Action == "start" && (item.Mode == ModeStart || item.Mode == ModeRepeat || item.Stoppable)
	case *Upgrade:
		return do.Action == "buy" && item.Cost != nil
	case *Boost:
		return do.Action == "buy" && item.Cost != nil && do.Count == ""
	case *Timer:
		return do.Action == "start" && item.Cost != nil
	case *Offer:
		return do.Action == "redeem" && !item.Backend
	case *Currency, *Goal, *Table:
	}
	return false
}

func (c contentParser) whyNotForeseeable(t *Timer, item Item) string {
	const remedy = "reads streak or what is not steady; say that with requires"
	g, isGenerator := item.(*Generator)
	needsUnlocking := !isGenerator || t.Do.Action == "buy" || g.Mode == ModeRepeat
	if when := item.base().When; needsUnlocking && when != nil && !isSteady(when) {
		return "the item's when " + remedy
	}
	if flat, ok := item.(flatPriced); ok {
		if _, formulas := flat.flatCost(); !areSteady(formulas) {
			return "the item's cost " + remedy
		}
	}
	if offer, ok := item.(*Offer); ok {
		return c.whyOfferIsNotForeseeable(t, offer)
	}
	return ""
}

func isSteady(f *Formula) bool { return f.parsed().Use().IsSteady }

func areSteady(formulas Formulas) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(formulas)), func(f *Formula) bool { return !isSteady(f) })
}

func (c contentParser) whyOfferIsNotForeseeable(t *Timer, o *Offer) string {
	if o.Schedule != nil && o.Schedule.Duration < t.Duration {
		return "the offer is open for less than the timer's duration; shorten that"
	}
	cost, reward := costOf(o), rewardOf(o)
	for _, id := range slices.Sorted(maps.Keys(o.RewardFormulas)) {
		f := o.RewardFormulas[id]
		mayLapse := f.parsed().Use().Trend&formula.Falling != 0 || slices.ContainsFunc(f.parsed().Reads(),
			func(read formula.Read) bool {
				return read.Kind == formula.Streak || read.Kind == formula.Quantity &&
					slices.ContainsFunc(c.itemsRead(nil, read), c.isUsed)
			})
		if len(cost) > 0 && len(o.Reset) == 0 && mayLapse && len(o.Reward.Map()) == 0 {
			return "waiting may take the offer's reward to nothing; give it a constant part"
		}
	}
	isPlain := len(o.Reset) == 0 && o.Warp == 0 && areSteady(o.RewardFormulas) &&
		!slices.ContainsFunc(reward, func(id string) bool {
			currency, _ := c.Item(id).(*Currency)
			return slices.Contains(cost, id) || c.isUsed(id) && currency.Max.Cmp(amount.Ceiling()) < 0
		})
	if t.Do.Count != "" && t.Do.Count != "max" && len(cost)+len(o.Requires) > 0 && !isPlain {
		return "each redemption changes what the next one needs; write count: max"
	}
	return ""
}
