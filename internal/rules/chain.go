package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// chains are generators that make each other. They come before generators, which moves the members' progress.
type chains struct{ inert }

type chainKey struct {
	instance string
	chain    *game.Chain
}

// foresee ends the passage with the millisecond in which a count reaches a threshold.
func (chains) foresee(p *passage) int64 {
	length := p.length()
	for _, chain := range p.in.Content.Chains {
		if !p.isCapped {
			length = solverFor(p, chain).firstCrossing(p.in.Rate(chain.Members[0]).Speed, length)
		}
	}
	return length
}

// thresholds returns the next one of each member of a chain that is made and can still grow, or else nil.
func thresholds(in *Instance, chain *game.Chain) []*big.Int {
	next := make([]*big.Int, len(chain.Members))
	for row, index := range chain.Members {
		def := in.Content.Generators[index]
		switch count := in.Generators[def.ID].Count; {
		case !def.Fed || count.Cmp(amount.Ceiling()) >= 0:
		case in.Content.NextThreshold(def, count).Cmp(amount.Ceiling()) == 0:
			next[row] = ceilingUnits
		default:
			next[row] = in.Content.NextThreshold(def, count).Units()
		}
	}
	return next
}

var ceilingUnits = amount.Ceiling().Units()

func (chains) produce(p *passage) {
	if p.isCapped {
		return
	}
	for _, chain := range p.in.Content.Chains {
		takesPart := func(member int) bool { return p.concerns(p.in.Content.Generators[member].Pays) }
		if slices.ContainsFunc(chain.Members, takesPart) {
			runChain(p, chain)
		}
	}
}

func runChain(p *passage, chain *game.Chain) {
	in := p.in
	progress := big.NewInt(in.Rate(chain.Members[0]).Speed)
	progress.Mul(progress, big.NewInt(p.to-p.from))
	rows := solverFor(p, chain).after(progress)
	for row, index := range chain.Members {
		if def := in.Content.Generators[index]; def.Fed {
			count := one.Times(&rows[row])
			p.made.Add(def.ID, count.Sub(in.Generators[def.ID].Count))
		}
		for _, entry := range p.payout(index) {
			if isCurrency(in.Content.Item(entry.ID)) {
				p.pay(game.Bundle{entry}, &rows[len(chain.Members)+row])
			}
		}
	}
}

func solverFor(p *passage, chain *game.Chain) *chainSolver {
	s, key := p.stretch, chainKey{p.in.ID, chain}
	if s.solvers == nil {
		s.solvers = map[chainKey]*chainSolver{}
	}
	if s.solvers[key] == nil {
		s.solvers[key] = newChainSolver(p, chain)
	}
	return s.solvers[key]
}

// book also adds the units that flows made.
func (chains) book(p *passage) {
	released, _ := p.in.Grow(p.made)
	for id, earned := range released {
		p.credit(id, earned)
	}
}

// Grow adds the units that chains made. It reports whether that changed a rate,
// and returns what new automation released.
//
// Deprecated: it serves the rules themselves.
func (in *Instance) Grow(made amount.Map) (released amount.Map, changed bool) {
	for id, units := range made {
		if addUnits(in, in.Content.Item(id).(*game.Generator), units) {
			changed = true
		}
	}
	if changed {
		released = settleGenerators(in)
	}
	return released, changed
}
