package game

import (
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/duration"
	"github.com/idlewell/idlewell/internal/ident"
)

func (c contentParser) parseCurrency(currency *Currency, n node) {
	f := n.fields("start", "max", "effects", "keep")
	currency.Keep = f.optional("keep").flag()
	currency.Start = f.optional("start").amount(amount.Amount{})
	currency.Max = f.optional("max").amount(amount.Ceiling())
	for _, entry := range f.optional("effects").list() {
		effect := c.parseEffect(entry, nil)
		if effect.Automate || effect.Payout.Cmp(one) != 0 || effect.Speed.Cmp(one) != 0 {
			entry.failf("a currency's effect can only be a bonus")
		}
		currency.Effects = append(currency.Effects, effect)
	}
}

func (c contentParser) parseGenerator(g *Generator, n node) {
	f := n.fields("cycle", "pays", "start", "cost", "growth", "mode", "holds", "milestones", "keep")
	g.Keep = f.optional("keep").flag()
	g.Cycle = f.required("cycle").duration(duration.Second)
	g.Pays = parseBundle(f.required("pays"), func(p pair) amount.Amount {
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
	for _, entry := range f.optional("milestones").list() {
		m := entry.fields("at", "effects")
		g.Milestones = append(g.Milestones, Milestone{m.required("at").whole(one), c.parseEffects(m.required("effects"), []string{g.ID})})
	}
}

func (c contentParser) parseUpgrade(u *Upgrade, n node) {
	f := n.fields("effects", "cost", "growth", "max_level", "keep")
	u.Keep = f.optional("keep").flag()
	u.Effects = c.parseEffects(f.optional("effects"), nil)
	u.Pricing = c.parsePricing(f)
	u.MaxLevel = f.optional("max_level").upTo(maxLevel, 1)
}

func (c contentParser) parseBoost(b *Boost, n node) {
	f := n.fields("duration", "effects", "cost", "stacking", "max_duration", "max_stacks", "keep")
	b.Keep = f.optional("keep").flag()
	b.Duration = f.required("duration").duration(duration.Second)
	b.Effects = c.parseEffects(f.optional("effects"), nil)
	b.Cost = c.parseCost(f.optional("cost"))
	b.Stacking = choice(f.optional("stacking"), StackingExtend, StackingRefresh, StackingStack)
	b.MaxDuration = f.optional("max_duration").duration(duration.Max)
	b.MaxStacks = f.optional("max_stacks").upTo(maxStacks, 10)
}

func (c contentParser) parseTimer(t *Timer, n node) {
	f := n.fields("duration", "reward", "cost", "continuous", "repeat", "autostart", "keep")
	t.Keep = f.optional("keep").flag()
	length := f.required("duration")
	t.Duration = length.duration(c.tick)
	if err := duration.CheckMultiple(t.Duration, c.tick); err != nil {
		length.failf("duration: %v", err)
	}
	t.Cost = c.parseCost(f.optional("cost"))
	t.Continuous, t.Repeat, t.Autostart = f.optional("continuous").flag(), f.optional("repeat").flag(), f.optional("autostart").flag()
	t.Reward = parseBundle(f.optional("reward"), func(p pair) amount.Amount {
		if t.Continuous || t.Repeat {
			c.checkSteadyCurrency(p.key, "a repeating or continuous timer")
			return p.value.amount(one)
		}
		switch item, _ := reference[Item](c, p.key, "item"); item.(type) {
		case *Timer:
			p.key.failf("a reward cannot name a timer")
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
	return Pricing{Cost: c.parseCost(f.optional("cost")), Growth: growth, growth: lowestTerms(growth)}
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

func (c contentParser) parseEffects(n node, defaultTarget []string) []Effect {
	var effects []Effect
	for _, entry := range n.list() {
		effects = append(effects, c.parseEffect(entry, defaultTarget))
	}
	return effects
}

func (c contentParser) parseEffect(n node, defaultTarget []string) Effect {
	f := n.fields("target", "payout", "bonus", "speed", "automate")
	effect := Effect{
		Target:   defaultTarget,
		Payout:   f.optional("payout").amount(one),
		Bonus:    f.optional("bonus").amount(amount.Amount{}),
		Speed:    f.optional("speed").amount(one),
		Automate: f.optional("automate").flag(),
	}
	if !slices.ContainsFunc([]string{"payout", "bonus", "speed", "automate"}, func(key string) bool {
		return f.optional(key).present() || f.excused(key)
	}) {
		n.failf("an effect needs one of payout, bonus, speed and automate")
	}
	target := f.optional("target")
	if !target.present() {
		return effect
	}
	names := target.oneOrMany()
	if len(names) == 0 {
		target.failf("target names no generator; leave the key out to mean all")
	}
	effect.Target = nil
	for _, name := range names {
		if g, ok := reference[*Generator](c, name, "generator"); ok && slices.Contains(effect.Target, g.ID) {
			name.failf("target names %q twice", g.ID)
		} else if ok {
			effect.Target = append(effect.Target, g.ID)
		}
	}
	return effect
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
