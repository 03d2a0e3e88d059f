package bots

import (
	"cmp"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

// turns has the repeat generators of a slot take turns. It holds the visit in which each was last started.
type turns map[*game.Generator]int64

// choose keeps, of the moves that start work, the one in each slot that has waited longest. It lets what runs go on
// until the next visit.
func (t turns) choose(c *game.Content, in wire.Instance, moves []move, visit int64) []move {
	generatorOf := func(m move) *game.Generator { return c.Item(m.request.Item).(*game.Generator) }
	slotOf := func(g *game.Generator) string { return cmp.Or(g.Slot, " "+g.ID) }
	chosen := map[string]*game.Generator{}
	for _, m := range moves {
		if m.kind != startWork {
			continue
		}
		if g := generatorOf(m); chosen[slotOf(g)] == nil || t[g] < t[chosen[slotOf(g)]] {
			chosen[slotOf(g)] = g
		}
	}
	for _, g := range c.Generators {
		if t[g] == visit && in.Generators[g.ID].Running {
			delete(chosen, slotOf(g))
		}
	}
	for _, g := range chosen {
		t[g] = visit
	}
	return slices.DeleteFunc(moves, func(m move) bool {
		return m.kind == startWork && chosen[slotOf(generatorOf(m))] != generatorOf(m)
	})
}
