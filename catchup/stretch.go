package catchup

import (
	"maps"
	"math/big"
	"math/bits"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// stretch is the time (from, to] of one instance, in which no rate changes.
type stretch struct {
	in       *projector.Instance
	from, to int64
	away     bool
	// unpaid skips what a stored event already says.
	unpaid bool
	// paid has an entry for each currency that was paid, in no order.
	paid []game.Entry
	// made holds the units that chains made, by generator.
	made amount.Map
}

func payoutOf(in *projector.Instance, generator int, away bool) game.Bundle {
	if away {
		return in.Rate(generator).AwayPayout
	}
	return in.Rate(generator).Payout
}

func (s *stretch) pay(each game.Bundle, times *big.Int) {
	if s.unpaid {
		return
	}
	for _, entry := range each {
		paid := entry.Amount.Times(times)
		if i := slices.IndexFunc(s.paid, func(e game.Entry) bool { return e.ID == entry.ID }); i >= 0 {
			s.paid[i].Amount = s.paid[i].Amount.Add(paid).Capped()
		} else if !paid.IsZero() {
			s.paid = append(s.paid, game.Entry{ID: entry.ID, Amount: paid.Capped()})
		}
	}
}

// completeCycles sets cycles to those that a generator completes in a length of time, and returns its progress then.
func completeCycles(cycles *big.Int, progress, speed, length, cycle int64) int64 {
	high, low := bits.Mul64(uint64(speed), uint64(length))
	low, carry := bits.Add64(low, uint64(progress), 0)
	high += carry
	whole := uint64(cycle) * 1e6
	count, rest := bits.Div64(high%whole, low, whole)
	if cycles.SetUint64(count); high >= whole {
		upper := new(big.Int).SetUint64(high / whole)
		cycles.Add(cycles, upper.Lsh(upper, 64))
	}
	return int64(rest)
}

// runChain must come before runGenerators, which moves the members' progress.
func (s *stretch) runChain(chain *game.Chain, solver *chainSolver) {
	speed := big.NewInt(s.in.Rate(chain.Members[0]).Speed)
	rows := solver.after(speed.Mul(speed, big.NewInt(s.to-s.from)))
	for row, index := range chain.Members {
		if def := s.in.Content.Generators[index]; def.Fed {
			s.made.Add(def.ID, one.Times(&rows[row][0]).Sub(s.in.Generators[def.ID].Count))
		}
		for _, entry := range payoutOf(s.in, index, s.away) {
			if _, isCurrency := s.in.Content.Item(entry.ID).(*game.Currency); isCurrency {
				s.pay(game.Bundle{entry}, &rows[len(chain.Members)+row][0])
			}
		}
	}
}

func (s *stretch) runGenerators() {
	in := s.in
	var cycles big.Int
	for i, def := range in.Content.Generators {
		g := in.Generators[def.ID]
		if !g.Running {
			continue
		}
		rate, payout := in.Rate(i), payoutOf(in, i, s.away)
		g.Progress = completeCycles(&cycles, g.Progress, rate.Speed, s.to-s.from, def.Cycle)
		switch {
		case cycles.Sign() == 0, def.Chain != nil:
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
			for _, entry := range payout {
				g.Held.Add(entry.ID, entry.Amount.Times(&cycles))
			}
		}
		in.Generators[def.ID] = g
	}
}

// runTimers counts the ticks and the ends of continuous and repeating timers.
func (s *stretch) runTimers(tick int64, lapse func(timer timerKey, ends int64)) {
	for _, def := range s.in.Content.Timers {
		t, running := s.in.Timers[def.ID]
		if !running || t.Waiting {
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
