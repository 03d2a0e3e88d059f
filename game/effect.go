package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Effect changes how generators work, what things cost, or an instance's limits.
type Effect struct {
	// Target is nil for every generator of the content.
	Target   []string      `json:"target,omitempty"`
	Payout   amount.Amount `json:"payout"`
	Bonus    amount.Amount `json:"bonus"`
	Speed    amount.Amount `json:"speed"`
	Automate bool          `json:"automate"`
	// Group is the group within which Payout and Speed add, or "".
	Group string `json:"group,omitempty"`
	// Cost is a factor on the cost of the targets, or 0 for none.
	Cost amount.Amount `json:"cost,omitzero"`
	// Max, OfflineCap and OfflineRate are added to those of the content.
	Max         Bundle        `json:"max,omitempty"`
	OfflineCap  int64         `json:"offline_cap,omitempty"`
	OfflineRate amount.Amount `json:"offline_rate,omitzero"`
	// A formula counts once while its source applies. Its plain field then has the value that changes nothing.
	PayoutFormula *Formula `json:"payout_formula,omitempty"`
	BonusFormula  *Formula `json:"bonus_formula,omitempty"`
	SpeedFormula  *Formula `json:"speed_formula,omitempty"`
}

func (e *Effect) formulas() []*Formula {
	return slices.DeleteFunc([]*Formula{e.PayoutFormula, e.BonusFormula, e.SpeedFormula},
		func(f *Formula) bool { return f == nil })
}

func (e *Effect) changesRates() bool {
	return e.Automate || e.Payout.Cmp(one) != 0 || e.Speed.Cmp(one) != 0 || !e.Bonus.IsZero() || len(e.formulas()) > 0
}

func (e *Effect) changesLimits() bool {
	return len(e.Max) > 0 || e.OfflineCap > 0 || !e.OfflineRate.IsZero()
}

// Holdings is what an instance has, as far as effects depend on it. Formulas count only if it also has the method
// Evaluate(*Formula) amount.Amount, as projector.Instance does.
type Holdings interface {
	// Quantity returns a currency's balance, a generator's count, an upgrade's
	// level, the number of a boost's active copies, or 1 for a goal that is reached.
	Quantity(Item) amount.Amount
}

// sourcedEffect is an effect with what gives it.
type sourcedEffect struct {
	Effect
	// source is nil for the content's own effects and milestones.
	source Item
	// counted holds the generators that must each number milestone, if it is one.
	counted             []*Generator
	milestone           amount.Amount
	payout, speed, cost fraction
}

// times returns how often the effect applies.
func (e *sourcedEffect) times(holdings Holdings) amount.Amount {
	if e.counted == nil && e.source != nil {
		return holdings.Quantity(e.source)
	}
	for _, g := range e.counted {
		if holdings.Quantity(g).Cmp(e.milestone) < 0 {
			return amount.Amount{}
		}
	}
	return one
}

var effectKinds = []string{"payout", "bonus", "speed", "automate", "cost", "max", "offline_cap", "offline_rate"}

func (c contentParser) parseEffects(n node, defaultTarget []string) []Effect {
	var effects []Effect
	for _, entry := range n.list() {
		effects = append(effects, c.parseEffect(entry, defaultTarget))
	}
	return effects
}

func (c contentParser) parseEffect(n node, defaultTarget []string) Effect {
	f := n.fields(append([]string{"target", "group"}, effectKinds...)...)
	effect := Effect{
		Target:      defaultTarget,
		Automate:    f.optional("automate").flag(),
		Group:       f.optional("group").id(),
		OfflineCap:  f.optional("offline_cap").optionalDuration(),
		OfflineRate: f.optional("offline_rate").amount(amount.Amount{}),
		Max: parseBundle(f.optional("max"), func(p pair) amount.Amount {
			// A currency's own effects are read before its max may be, and are refused anyway.
			currency, ok := reference[*Currency](c, p.key, "currency")
			if ok && currency.Max.Cmp(amount.Ceiling()) == 0 {
				p.key.forbidf("%q has no max to raise", currency.ID)
			}
			return p.value.amount(one)
		}),
	}
	effect.Payout, effect.PayoutFormula = c.parseFactor(f.optional("payout"), one)
	effect.Bonus, effect.BonusFormula = c.parseFactor(f.optional("bonus"), amount.Amount{})
	effect.Speed, effect.SpeedFormula = c.parseFactor(f.optional("speed"), one)
	if !slices.ContainsFunc(effectKinds, func(key string) bool { return f.optional(key).present() || f.excused(key) }) {
		n.forbidf("an effect needs one of %v", effectKinds)
	}
	if effect.Group != "" && !slices.Contains(c.Groups, effect.Group) {
		f.optional("group").forbidf("the content's groups do not list %q%s",
			effect.Group, ident.Suggest(effect.Group, slices.Values(c.Groups)))
	}
	if effect.OfflineCap > 0 && c.Offline.Cap == nil {
		f.optional("offline_cap").forbidf("the content has no offline.cap to raise")
	}
	if cost := f.optional("cost"); cost.present() {
		effect.Cost = cost.positive(one)
		if effect.Cost.Cmp(one) > 0 {
			cost.forbidf("cost is a discount, so it is at most 1: write 0.9 for 10%% off")
		}
	}
	if target := f.optional("target"); target.present() {
		effect.Target = c.parseTarget(target, &effect)
	}
	return effect
}

