package game

import (
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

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
		Payout:      f.optional("payout").amount(one),
		Bonus:       f.optional("bonus").amount(amount.Amount{}),
		Speed:       f.optional("speed").amount(one),
		Automate:    f.optional("automate").flag(),
		Group:       f.optional("group").id(),
		OfflineCap:  f.optional("offline_cap").optionalDuration(),
		OfflineRate: f.optional("offline_rate").amount(amount.Amount{}),
		Max: parseBundle(f.optional("max"), func(p pair) amount.Amount {
			// A currency's own effects are read before its max may be, and are refused anyway.
			if currency, ok := reference[*Currency](c, p.key, "currency"); ok && currency.Max.Cmp(amount.Ceiling()) == 0 {
				p.key.failf("%q has no max to raise", currency.ID)
			}
			return p.value.amount(one)
		}),
	}
	if !slices.ContainsFunc(effectKinds, func(key string) bool { return f.optional(key).present() || f.excused(key) }) {
		n.failf("an effect needs one of %v", effectKinds)
	}
	if effect.Group != "" && !slices.Contains(c.Groups, effect.Group) {
		f.optional("group").failf("the content's groups do not list %q%s", effect.Group, ident.Suggest(effect.Group, slices.Values(c.Groups)))
	}
	if effect.OfflineCap > 0 && c.Offline.Cap == nil {
		f.optional("offline_cap").failf("the content has no offline.cap to raise")
	}
	if cost := f.optional("cost"); cost.present() {
		if effect.Cost = cost.positive(one); effect.Cost.Cmp(one) > 0 {
			cost.failf("cost is a discount, so it is at most 1: write 0.9 for 10%% off")
		}
	}
	if target := f.optional("target"); target.present() {
		effect.Target = c.parseTarget(target, !effect.Cost.IsZero() && !effect.changesRates())
	}
	return effect
}

func (c contentParser) parseTarget(n node, upgradesToo bool) (target []string) {
	names := n.oneOrMany()
	if len(names) == 0 {
		n.failf("target names no generator; leave the key out to mean all")
	}
	target = []string{}
	for _, name := range names {
		_, ok := c.Item(name.Value).(*Upgrade)
		if ok = ok && upgradesToo; !ok {
			_, ok = reference[*Generator](c, name, "generator")
		}
		if ok && slices.Contains(target, name.Value) {
			name.failf("target names %q twice", name.Value)
		} else if ok {
			target = append(target, name.Value)
		}
	}
	return target
}
