package catchup_test

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

var ceiling = amount.Ceiling()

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

func amountOf(a *big.Rat) amount.Amount { return amount.FromMillionths(floor(mul(a, whole(1e6)))) }

func pow(a *big.Rat, n int64) *big.Rat {
	return new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), big.NewInt(n), nil), new(big.Int).Exp(a.Denom(), big.NewInt(n), nil))
}

// purse holds exact amounts by id.
type purse map[string]*big.Rat

func purseOf(b game.Bundle) purse {
	p := purse{}
	for _, entry := range b {
		p[entry.ID] = rat(entry.Amount)
	}
	return p
}

func (p purse) get(id string) *big.Rat {
	if n, ok := p[id]; ok {
		return n
	}
	return whole(0)
}

func (p purse) add(id string, n *big.Rat) { p[id] = add(p.get(id), n) }

func (p purse) addAll(other purse) {
	for id, n := range other {
		p.add(id, n)
	}
}

// effects lists what applies to a generator, each effect as often as it does.
// The bonuses of currencies are not among them.
func (in *modelInstance) effects(target *game.Generator) (all []game.Effect) {
	apply := func(effects []game.Effect, times int64) {
		for _, e := range effects {
			if aims(e, target) {
				all = append(all, slices.Repeat([]game.Effect{e}, int(times))...)
			}
		}
	}
	for _, def := range in.Generators {
		for _, milestone := range def.Milestones {
			if in.generators[def.ID].count >= milestone.At.Units().Int64() {
				apply(milestone.Effects, 1)
			}
		}
	}
	for _, def := range in.Upgrades {
		apply(def.Effects, in.levels[def.ID])
	}
	for _, def := range in.Boosts {
		apply(def.Effects, int64(len(in.boosts[def.ID])))
	}
	return all
}

func aims(e game.Effect, g *game.Generator) bool {
	return e.Target == nil || slices.Contains(e.Target, g.ID)
}

func (in *modelInstance) automated(def *game.Generator) bool {
	return def.Mode == game.ModeAuto || slices.ContainsFunc(in.effects(def), func(e game.Effect) bool { return e.Automate })
}

func (in *modelInstance) speed(def *game.Generator) *big.Rat {
	speed := whole(1)
	for _, e := range in.effects(def) {
		speed = mul(speed, rat(e.Speed))
	}
	return floor6(speed)
}

func (in *modelInstance) payout(def *game.Generator) purse {
	factor, bonus := whole(in.generators[def.ID].count), whole(1)
	for _, e := range in.effects(def) {
		factor, bonus = mul(factor, rat(e.Payout)), add(bonus, rat(e.Bonus))
	}
	for _, c := range in.Currencies {
		for _, e := range c.Effects {
			if aims(e, def) {
				bonus = add(bonus, mul(rat(e.Bonus), in.balances[c.ID]))
			}
		}
	}
	if in.away {
		factor = mul(factor, rat(in.Offline.Rate))
	}
	payout := purseOf(def.Pays)
	for id, pays := range payout {
		payout[id] = floor6(mul(mul(pays, factor), bonus))
	}
	return payout
}

// price returns that of k more, on top of n.
func price(p game.Pricing, n, k int64) purse {
	total := func(cost *big.Rat, n int64) *big.Rat {
		if g := rat(p.Growth); g.Cmp(whole(1)) != 0 {
			return floor6(mul(cost, quo(sub(pow(g, n), whole(1)), sub(g, whole(1)))))
		}
		return mul(cost, whole(n))
	}
	prices := purseOf(p.Cost)
	for id, cost := range prices {
		prices[id] = sub(total(cost, n+k), total(cost, n))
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
	total := largest(func(n *big.Rat) bool { return pow(quo(n, rat(p.Scale)), p.Power.Denom().Int64()).Cmp(bound) <= 0 })
	return sub(total, in.prestiged)
}
