package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// Stretch is the time from a player's present until some rate changes. To find its end, the stepper tries several
// lengths of one Stretch, each on a copy of the player.
type Stretch struct {
	// Warped, unless empty, is the only instance that moves, and only its generators do.
	Warped string
	// solvers serve every length that is tried.
	solvers map[chainKey]*chainSolver
	passage passage
}

// passage is the time (from, to] of one instance, within a stretch.
type passage struct {
	run      *Run
	stretch  *Stretch
	in       *Instance
	from, to int64
	// isAway says that the offline rate applies, and isCapped that generators stand still.
	isAway, isCapped, isWarp bool
	// only is set to ask what one currency would be paid. Nothing may then be changed.
	only string

	// paid has an entry for each currency that was paid, in no order.
	paid []game.Entry
	// made holds the units that chains made, by generator.
	made        amount.Map
	changedRate bool
}

// Pass lets a length of the stretch pass, and reports whether production has then changed a rate.
func (s *Stretch) Pass(r *Run, length int64) (changedRate bool) {
	isWarp := s.Warped != ""
	for in := range r.Player.Active {
		if isWarp && in.ID != s.Warped {
			continue
		}
		p := s.begin(r, in, length)
		for _, m := range Mechanics {
			m.produce(p)
		}
		for _, m := range Mechanics {
			m.book(p)
		}
		changedRate = changedRate || p.changedRate
	}
	if !isWarp {
		r.Player.At += length
	}
	r.ChargeFormulas()
	return changedRate
}

// MayInterrupt reports whether a length of the stretch can give some mechanic something to conclude.
func (s *Stretch) MayInterrupt(r *Run, length int64) bool {
	for in := range r.Player.Active {
		p := s.begin(r, in, length)
		for _, m := range Mechanics {
			if m.mayInterrupt(p) {
				return true
			}
		}
	}
	return false
}

// begin returns the passage of one instance. It holds until the next call.
func (s *Stretch) begin(r *Run, in *Instance, length int64) *passage {
	r.Meter.spend(itemCost * (1 + len(in.Content.Generators) + len(in.Content.Timers) + len(unreached(in))))
	p, now := &s.passage, r.Player.At
	*p = passage{run: r, stretch: s, in: in, from: now, to: now + length, isWarp: s.Warped != "", paid: p.paid[:0]}
	if !p.isWarp {
		p.isAway, p.isCapped = IsAway(in, now), IsCapped(in, now)
	}
	return p
}

// end returns the time at which the passage's yield is booked.
func (p *passage) end() int64 {
	if p.isWarp {
		return p.from
	}
	return p.to
}

// yield returns how much of a currency the first part of the passage would pay.
func (p *passage) yield(currency string, length int64) amount.Amount {
	part := *p
	part.only, part.to, part.paid, part.made = currency, p.from+length, nil, nil
	for _, m := range Mechanics {
		m.produce(&part)
	}
	if i := indexOf(part.paid, currency); i >= 0 {
		return part.paid[i].Amount
	}
	return zero
}

// concerns reports whether something that pays a bundle takes part.
func (p *passage) concerns(pays game.Bundle) bool { return p.only == "" || indexOf(pays, p.only) >= 0 }

func indexOf(entries []game.Entry, id string) int {
	return slices.IndexFunc(entries, func(e game.Entry) bool { return e.ID == id })
}

// pay notes that a bundle of currencies was paid so many times.
func (p *passage) pay(each game.Bundle, times *big.Int) {
	if p.run.Replaying {
		return
	}
	for _, entry := range each {
		paid := entry.Amount.Times(times)
		i := indexOf(p.paid, entry.ID)
		if i >= 0 {
			p.paid[i].Amount = p.paid[i].Amount.Add(paid).Capped()
		} else if !paid.IsZero() {
			p.paid = append(p.paid, game.Entry{ID: entry.ID, Amount: paid.Capped()})
		}
	}
}

// FirstProbe is the length that a search tries first where a chain may run.
// So something that comes early does not cost a whole round of the chain.
const FirstProbe = 60_000

// FirstTrue returns the least n from 1 for which a test holds, or else limit. The test must stay true once it is.
// It tries probe first, and then ever larger numbers.
func FirstTrue(probe, limit int64, test func(n int64) bool) int64 {
	const growth = 16
	var below int64
	for !test(probe) {
		if probe == limit {
			return limit
		}
		below, probe = probe, min(probe*growth, limit)
	}
	for probe-below > 1 {
		middle := below + (probe-below)/2
		if test(middle) {
			probe = middle
		} else {
			below = middle
		}
	}
	return probe
}
