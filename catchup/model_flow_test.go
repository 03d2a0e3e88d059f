package catchup_test

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
)

func ceil6(a *big.Rat) *big.Rat { return sub(whole(0), floor6(sub(whole(0), a))) }

func has(b game.Bundle, id string) bool { return exactAmountsOf(b)[id] != nil }

func (in *modelInstance) flowsInOrder() (ordered []*game.Generator) {
	left := slices.DeleteFunc(slices.Clone(in.Generators), func(g *game.Generator) bool {
		return g.Mode != game.ModeFlow
	})
	mustWait := func(g *game.Generator) bool {
		return slices.ContainsFunc(left, func(other *game.Generator) bool {
			return slices.ContainsFunc(g.Uses, func(used game.Entry) bool { return has(other.Pays, used.ID) })
		})
	}
	for len(left) > 0 {
		next := slices.MinFunc(slices.DeleteFunc(slices.Clone(left), mustWait), func(a, b *game.Generator) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
		})
		ordered = append(ordered, next)
		left = slices.DeleteFunc(left, func(g *game.Generator) bool { return g == next })
	}
	return ordered
}

// uses returns what a generator uses up in so many cycles.
func (in *modelInstance) uses(def *game.Generator, cycles *big.Rat) exactAmounts {
	uses := exactAmountsOf(def.Uses)
	for id, each := range uses {
		uses[id] = ceil6(mul(mul(in.generators[def.ID].count, each), cycles))
	}
	return uses
}

// flowTick is what one tick does, before any max.
type flowTick struct {
	paid, used, made, shares exactAmounts
	carries                  map[string]exactAmounts
	ranOut                   []string
}

// nextTick changes nothing.
func (in *modelInstance) nextTick() flowTick {
	t := flowTick{exactAmounts{}, exactAmounts{}, exactAmounts{}, exactAmounts{}, map[string]exactAmounts{}, nil}
	balance := func(id string) *big.Rat { return sub(add(in.quantity(id), t.paid.get(id)), t.used.get(id)) }
	for _, def := range in.flowsInOrder() {
		g := in.generators[def.ID]
		if g.stopped {
			continue
		}
		pace := mul(mul(in.speed(def), big.NewRat(in.model.game.Tick, def.Cycle)), in.awayRate())
		needs, share := in.uses(def, pace), whole(1)
		for id := range needs.aboveZero() {
			share = lesser(share, quo(balance(id), needs[id]))
		}
		for id := range needs.aboveZero() {
			t.used.add(id, ceil6(mul(share, needs[id])))
			if share.Cmp(whole(1)) < 0 && balance(id).Sign() == 0 {
				t.ranOut = append(t.ranOut, id)
			}
		}
		t.shares[def.ID], t.carries[def.ID] = share, exactAmounts{}
		count := g.count
		if def.Fed {
			count = add(count, g.rest.get(def.ID))
		}
		for id, pays := range exactAmountsOf(def.Pays) {
			switch each := mul(mul(pays, in.factor(def)), pace); {
			case in.generators[id] != nil:
				t.made.add(id, mul(count, floor6(each)))
			case def.Fed:
				due := add(mul(count, floor6(each)), g.rest.get(id))
				t.paid.add(id, floor6(due))
				t.carries[def.ID][id] = sub(due, floor6(due))
			default:
				t.paid.add(id, floor6(mul(share, floor6(mul(count, each)))))
			}
		}
	}
	return t
}

func (in *modelInstance) runFlows() {
	t := in.nextTick()
	for id, carries := range t.carries {
		maps.Copy(in.generators[id].rest, carries)
	}
	for id, made := range t.made {
		g := in.generators[id]
		total := add(add(g.count, g.rest.get(id)), made)
		g.count = new(big.Rat).SetInt(floor(total))
		g.rest[id] = sub(total, g.count)
	}
	for id, used := range t.used {
		// What is both paid and used needs no room, and does not fill a store.
		passed := lesser(used, t.paid.get(id))
		t.paid[id] = sub(t.paid.get(id), passed)
		in.earned.add(id, passed)
		in.earnedSince.add(id, passed)
		in.balances.add(id, passed)
		in.consume(id, used)
	}
	in.credit(t.paid)
	for _, id := range t.ranOut {
		in.noteRanOut(id)
	}
}

func (in *modelInstance) consume(id string, n *big.Rat) {
	in.lose(id, n)
	in.consumedSince.add(id, n)
}

func (in *modelInstance) noteRanOut(id string) {
	if _, known := in.ranOut[id]; !known {
		in.ranOut[id] = in.now
	}
}
