package catchup_test

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

var ceiling, one = amount.Ceiling(), amount.New(1)

func whole(n int64) *big.Rat         { return new(big.Rat).SetInt64(n) }
func add(a, b *big.Rat) *big.Rat     { return new(big.Rat).Add(a, b) }
func sub(a, b *big.Rat) *big.Rat     { return new(big.Rat).Sub(a, b) }
func mul(a, b *big.Rat) *big.Rat     { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat     { return new(big.Rat).Quo(a, b) }
func floor(a *big.Rat) *big.Int      { return new(big.Int).Div(a.Num(), a.Denom()) }
func units(a *big.Rat) int64         { return floor(a).Int64() }
func millionths(n *big.Int) *big.Rat { return new(big.Rat).SetFrac(n, big.NewInt(1e6)) }
func floor6(a *big.Rat) *big.Rat     { return millionths(floor(mul(a, whole(1e6)))) }
func rat(a amount.Amount) *big.Rat   { return millionths(a.Millionths()) }

func lesser(a, b *big.Rat) *big.Rat  { return slices.MinFunc([]*big.Rat{a, b}, (*big.Rat).Cmp) }
func greater(a, b *big.Rat) *big.Rat { return slices.MaxFunc([]*big.Rat{a, b}, (*big.Rat).Cmp) }

func amountOf(a *big.Rat) amount.Amount { return amount.FromMillionths(floor(mul(a, whole(1e6)))) }

func pow(a *big.Rat, n int64) *big.Rat {
	return new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), big.NewInt(n), nil),
		new(big.Int).Exp(a.Denom(), big.NewInt(n), nil))
}

// exactAmounts holds exact amounts by id.
type exactAmounts map[string]*big.Rat

func exactAmountsOf(b game.Bundle) exactAmounts {
	p := exactAmounts{}
	for _, entry := range b {
		p[entry.ID] = rat(entry.Amount)
	}
	return p
}

func (p exactAmounts) get(id string) *big.Rat {
	if n, ok := p[id]; ok {
		return n
	}
	return whole(0)
}

func (p exactAmounts) add(id string, n *big.Rat) { p[id] = add(p.get(id), n) }

func (p exactAmounts) addAll(other exactAmounts) {
	for id, n := range other {
		p.add(id, n)
	}
}

// inForce lists each effect as often as it applies. The bonuses of currencies are not among them.
func (in *modelInstance) inForce() []game.Effect {
	if in.fixed != nil {
		return in.fixed
	}
	all := []game.Effect{}
	apply := func(effects []game.Effect, times int64) {
		for i := range times {
			for _, e := range effects {
				all = append(all, in.withValues(e, i == 0))
			}
		}
	}
	apply(in.Effects, 1)
	milestones := func(list []game.Milestone, counted ...*game.Generator) {
		for _, m := range list {
			if !slices.ContainsFunc(counted, func(g *game.Generator) bool {
				return in.generators[g.ID].count.Num().Cmp(m.At.Units()) < 0
			}) {
				apply(m.Effects, 1)
			}
		}
	}
	milestones(in.Milestones, in.Generators...)
	for _, def := range in.Generators {
		milestones(def.Milestones, def)
	}
	for _, def := range in.Upgrades {
		apply(def.Effects, in.levels[def.ID])
	}
	for _, def := range in.Boosts {
		apply(def.Effects, int64(len(in.boosts[def.ID])))
	}
	for _, def := range in.Goals {
		if in.reached[def.ID] {
			apply(def.Effects, 1)
		}
	}
	return all
}

// withValues puts the values of an effect's formulas in their place, for the first level or copy alone.
func (in *modelInstance) withValues(e game.Effect, isFirst bool) game.Effect {
	plain := []*amount.Amount{&e.Payout, &e.Bonus, &e.Speed}
	for i, f := range []*game.Formula{e.PayoutFormula, e.BonusFormula, e.SpeedFormula} {
		if f != nil && isFirst {
			*plain[i] = amountOf(in.value(f, 0))
		}
	}
	return e
}

func (in *modelInstance) offlineRate() *big.Rat {
	rate := rat(in.Offline.Rate)
	for _, e := range in.inForce() {
		if !e.OfflineRate.IsZero() {
			rate = add(rate, rat(e.OfflineRate))
		}
	}
	return rate
}

func (in *modelInstance) raises() exactAmounts {
	raises := exactAmounts{}
	for _, e := range in.inForce() {
		for _, raise := range e.Max {
			raises.add(raise.ID, rat(raise.Amount))
		}
	}
	return raises
}

// product multiplies one factor of each effect on a generator, adding those of a group first.
func (in *modelInstance) product(def *game.Generator, factor func(game.Effect) amount.Amount) *big.Rat {
	product, groups := whole(1), exactAmounts{}
	for _, e := range in.inForce() {
		switch f := factor(e); {
		case !aims(e, def) || f.Cmp(one) == 0:
		case e.Group == "":
			product = mul(product, rat(f))
		default:
			groups.add(e.Group, rat(f))
		}
	}
	for _, sum := range groups {
		product = mul(product, sum)
	}
	return product
}

func aims(e game.Effect, g *game.Generator) bool {
	return e.Target == nil || slices.Contains(e.Target, g.ID)
}