// parseFactor reads an amount or a formula.
func (c contentParser) parseFactor(n node, neutral amount.Amount) (amount.Amount, *Formula) {
	if n.isFormula() {
		return neutral, c.parseFormula(n, place{steadyBecause: "a catch-up would have to stop at each change of it"})
	}
	return n.amount(neutral), nil
}

// parseTarget takes generators and, for a mere discount, all else that has a cost. Of a tag, it takes those among
// its items.
func (c contentParser) parseTarget(n node, effect *Effect) []string {
	isDiscount := !effect.Cost.IsZero() && !effect.changesRates()
	names := n.oneOrMany()
	if len(names) == 0 {
		n.forbidf("target names no generator; leave the key out to mean all")
	}
	fits := func(id string) bool {
		_, isGenerator := c.Item(id).(*Generator)
		return isGenerator || isDiscount && discountsOn(c.Item(id)) != nil
	}
	for i, name := range names {
		if slices.ContainsFunc(names[:i], func(other node) bool { return other.Value == name.Value }) {
			name.forbidf("target names %q twice", name.Value)
		}
	}
	return c.expandTags(names, fits, "generator")
}

// place returns where an effect's source is declared.
func (c contentParser) place(e *sourcedEffect) node {
	switch {
	case e.source != nil:
		return c.keys[e.source]
	case e.milestone.IsZero() && c.body.optional("effects").present():
		return c.body.optional("effects")
	}
	return c.body.optional("milestones")
}

// indexEffects files each effect under what it applies to.
func (c *Content) indexEffects() {
	c.index(sourcedEffect{}, c.Effects)
	for _, currency := range c.Currencies {
		c.index(sourcedEffect{source: currency}, currency.Effects)
	}
	for _, g := range c.Generators {
		for _, m := range g.Milestones {
			c.index(sourcedEffect{source: g, counted: []*Generator{g}, milestone: m.At}, m.Effects)
		}
	}
	for _, m := range c.Milestones {
		c.index(sourcedEffect{counted: c.Generators, milestone: m.At}, m.Effects)
	}
	for _, u := range c.Upgrades {
		c.index(sourcedEffect{source: u}, u.Effects)
	}
	for _, b := range c.Boosts {
		c.index(sourcedEffect{source: b}, b.Effects)
	}
	for _, g := range c.Goals {
		c.index(sourcedEffect{source: g}, g.Effects)
	}
	for _, g := range c.Generators {
		g.sharedDiscounts = c.sharedDiscounts
	}
}

func (c *Content) index(origin sourcedEffect, effects []Effect) {
	for _, e := range effects {
		sourced := origin
		sourced.Effect = e
		sourced.payout, sourced.speed, sourced.cost = lowestTerms(e.Payout), lowestTerms(e.Speed), fractionOne
		if e.changesLimits() {
			c.onLimits = append(c.onLimits, &sourced)
		}
		if e.changesRates() {
			c.indexRateEffect(&sourced)
		}
		if !e.Cost.IsZero() {
			discount := origin
			discount.Effect = Effect{Target: e.Target}
			discount.payout, discount.speed, discount.cost = fractionOne, fractionOne, lowestTerms(e.Cost)
			c.indexDiscount(&discount)
		}
	}
}

func (c *Content) indexRateEffect(e *sourcedEffect) {
	if e.Target == nil {
		c.everywhere = append(c.everywhere, e)
	}
	for _, id := range e.Target {
		if g, ok := c.items[id].(*Generator); ok {
			g.targeted = append(g.targeted, e)
		}
	}
}
