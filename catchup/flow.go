package catchup

import (
	"math"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/spare"
	"github.com/idlewell/idlewell/projector"
)

// A search among chains tries a short step first and then ever longer ones, so
// that an early milestone does not cost a whole round.
const firstProbe, probeGrowth = 60_000, 16

// flow moves the player toward a time with no expiration or change of rules
// before it, and credits what generators and counted timers pay on the way. It
// stops short if it is interrupted.
func (r *run) flow(to int64) {
	for p := r.player; p.At < to && !r.interrupted(); {
		r.step(min(to, nextOfflineEdge(p))-p.At, "")
	}
}

// warp runs one instance's generators for a time, while the clock stands still.
func (r *run) warp(instance string, length int64) {
	for length > 0 {
		length -= r.step(length, instance)
	}
}

// interrupted reports whether a goal is met, or what a forecast waits for is so.
// Within a step, once that is true it stays true.
func (r *run) interrupted() bool {
	if r.replaying {
		return false
	}
	in, _ := r.metGoal()
	return in != nil || r.awaited != nil && r.awaited(r.player)
}

// step goes on for up to a length, at the present rates, and returns how long.
// It ends with the first millisecond in which a chain changes a rate or, outside
// a warp, the run is interrupted. That is found by trying lengths on a copy.
func (r *run) step(length int64, warped string) int64 {
	s := span{warped: warped}
	chains, goals := false, r.awaited != nil
	for in := range r.player.Active {
		chains, goals = chains || len(in.Content.Chains) > 0, goals || hasOpenGoal(in)
	}
	if goals = goals && warped == "" && !r.replaying; chains || goals {
		probe := length
		if chains {
			probe = min(length, firstProbe)
		}
		length = firstTrue(probe, length, func(length int64) bool {
			trial := r.fork(r.player)
			trial.awaited, trial.replaying = r.awaited, !goals
			defer spare.Players.Put(trial.player)
			return s.pass(trial, length) || trial.interrupted()
		})
	}
	s.pass(r, length)
	return length
}

// firstTrue returns the least n from 1 for which a test that stays true holds, or else limit.
func firstTrue(probe, limit int64, test func(n int64) bool) int64 {
	var below int64
	for !test(probe) {
		if probe == limit {
			return limit
		}
		below, probe = probe, min(probe*probeGrowth, limit)
	}
	for probe-below > 1 {
		if middle := below + (probe-below)/2; test(middle) {
			probe = middle
		} else {
			below = middle
		}
	}
	return probe
}

// span is the time from the player's present until some rate changes.
type span struct {
	// warped, unless empty, is the only instance that moves, and only its generators do.
	warped string
	// solvers serve every length that is tried.
	solvers map[chainKey]*chainSolver
}

type chainKey struct {
	instance string
	chain    *game.Chain
}

// pass lets a length of the span pass, and reports whether a chain has then changed a rate.
func (s *span) pass(r *run, length int64) (changed bool) {
	p, inWarp := r.player, s.warped != ""
	for in := range p.Active {
		if inWarp && in.ID != s.warped {
			continue
		}
		r.meter.spend(itemCost * (1 + len(in.Content.Generators) + len(in.Content.Timers) + len(in.Content.Goals)))
		part := stretch{in: in, from: p.At, to: p.At + length, away: !inWarp && p.At >= in.AwayAt, unpaid: r.replaying}
		if inWarp || p.At < cappedAt(in) {
			for _, chain := range in.Content.Chains {
				part.runChain(chain, s.solver(in, chain, part.away, r.meter))
			}
			part.runGenerators()
		}
		if !inWarp {
			part.runTimers(p.Rules.Tick, r.lapse)
		}
		for _, entry := range part.paid {
			r.creditOne(in, entry.ID, entry.Amount)
		}
		released, crossed := in.Grow(part.made)
		r.credit(in, released)
		changed = changed || crossed
	}
	if !inWarp {
		p.At += length
	}
	return changed
}

func (s *span) solver(in *projector.Instance, chain *game.Chain, away bool, m *meter) *chainSolver {
	key := chainKey{in.ID, chain}
	if s.solvers == nil {
		s.solvers = map[chainKey]*chainSolver{}
	}
	if s.solvers[key] == nil {
		s.solvers[key] = newChainSolver(in, chain, away)
		s.solvers[key].meter = m
	}
	return s.solvers[key]
}

func (r *run) lapse(timer timerKey, ends int64) {
	if r.lapsed == nil {
		r.lapsed = map[timerKey]int64{}
	}
	r.lapsed[timer] += ends
}

// nextOfflineEdge returns when an instance next goes away or reaches its cap.
func nextOfflineEdge(p *projector.Player) int64 {
	next := int64(math.MaxInt64)
	for in := range p.Active {
		for _, edge := range [...]int64{in.AwayAt, cappedAt(in)} {
			if edge > p.At {
				next = min(next, edge)
			}
		}
	}
	return next
}

func cappedAt(in *projector.Instance) int64 {
	if limit := in.Limits().Offline.Cap; limit != nil {
		return in.AwayAt + *limit
	}
	return math.MaxInt64
}

// Stretch is a time (From, To] in which none of an instance's rates changed,
// but for the milestones that its chains reached.
type Stretch struct {
	From, To int64
	// Away says that the offline rate applied, and Capped that generators stood still.
	Away, Capped bool
	// Earned is what generators and counted timers credited.
	Earned amount.Map
}

// Stretches lists what one instance goes through as p is moved to a time with
// no event before it. It leaves p as it is.
func Stretches(p *projector.Player, instance string, to int64) (stretches []Stretch) {
	r := run{player: p.Clone()}
	for in := r.player.Instance(instance); in != nil && in.Content != nil && r.player.At < to; {
		s := Stretch{From: r.player.At}
		s.Away, s.Capped, r.produced, r.spilled = s.From >= in.AwayAt, s.From >= cappedAt(in), nil, nil
		s.To = s.From + r.step(min(to, nextOfflineEdge(r.player))-s.From, "")
		s.Earned = r.produced[instance]
		s.Earned.AddAll(r.spilled[instance])
		stretches = append(stretches, s)
	}
	return stretches
}
