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
	// WarpedFor is how much of the warp came before this stretch.
	WarpedFor int64
	// These serve every length that is tried.
	solvers     map[chainKey]*chainSolver
	flowSolvers map[chainKey]*flowSolver
	networks    map[string]*network
	passage     passage
}

// passage is the time (from, to] of one instance, within a stretch.
type passage struct {
	run      *Run
	stretch  *Stretch
	in       *Instance
	from, to int64
	// isAway says that the offline rate applies, and isCapped that generators stand still.
	isAway, isCapped, isWarp bool
	// only is set to ask about one currency or generator. Nothing may then be changed.
	only string

	// paid has an entry for each currency that was paid, in no order.
	paid []game.Entry
	// made holds the units that chains made, by generator.
	made amount.Map
	// used holds what repeat generators used up, and stores what became of the currencies that flows use.
	used   amount.Map
	stores []storeResult
	// turned says that a currency filled, or ceased to be full, in a run that stops for that.
	turned bool
}

// Pass lets a length of the stretch pass, and reports whether the run stops for a currency that filled or ceased to be
// full.
func (s *Stretch) Pass(r *Run, length int64) (turned bool) {
	isWarp := s.Warped != ""
	for in := range r.Player.Active {
		if isWarp && in.ID != s.Warped {
			continue
		}
		r.Meter.spend(itemCost * (1 + len(in.Content.Generators) + len(in.Content.Timers) + len(unreached(in))))
		p := s.begin(r, in, length)
		for _, m := range Mechanics {
			m.produce(p)
		}
		for _, m := range Mechanics {
			m.book(p)
		}
		turned = turned || p.turned
	}
	if !isWarp {
		r.Player.At += length
	}
	r.ChargeFormulas()
	return turned
}

// Foresee returns how much of a length the stretch can last.
func (s *Stretch) Foresee(r *Run, length int64) int64 {
	for in := range r.Player.Active {
		if s.Warped != "" && in.ID != s.Warped {
			continue
		}
		if c := in.Content; !c.HaltsOrActs && len(c.Chains)+len(c.FlowChains) == 0 {
			continue
		}
		p := s.begin(r, in, length)
		// Timers come first, as the next try is mostly near, and a chain is slow to look far ahead.
		for _, m := range slices.Backward(Mechanics) {
			p.to = p.from + m.foresee(p)
		}
		length = p.length()
	}
	return length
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
	p, now := &s.passage, r.Player.At
	*p = passage{run: r, stretch: s, in: in, from: now, to: now + length, isWarp: s.Warped != "", paid: p.paid[:0]}
	if !p.isWarp {
		p.isAway, p.isCapped = IsAway(in, now), IsCapped(in, now)
	}
	return p
}

func (p *passage) length() int64 { return p.to - p.from }

// end returns the time at which the passage's yield is booked.
func (p *passage) end() int64 {
	if p.isWarp {
		return p.from
	}
	return p.to
}

// probe returns the first part of the passage, as far as it concerns one currency or generator. It changes nothing.
func (p *passage) probe(id string, length int64) *passage {
	p.run.Meter.spend(itemCost + entryCost*(len(p.in.Content.Generators)+len(p.in.Content.Timers)))
	part := &passage{
		run: p.run, stretch: p.stretch, in: p.in, from: p.from, to: p.from + length,
		isAway: p.isAway, isCapped: p.isCapped, isWarp: p.isWarp, only: id,
	}
	for _, m := range Mechanics {
		m.produce(part)
	}
	return part
}

// yield returns how much of a currency the first part of the passage would earn, if it has room.
func (p *passage) yield(currency string, length int64) amount.Amount {
	return p.probe(currency, length).paidOf(currency)
}

func (p *passage) paidOf(currency string) amount.Amount {
	if i := indexOf(p.paid, currency); i >= 0 {
		return p.paid[i].Amount
	}
	if len(p.stores) > 0 {
		return p.stores[0].earned
	}
	return zero
}

// peak returns the most that there would be of a currency or a generator in the first part of the passage.
func (p *passage) peak(id string, length int64) amount.Amount {
	item, part := p.in.Content.Item(id), p.probe(id, length)
	has := p.in.Quantity(item)
	currency, ok := item.(*game.Currency)
	switch {
	case !ok:
		return has.Add(part.made[id])
	case len(part.stores) > 0:
		return part.stores[0].peak
	}
	paid := part.paidOf(id)
	for other := range p.run.Player.Active {
		if currency.Shared && other != p.in {
			elsewhere := *p
			elsewhere.in, elsewhere.isAway, elsewhere.isCapped = other, IsAway(other, p.from), IsCapped(other, p.from)
			paid = paid.Add(elsewhere.yield(id, length))
		}
	}
	return has.Add(fitting(paid, has, p.in.Limits().Max(currency)))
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
