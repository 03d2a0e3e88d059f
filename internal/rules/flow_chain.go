package rules

import (
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// In a chain of flows, a tick adds N·x to the counts x, and N is nilpotent as nothing makes itself. So after n ticks
//
//	x(n) = Σ C(n, d) N^d x       and the counts that were paid for sum to       Σ C(n, d + 1) N^d x.

// flowChains are flows that make flows. They come after chains, whose book adds the whole units.
type flowChains struct{ inert }

// Rest is what a flow that is made has besides whole units, as the digits after the point. It is never changed.
type Rest struct {
	// Fraction is that of a unit, and Carry that of a millionth of each currency that it pays.
	Fraction string            `json:"fraction,omitempty"`
	Carry    map[string]string `json:"carry,omitempty"`
}

func restOf(g Generator) Rest {
	if g.Rest == nil {
		return Rest{}
	}
	return *g.Rest
}

func exactCount(g Generator) *big.Rat {
	digits := len(restOf(g).Fraction)
	return new(big.Rat).SetFrac(withDigits(g.Count.Units(), restOf(g).Fraction, digits), pow10(digits))
}

var smallPowers = func() (powers [256]*big.Int) {
	for n := range powers {
		powers[n] = new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
	}
	return powers
}()

// pow10 returns a number that must not be changed.
func pow10(n int) *big.Int {
	if n < len(smallPowers) {
		return smallPowers[n]
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// withDigits returns a whole number and the digits after its point, times ten to a scale that holds them all.
func withDigits(whole *big.Int, digits string, scale int) *big.Int {
	scaled := new(big.Int).Mul(whole, pow10(scale))
	if fraction, ok := new(big.Int).SetString(digits, 10); ok {
		scaled.Add(scaled, fraction.Mul(fraction, pow10(scale-len(digits))))
	}
	return scaled
}

// splitDigits undoes withDigits.
func splitDigits(scaled *big.Int, scale int) (whole *big.Int, digits string) {
	whole, rest := new(big.Int).QuoRem(scaled, pow10(scale), new(big.Int))
	padded := rest.Add(rest, pow10(scale)).Text(10) // its leading 1 keeps the zeros
	return whole, strings.TrimRight(padded[1:], "0")
}

// flowSolver says where one chain is after any number of ticks.
type flowSolver struct {
	// terms holds N^d x for each d, by member, times ten to the scale.
	terms [][]*big.Int
	scale int
	meter *Meter
}

func flowSolverFor(p *passage, chain *game.Chain) *flowSolver {
	s, key := p.stretch, chainKey{p.in.ID, chain}
	if s.flowSolvers == nil {
		s.flowSolvers = map[chainKey]*flowSolver{}
	}
	if s.flowSolvers[key] == nil {
		s.flowSolvers[key] = newFlowSolver(p, chain)
	}
	return s.flowSolvers[key]
}

// making is one member's part in N: each of its units makes so many millionths of another.
type making struct {
	from, to int
	each     *big.Int
}

func newFlowSolver(p *passage, chain *game.Chain) *flowSolver {
	const digitsOfEach = 6
	var makings []making
	s := &flowSolver{meter: p.run.Meter}
	members := make([]Generator, len(chain.Members))
	for row, index := range chain.Members {
		def := p.in.Content.Generators[index]
		members[row] = p.in.Generators[def.ID]
		if !def.Fed {
			members[row].Rest = nil
		}
		makings = appendMakings(makings, p, chain, row)
		// A multiplication by N adds digits, and at most one fewer of those can follow than there are members.
		s.scale = max(s.scale, len(restOf(members[row]).Fraction)+digitsOfEach*(len(members)-1))
		for _, digits := range restOf(members[row]).Carry {
			s.scale = max(s.scale, len(digits))
		}
	}
	term := make([]*big.Int, len(members))
	for row, g := range members {
		term[row] = withDigits(g.Count.Units(), restOf(g).Fraction, s.scale)
	}
	for slices.ContainsFunc(term, func(n *big.Int) bool { return n != nil }) {
		s.terms, term = append(s.terms, term), s.multiply(makings, term)
	}
	return s
}

func appendMakings(makings []making, p *passage, chain *game.Chain, row int) []making {
	in := p.in
	if in.Generators[in.Content.Generators[chain.Members[row]].ID].Stopped {
		return makings
	}
	for _, entry := range p.turnover(chain.Members[row]).Gives {
		to := slices.IndexFunc(chain.Members, func(index int) bool {
			return in.Content.Generators[index].ID == entry.ID
		})
		if to >= 0 && in.Generators[entry.ID].Count.Cmp(amount.Ceiling()) < 0 {
			makings = append(makings, making{row, to, entry.Amount.Millionths()})
		}
	}
	return makings
}

// multiply returns N times a term, with nil for each member that nothing reaches.
func (s *flowSolver) multiply(makings []making, term []*big.Int) []*big.Int {
	next := make([]*big.Int, len(term))
	for _, m := range makings {
		if term[m.from] == nil || term[m.from].Sign() == 0 {
			continue
		}
		made := new(big.Int).Mul(term[m.from], m.each)
		made.Quo(made, pow10(6)) // the scale has room, so this is exact
		if next[m.to] != nil {
			made.Add(made, next[m.to])
		}
		next[m.to] = made
		s.meter.spend(8 * costOfTerm(made))
	}
	return next
}

// binomials returns C(n, d) for each d that count and sum need.
func (s *flowSolver) binomials(n int64) []big.Int {
	choose := make([]big.Int, len(s.terms)+1)
	choose[0].SetInt64(1)
	var factor big.Int
	for d := range int64(len(s.terms)) {
		choose[d+1].Mul(&choose[d], factor.SetInt64(max(n-d, 0)))
		choose[d+1].Quo(&choose[d+1], factor.SetInt64(d+1))
	}
	return choose
}

// count returns a member's count, times ten to the scale. Given binomials from the second on, it returns the sum.
func (s *flowSolver) count(row int, choose []big.Int) *big.Int {
	total, product := new(big.Int), new(big.Int)
	for d, term := range s.terms {
		if term[row] != nil && choose[d].Sign() != 0 {
			total.Add(total, product.Mul(term[row], &choose[d]))
			s.meter.spend(3 * costOfTerm(total))
		}
	}
	return total
}

// foresee ends the passage with the tick in which a count reaches a threshold.
func (flowChains) foresee(p *passage) int64 {
	length := p.length()
	for _, chain := range p.in.Content.FlowChains {
		ticks := p.ticks()
		if ticks == 0 {
			break
		}
		s, next := flowSolverFor(p, chain), thresholds(p.in, chain)
		crosses := func(ticks int64) bool {
			choose := s.binomials(ticks)
			for row, threshold := range next {
				if threshold == nil {
					continue
				}
				count := s.count(row, choose)
				if count.BitLen() >= threshold.BitLen() && count.Quo(count, pow10(s.scale)).Cmp(threshold) >= 0 {
					return true
				}
			}
			return false
		}
		if crosses(ticks) {
			length = min(length, p.untilTick(FirstTrue(1, ticks, crosses)))
		}
	}
	return length
}

func (flowChains) produce(p *passage) {
	for _, chain := range p.in.Content.FlowChains {
		var choose []big.Int
		for row, index := range chain.Members {
			def := p.in.Content.Generators[index]
			if !def.Fed || p.ticks() == 0 || !p.concerns(def.Pays) && p.only != def.ID {
				continue
			}
			s := flowSolverFor(p, chain)
			if choose == nil {
				choose = s.binomials(p.ticks())
			}
			g := p.in.Generators[def.ID]
			rest := Rest{Carry: s.pay(p, index, row, choose)}
			if p.only == "" || p.only == def.ID {
				rest.Fraction = s.grow(p, def, row, choose)
			}
			if p.only == "" {
				g.Rest = nil
				if rest.Fraction != "" || len(rest.Carry) > 0 {
					g.Rest = &rest
				}
				p.in.Generators[def.ID] = g
			}
		}
	}
}

// grow notes the whole units that were made of a member, and returns its fraction.
func (s *flowSolver) grow(p *passage, def *game.Generator, row int, choose []big.Int) string {
	units, fraction := splitDigits(s.count(row, choose), s.scale)
	count := one.Times(units).Capped()
	p.made.Add(def.ID, count.Sub(p.in.Generators[def.ID].Count))
	if count.Cmp(amount.Ceiling()) == 0 {
		return ""
	}
	return fraction
}

// pay pays a member's currencies, and returns what it then carries.
func (s *flowSolver) pay(p *passage, index, row int, choose []big.Int) map[string]string {
	g := p.in.Generators[p.in.Content.Generators[index].ID]
	carry := restOf(g).Carry
	for _, entry := range p.turnover(index).Gives {
		if g.Stopped || !isCurrency(p.in.Content.Item(entry.ID)) || p.only != "" && p.only != entry.ID {
			continue
		}
		total := s.count(row, choose[1:])
		total.Mul(total, entry.Amount.Millionths())
		total.Add(total, withDigits(new(big.Int), carry[entry.ID], s.scale))
		paid, digits := splitDigits(total, s.scale)
		p.pay(game.Bundle{{ID: entry.ID, Amount: oneMillionth}}, paid)
		carry = without(carry, entry.ID)
		if digits != "" {
			carry = with(carry, entry.ID, digits)
		}
	}
	return carry
}
