package game

import (
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

func (c contentParser) parseCurrency(currency *Currency, n node) {
	f := n.fields("start", "max", "effects", "keep")
	currency.Keep = f.optional("keep").flag()
	currency.Start = f.optional("start").amount(amount.Amount{})
	currency.Max = f.optional("max").amount(amount.Ceiling())
	for _, entry := range f.optional("effects").list() {
		effect := c.parseEffect(entry, nil)
		if effect.Automate || effect.Payout.Cmp(one) != 0 || effect.Speed.Cmp(one) != 0 || !effect.Cost.IsZero() || effect.changesLimits() {
			entry.failf("a currency's effect can only be a bonus")
		}
		currency.Effects = append(currency.Effects, effect)
	}
}

func (c contentParser) parseGenerator(g *Generator, n node) {
	f := n.fields("cycle", "pays", "start", "cost", "growth", "mode", "holds", "milestones", "keep", "requires")
	g.Cycle = f.required("cycle").duration(duration.Second)
	g.Pays = parseBundle(f.required("pays"), func(p pair) amount.Amount {
		if _, makes := c.Item(p.key.Value).(*Generator); makes {
			return p.value.whole(one)
		}
		c.checkSteadyCurrency(p.key, "a generator")
		return p.value.amount(one)
	})
	g.Start = f.optional("start").whole(amount.Amount{})
	g.Pricing = c.parsePricing(f)
	if cost := f.optional("cost"); cost.present() {
		if len(g.Cost) == 0 {
			cost.failf("a generator cannot be free: give it a cost, or leave the key out so that it is not for sale")
		}
		checkFirstPrice(g, cost)
	}
	g.Mode = choice(f.optional("mode"), ModeAuto, ModeStart, ModeCollect)
	if g.Holds = f.optional("holds").whole(one); g.Holds.IsZero() {
		f.optional("holds").failf("holds must be above 0")
	}
	g.Milestones = c.parseMilestones(f.optional("milestones"), []string{g.ID})
	c.parseBase(&g.Base, f, g.Cost)
}

// parseBase reads the keys that all items for sale have.
func (c contentParser) parseBase(b *Base, f fields, cost Bundle) {
	b.Keep = f.optional("keep").flag()
	b.Requires = parseBundle(f.optional("requires"), func(p pair) amount.Amount {
		if item, _ := reference[Item](c, p.key, "item"); p.key.Value == b.ID || cost.has(p.key.Value) {
			p.key.failf("%s cannot require itself, or a currency that it costs", b.ID)
		} else if _, isOffer := item.(*Offer); isOffer {
			p.key.failf("nobody has an offer, so it cannot be required")
		}
		return p.value.positive(one)
	})
	if len(b.Requires) > 0 {
		c.Lockable = append(c.Lockable, b.ID)
	}
}

func (c contentParser) parseMilestones(n node, defaultTarget []string) (milestones []Milestone) {
	for _, entry := range n.list() {
		m := entry.fields("at", "effects")
		milestones = append(milestones, Milestone{m.required("at").whole(one), c.parseEffects(m.required("effects"), defaultTarget)})
	}
	return milestones
}

func (c contentParser) parseUpgrade(u *Upgrade, n node) {
	f := n.fields("effects", "cost", "growth", "max_level", "keep", "requires")
	u.Effects = c.parseEffects(f.optional("effects"), nil)
	u.Pricing = c.parsePricing(f)
	u.MaxLevel = f.optional("max_level").upTo(maxLevel, 1)
	c.parseBase(&u.Base, f, u.Cost)
}

func (c contentParser) parseBoost(b *Boost, n node) {
	f := n.fields("duration", "effects", "cost", "stacking", "max_duration", "max_stacks", "keep", "requires")
	b.Duration = f.required("duration").duration(duration.Second)
	b.Effects = c.parseEffects(f.optional("effects"), nil)
	b.Cost = c.parseCost(f.optional("cost"))
	b.Stacking = choice(f.optional("stacking"), StackingExtend, StackingRefresh, StackingStack)
	b.MaxDuration = f.optional("max_duration").duration(duration.Max)
	b.MaxStacks = f.optional("max_stacks").upTo(maxStacks, 10)
	c.parseBase(&b.Base, f, b.Cost)
}

func (c contentParser) parseTimer(t *Timer, n node) {
	f := n.fields(
		"duration", "reward", "cost", "continuous", "repeat", "autostart", "refill", "quiet", "finish",
		"keep", "requires",
	)
	length := f.required("duration")
	t.Duration = length.duration(c.game.Tick)
	if err := duration.CheckMultiple(t.Duration, c.game.Tick); err != nil {
		length.failf("duration: %v", err)
	}
	t.Cost = c.parseCost(f.optional("cost"))
	t.Continuous, t.Repeat, t.Autostart = f.optional("continuous").flag(), f.optional("repeat").flag(), f.optional("autostart").flag()
	t.Refill, t.Quiet = f.optional("refill").flag(), f.optional("quiet").flag()
	if t.Repeat = t.Repeat || t.Refill; t.Continuous || t.Repeat {
		t.Reward = parseBundle(f.optional("reward"), func(p pair) amount.Amount {
			c.checkSteadyCurrency(p.key, "a repeating or continuous timer")
			return p.value.amount(one)
		})
	} else {
		t.Reward = c.parseReward(f.optional("reward"))
	}
	if finish := f.optional("finish"); finish.present() {
		terms := finish.fields("cost", "per")
		if t.Finish = (&Finish{c.parseCost(terms.required("cost")), terms.optional("per").optionalDuration()}); t.Continuous || t.Repeat {
			finish.failf("only a timer that neither repeats nor is continuous can be finished")
		}
	}
	c.parseBase(&t.Base, f, t.Cost)
}

func (c contentParser) parseReward(n node) Bundle {
	return parseBundle(n, func(p pair) amount.Amount {
		switch item, _ := reference[Item](c, p.key, "item"); item.(type) {
		case *Timer, *Goal, *Offer:
			p.key.failf("a reward cannot name a timer, a goal or an offer")
		case *Generator, *Upgrade, *Boost:
			return p.value.whole(one)
		}
		return p.value.amount(one)
	})
}

func (c contentParser) parsePricing(f fields) Pricing {
	growth := f.optional("growth").amount(one)
	if growth.Cmp(one) < 0 || growth.Cmp(amount.New(maxGrowth)) > 0 {
		f.optional("growth").failf("growth must be from 1 to %d", maxGrowth)
		growth = one
	}
	cost := c.parseCost(f.optional("cost"))
	return Pricing{Cost: cost, Growth: growth, growth: lowestTerms(growth), next: &priceTable{cost: cost}}
}

func (c contentParser) parseCost(n node) Bundle {
	if n.present() && isNull(n.Node) {
		n.failf("cost has no value: write {} for free, or leave the key out so that it is not for sale")
	}
	return parseBundle(n, func(p pair) amount.Amount {
		reference[*Currency](c, p.key, "currency")
		return p.value.positive(one)
	})
}

// parseBundle returns nil only if the key is absent.
func parseBundle(n node, parseEntry func(pair) amount.Amount) Bundle {
	if !n.present() {
		return nil
	}
	bundle := Bundle{}
	for _, p := range n.pairs() {
		bundle = append(bundle, Entry{p.key.Value, parseEntry(p)})
	}
	slices.SortFunc(bundle, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	return bundle
}

// checkSteadyCurrency checks what something pays over and over. If that changed
// the payouts, a catch-up would have to step through each payment.
func (c contentParser) checkSteadyCurrency(key node, payer string) {
	if currency, ok := reference[*Currency](c, key, "currency"); ok && len(currency.Effects) > 0 {
		key.failf("%q has effects, so %s cannot pay it", currency.ID, payer)
	}
}

// reference resolves an id that must name an item of type T.
func reference[T Item](c contentParser, n node, kind string) (item T, ok bool) {
	id := n.id()
	if id == "" {
		return item, false
	}
	found := c.Item(id)
	if item, ok = found.(T); ok || n.mistakes.Full() {
		return item, ok
	}
	if found != nil {
		n.failf("the %s %q cannot stand here, only a %s", found.Kind(), id, kind)
		return item, false
	}
	n.failf("unknown %s %q%s", kind, id, ident.Suggest(id, func(yield func(string) bool) {
		for other := range c.ItemIDs() {
			if _, fits := c.Item(other).(T); fits && !yield(other) {
				return
			}
		}
	}))
	return item, false
}
