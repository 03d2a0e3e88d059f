package catchup

import (
	"maps"
	"math"
	"math/big"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// flow moves the player to a time with no expiration or change of rules before
// it, and credits what generators and counted timers pay on the way.
func (r *run) flow(to int64) {
	p := r.player
	for p.At < to {
		end := min(to, nextOfflineEdge(p))
		for in := range p.Active {
			s := stretch{in: in, from: p.At, to: end}
			s.runGenerators()
			s.runTimers(p.Rules.Tick, r.lapse)
			r.credit(in, s.paid)
		}
		p.At = end
	}
}

// drift is flow for a stored event, which itself says what was paid.
func drift(p *projector.Player, to int64) {
	for p.At < to {
		end := min(to, nextOfflineEdge(p))
		for in := range p.Active {
			s := stretch{in: in, from: p.At, to: end, unpaid: true}
			s.runGenerators()
			s.runTimers(p.Rules.Tick, func(timerKey, int64) {})
		}
		p.At = end
	}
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
	if limit := in.Content.Offline.Cap; limit != nil {
		return in.AwayAt + *limit
	}
	return math.MaxInt64
}

// stretch is the time (from, to] of one instance, in which no rate changes.
type stretch struct {
	in       *projector.Instance
	from, to int64
	unpaid   bool
	paid     amount.Map
}

func (s *stretch) pay(each game.Bundle, times *big.Int) {
	if !s.unpaid {
		addTimes(&s.paid, each, times)
	}
}

func addTimes(total *amount.Map, each game.Bundle, times *big.Int) {
	for _, entry := range each {
		total.Add(entry.ID, entry.Amount.Times(times))
	}
}

func (s *stretch) runGenerators() {
	in := s.in
	if s.from >= cappedAt(in) {
		return
	}
	var cycles, rest, operand big.Int
	for i, def := range in.Content.Generators {
		g := in.Generators[def.ID]
		if !g.Running {
			continue
		}
		rate := in.Rate(i)
		payout := rate.Payout
		if s.from >= in.AwayAt {
			payout = rate.AwayPayout
		}
		cycles.Mul(cycles.SetInt64(rate.Speed), operand.SetInt64(s.to-s.from))
		cycles.Add(&cycles, operand.SetInt64(g.Progress))
		cycles.QuoRem(&cycles, operand.SetInt64(def.Cycle*1e6), &rest)
		g.Progress = rest.Int64()
		switch {
		case cycles.Sign() == 0:
		case rate.Automated:
			s.pay(payout, &cycles)
		case def.Mode == game.ModeStart:
			s.pay(payout, cycles.SetInt64(1))
			g.Progress, g.Running = 0, false
		default:
			if room := def.Holds.Sub(g.HeldCycles).Units(); cycles.Cmp(room) >= 0 {
				cycles.Set(room)
				g.Progress, g.Running = 0, false
			}
			g.Held, g.HeldCycles = maps.Clone(g.Held), g.HeldCycles.Add(one.Times(&cycles))
			addTimes(&g.Held, payout, &cycles)
		}
		in.Generators[def.ID] = g
	}
}

// runTimers counts the ticks and the ends of continuous and repeating timers.
func (s *stretch) runTimers(tick int64, lapse func(timer timerKey, ends int64)) {
	for _, def := range s.in.Content.Timers {
		t, running := s.in.Timers[def.ID]
		if !running {
			continue
		}
		ticks := (min(s.to, t.Ends)-t.Start)/tick - (s.from-t.Start)/tick
		var ends int64
		if def.Repeat && s.to >= t.Ends {
			ticks += (s.to - t.Ends) / tick
			ends = 1 + (s.to-t.Ends)/def.Duration
			start := t.Ends + (ends-1)*def.Duration
			s.in.Timers[def.ID] = projector.Timer{Start: start, Ends: start + def.Duration}
			lapse(timerKey{s.in.ID, def.ID}, ends)
		}
		if def.Continuous {
			s.pay(def.Reward, big.NewInt(ticks))
		} else if ends > 0 {
			s.pay(def.Reward, big.NewInt(ends))
		}
	}
}

// Stretch is a time (From, To] in which none of an instance's rates changed.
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
		s := Stretch{From: r.player.At, To: min(to, nextOfflineEdge(r.player))}
		s.Away, s.Capped, r.produced, r.spilled = s.From >= in.AwayAt, s.From >= cappedAt(in), nil, nil
		r.flow(s.To)
		s.Earned = r.produced[instance]
		s.Earned.AddAll(r.spilled[instance])
		stretches = append(stretches, s)
	}
	return stretches
}
