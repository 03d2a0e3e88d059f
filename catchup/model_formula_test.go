package catchup_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
)

// modelFormula is what one of the drawn games' formulas means, in Go. The model parses none.
type modelFormula func(in *modelInstance, n int64) *big.Rat

func truth(is bool) *big.Rat {
	if is {
		return whole(1)
	}
	return whole(0)
}

var (
	factors = map[string]modelFormula{
		"=1 + u1 / 3": func(in *modelInstance, _ int64) *big.Rat {
			return add(whole(1), quo(in.quantity("u1"), whole(3)))
		},
		"=[1, 1.5, 2][trophies]": func(in *modelInstance, _ int64) *big.Rat {
			return big.NewRat(2+min(units(in.sum("trophies")), 2), 2)
		},
		"=min(0.5 + vip / 2, 2)": func(in *modelInstance, _ int64) *big.Rat {
			return lesser(quo(add(whole(1), in.quantity("vip")), whole(2)), whole(2))
		},
		"=if(bought(g1) > o1 + b1 + t1, 2, 0.5)": func(in *modelInstance, _ int64) *big.Rat {
			if whole(in.generators["g1"].priced).Cmp(add(in.quantity("o1"),
				add(in.quantity("b1"), in.quantity("t1")))) > 0 {
				return whole(2)
			}
			return big.NewRat(1, 2)
		},
	}
	prices = map[string]modelFormula{
		"=2 + n * n / 3": func(_ *modelInstance, n int64) *big.Rat { return big.NewRat(6+n*n, 3) },
		"=n ^ 3":         func(_ *modelInstance, n int64) *big.Rat { return whole(n * n * n) },
	}
	anyAmounts = map[string]modelFormula{
		"=min(rate(cash) / 70, 9)": func(in *modelInstance, _ int64) *big.Rat {
			return lesser(quo(in.rate("cash"), whole(70)), whole(9))
		},
		"=min(run(cash) / 7, 5)": func(in *modelInstance, _ int64) *big.Rat {
			return lesser(quo(sub(in.earned.get("cash"), in.earnedBeforeRun.get("cash")), whole(7)), whole(5))
		},
		"=min(1 + o1, 3)": func(in *modelInstance, _ int64) *big.Rat {
			return lesser(add(whole(1), in.quantity("o1")), whole(3))
		},
	}
	steadyConditions = map[string]modelFormula{
		"=vip >= 2": func(in *modelInstance, _ int64) *big.Rat { return truth(in.quantity("vip").Cmp(whole(2)) >= 0) },
		"=trophies + u1 >= 2": func(in *modelInstance, _ int64) *big.Rat {
			return truth(units(add(in.sum("trophies"), in.quantity("u1"))) >= 2)
		},
	}
	anyConditions = map[string]modelFormula{
		"=works < 9": func(in *modelInstance, _ int64) *big.Rat {
			return truth(in.sum("works").Cmp(whole(9)) < 0)
		},
		"=earned(cash) >= 5": func(in *modelInstance, _ int64) *big.Rat {
			return truth(in.earned.get("cash").Cmp(whole(5)) >= 0)
		},
		"=not b1": func(in *modelInstance, _ int64) *big.Rat { return truth(in.quantity("b1").Sign() == 0) },
	}
	streaks = map[string]modelFormula{
		"=[1, 5][streak - 1]": func(_ *modelInstance, streak int64) *big.Rat { return whole(1 + 4*min(streak-1, 1)) },
	}
)

// meanings has them all. Some of them need it, so it is filled in afterwards.
var meanings = map[string]modelFormula{}

func init() {
	for _, some := range []map[string]modelFormula{factors, prices, anyAmounts, steadyConditions, anyConditions,
		streaks} {
		maps.Copy(meanings, some)
	}
}

// value works a formula out. n is its n or its streak.
func (in *modelInstance) value(f *game.Formula, n int64) *big.Rat {
	return floor6(meanings[f.String()](in, n))
}