func (in *modelInstance) automated(def *game.Generator) bool {
	if isWork(def) {
		return def.Mode == game.ModeFlow
	}
	return def.Mode == game.ModeAuto || slices.ContainsFunc(in.inForce(), func(e game.Effect) bool {
		return e.Automate && aims(e, def)
	})
}

func (in *modelInstance) speed(def *game.Generator) *big.Rat {
	return floor6(in.product(def, func(e game.Effect) amount.Amount { return e.Speed }))
}

// factor returns what effects multiply a generator's payout by.
func (in *modelInstance) factor(def *game.Generator) *big.Rat {
	bonus := whole(1)
	for _, e := range in.inForce() {
		if !e.Bonus.IsZero() && aims(e, def) {
			bonus = add(bonus, rat(e.Bonus))
		}
	}
	for _, c := range in.Currencies {
		for _, e := range c.Effects {
			if aims(e, def) {
				bonus = add(bonus, mul(rat(e.Bonus), in.balances[c.ID]))
			}
		}
	}
	return mul(bonus, in.product(def, func(e game.Effect) amount.Amount { return e.Payout }))
}

func (in *modelInstance) awayRate() *big.Rat {
	if in.away {
		return in.offlineRate()
	}
	return whole(1)
}

func (in *modelInstance) payout(def *game.Generator) exactAmounts {
	count, factor, rate := in.generators[def.ID].count, in.factor(def), in.awayRate()
	payout := exactAmountsOf(def.Pays)
	for id, pays := range payout {
		switch each := mul(pays, factor); {
		case in.generators[id] != nil && def.Mode != game.ModeFlow:
			payout[id] = mul(mul(count, each), whole(int64(rate.Sign())))
		case def.Fed:
			payout[id] = mul(count, floor6(mul(each, rate)))
		default:
			payout[id] = floor6(mul(count, mul(each, rate)))
		}
	}
	return payout
}

// price returns that of k more of an item, on top of n.
func (in *modelInstance) price(item string, p game.Pricing, n, k int64) exactAmounts {
	discount := whole(1)
	for _, e := range in.inForce() {
		if !e.Cost.IsZero() && (slices.Contains(e.Target, item) || e.Target == nil && in.generators[item] != nil) {
			discount = mul(discount, rat(e.Cost))
		}
	}
	total := func(cost *big.Rat, n int64) *big.Rat {
		if g := rat(p.Growth); g.Cmp(whole(1)) != 0 {
			return floor6(mul(cost, quo(sub(pow(g, n), whole(1)), sub(g, whole(1)))))
		}
		return mul(cost, whole(n))
	}
	discounted := func(id string, cost *big.Rat) *big.Rat {
		cost = greater(floor6(mul(cost, discount)), big.NewRat(1, 1e6))
		if in.generators[id] != nil && !cost.IsInt() {
			return whole(units(cost) + 1)
		}
		return cost
	}
	prices := exactAmountsOf(p.Cost)
	for id, cost := range prices {
		prices[id] = sub(total(discounted(id, cost), n+k), total(discounted(id, cost), n))
	}
	for unit := n; unit < n+k && p.CostFormulas != nil; unit++ {
		for id, cost := range in.amounts(nil, p.CostFormulas, unit) {
			prices.add(id, discounted(id, cost))
		}
	}
	return prices
}

// largest returns the largest n that fits, given that 0 does.
func largest(fits func(n *big.Rat) bool) *big.Rat {
	n := whole(0)
	for fits(add(n, whole(1))) {
		step := whole(1)
		for fits(add(n, add(step, step))) {
			step = add(step, step)
		}
		n = add(n, step)
	}
	return n
}

func (in *modelInstance) prestigeGain() *big.Rat {
	p := in.Prestige
	if p == nil {
		return whole(0)
	}
	// n ≤ scale × x^(a/b) exactly if (n / scale)ᵇ ≤ xᵃ.
	bound := pow(quo(in.earned.get(p.From), rat(p.Divisor)), p.Power.Num().Int64())
	total := largest(func(n *big.Rat) bool {
		return pow(quo(n, rat(p.Scale)), p.Power.Denom().Int64()).Cmp(bound) <= 0
	})
	return sub(total, in.prestiged)
}

func (in *modelInstance) flatPrice(item string, fixed game.Bundle, formulas game.Formulas) exactAmounts {
	var cost game.Bundle
	for id, n := range in.amounts(fixed, formulas, 0).aboveZero() {
		cost = append(cost, game.Entry{ID: id, Amount: n})
	}
	return in.price(item, game.Pricing{Cost: cost, Growth: amount.New(1)}, 0, 1)
}

// refund returns what selling so many units gives.
func (in *modelInstance) refund(def *game.Generator, k int64) exactAmounts {
	refund := in.price(def.ID, def.Pricing, in.generators[def.ID].priced-k, k)
	for id, price := range refund {
		refund[id] = floor6(mul(price, rat(*def.Refund)))
		if in.generators[id] != nil {
			refund[id] = whole(units(refund[id]))
		}
	}
	return refund
}

func (in *modelInstance) sellable(def *game.Generator) int64 {
	g := in.generators[def.ID]
	return units(lesser(g.count, sub(whole(g.priced), rat(def.Start))))
}