// amounts works out a cost or a reward.
func (in *modelInstance) amounts(fixed game.Bundle, formulas game.Formulas, n int64) exactAmounts {
	all := exactAmountsOf(fixed)
	for id, f := range formulas {
		all[id] = in.value(f, n)
		if _, isCurrency := in.Item(id).(*game.Currency); !isCurrency {
			all[id] = whole(units(all[id]))
		}
	}
	return all
}

func (in *modelInstance) sum(tag string) *big.Rat {
	total := whole(0)
	for id := range in.ItemIDs() {
		if slices.Contains(game.BaseOf(in.Item(id)).Tags, tag) {
			total = add(total, in.quantity(id))
		}
	}
	return total
}

func (in *modelInstance) rate(currency string) *big.Rat {
	total, away := whole(0), in.away
	in.away = false
	for _, def := range in.Generators {
		g, tick := in.generators[def.ID], in.model.game.Tick
		switch {
		case def.Mode == game.ModeFlow && !g.stopped:
			each := mul(exactAmountsOf(def.Pays).get(currency), in.factor(def))
			each = mul(each, mul(in.speed(def), big.NewRat(tick, def.Cycle)))
			gives := floor6(mul(g.count, each))
			if def.Fed {
				gives = mul(add(g.count, g.rest.get(def.ID)), floor6(each))
			}
			total = add(total, mul(gives, big.NewRat(1000, tick)))
		case def.Mode == game.ModeFlow:
		case in.automated(def), def.Mode == game.ModeRepeat && g.running:
			total = add(total, mul(in.payout(def).get(currency), mul(in.speed(def), big.NewRat(1000, def.Cycle))))
		}
	}
	in.away = away
	return total
}

func (in *modelInstance) isLocked(item game.Item) bool {
	when := game.BaseOf(item).When
	isLocked := len(in.lacks(item)) > 0 || when != nil && in.value(when, 0).Sign() == 0
	if isLocked {
		in.model.missing = in.lacks(item)
	}
	return isLocked
}

// modelRoll pins the digits of chance, on which stored records depend.
func modelRoll(series string, n, limit int64) int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "1 %s %d", series, n))
	return new(big.Int).Mod(new(big.Int).SetBytes(digest[:]), big.NewInt(limit)).Int64()
}

// draw replaces the tables of a reward with what they give. A drawn table has at most one entry with pity.
func (in *modelInstance) draw(reward exactAmounts) exactAmounts {
	m, given := in.model, exactAmounts{}
	for _, id := range slices.Sorted(maps.Keys(reward)) {
		def, isTable := in.Item(id).(*game.Table)
		if !isTable {
			given.add(id, reward[id])
			continue
		}
		for key, left := in.ID+"."+id, units(reward[id]); left > 0 && !m.isBlind; left-- {
			entry := rolledEntry(def, key, m.draws[key])
			m.draws[key]++
			m.misses[key]++
			if rare := def.Entries[len(def.Entries)-1]; m.misses[key] == rare.Within {
				entry = rare
			}
			if entry.Within > 0 {
				m.misses[key] = 0
			}
			given.addAll(in.draw(in.amounts(entry.Reward, entry.RewardFormulas, 0)))
		}
	}
	return given
}

func rolledEntry(def *game.Table, key string, n int64) game.TableEntry {
	var ends []int64
	var total int64
	for _, entry := range def.Entries {
		total += entry.Weight.Millionths().Int64()
		ends = append(ends, total)
	}
	place, _ := slices.BinarySearch(ends, modelRoll(key, n, total)+1)
	return def.Entries[place]
}

// drop counts one cycle, and pays the drops that fall on it.
func (in *modelInstance) drop(def *game.Generator) {
	if len(def.Drops) == 0 || in.away && in.offlineRate().Sign() == 0 {
		return
	}
	key := in.name + "." + def.ID
	cycle := in.model.cycles[key]
	in.model.cycles[key]++
	for i, drop := range def.Drops {
		if modelRoll(fmt.Sprint(key, " ", i), cycle/drop.OneIn, drop.OneIn) == cycle%drop.OneIn {
			in.credit(exactAmountsOf(drop.Reward))
		}
	}
}
