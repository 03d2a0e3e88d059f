package rules

import (
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
)

// repeats are generators that run from a start until a stop, or until what they use runs out. They come before
// generators, which moves their progress.
type repeats struct{ inert }

func isRepeat(item game.Item) bool {
	def, ok := item.(*game.Generator)
	return ok && def.Mode == game.ModeRepeat
}

func (repeats) decider(action wire.Action, item game.Item) decider {
	switch {
	case isRepeat(item) && action == wire.Start:
		return startRepeat
	case isRepeat(item) && action == wire.Stop:
		return stopRepeat
	}
	return nil
}

func startRepeat(d *decision) *wire.Error {
	def := d.item.(*game.Generator)
	g := d.in.Generators[def.ID]
	if g.Count.IsZero() {
		return refuse(wire.ErrNotOwned, "the player has no %s", def.ID)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if g.Running {
		return refuse(wire.ErrAlreadyRunning, "%s is running", def.ID)
	}
	return d.checkAffords(d.in.Rate(slices.Index(d.in.Content.Generators, def)).Present.Uses, one)
}

func stopRepeat(d *decision) *wire.Error {
	if !d.in.Generators[d.request.Item].Running {
		return refuse(wire.ErrNotRunning, "%s is not running", d.request.Item)
	}
	return nil
}

func (repeats) applier(t event.Type, item game.Item) applier {
	switch {
	case isRepeat(item) && t == event.Started:
		return applyRepeatStarted
	case isRepeat(item) && (t == event.Stopped || t == event.Halted):
		return applyRepeatStopped
	}
	return nil
}

func setRunning(in *Instance, id string, running bool) {
	g := in.Generators[id]
	g.Running, g.Progress = running, 0
	in.Generators[id] = g
}

func applyRepeatStarted(c *change) {
	for _, other := range c.in.Content.Generators {
		if other.Slot != "" && other.Slot == c.item.(*game.Generator).Slot {
			setRunning(c.in, other.ID, false)
		}
	}
	setRunning(c.in, c.Item, true)
}

func applyRepeatStopped(c *change) {
	setRunning(c.in, c.Item, false)
	uncountCycles(c.in, c.item.(*game.Generator), c.Count)
}

// install leaves one running in each slot, where new rules have put several into one.
func (repeats) install(in *Instance, _ int64) {
	var taken []string
	for _, def := range in.Content.Generators {
		switch {
		case def.Slot == "" || !in.Generators[def.ID].Running:
		case slices.Contains(taken, def.Slot):
			setRunning(in, def.ID, false)
		default:
			taken = append(taken, def.Slot)
		}
	}
}

// affordableCycles returns how many cycles of the content's i-th generator its balances cover, or nil for any number.
// Nothing else changes those while it runs.
func affordableCycles(p *passage, i int) (most *big.Int) {
	if has(p.run.unpaidCycles[p.in.ID], p.in.Content.Generators[i].ID) {
		return new(big.Int)
	}
	for _, use := range p.turnover(i).Uses {
		if use.Amount.IsZero() {
			continue
		}
		cycles := new(big.Int).Quo(p.in.Balances[use.ID].Millionths(), use.Amount.Millionths())
		if most == nil || cycles.Cmp(most) < 0 {
			most = cycles
		}
	}
	return most
}

// runningRepeats yields the places of the repeat generators that work in a passage.
func (p *passage) runningRepeats(yield func(int, *game.Generator) bool) {
	for i, def := range p.in.Content.Generators {
		if def.Mode == game.ModeRepeat && !p.isCapped && p.in.Generators[def.ID].Running && !yield(i, def) {
			return
		}
	}
}

func (p *passage) cyclesOf(i int, def *game.Generator) *big.Int {
	cycles := new(big.Int)
	completeCycles(cycles, p.in.Generators[def.ID].Progress, p.in.Rate(i).Speed, p.length(), def.Cycle)
	return cycles
}

// foresee ends the passage with the millisecond of the first cycle that is short. A warp goes on, and its halt is
// logged after it.
func (repeats) foresee(p *passage) int64 {
	length := p.length()
	if p.run.Replaying || p.isWarp {
		return length
	}
	for i, def := range p.runningRepeats {
		if most := affordableCycles(p, i); most != nil && p.cyclesOf(i, def).Cmp(most) > 0 {
			short := most.Add(most, big.NewInt(1))
			length = min(length, timeFor(short, p.in.Generators[def.ID].Progress, p.in.Rate(i).Speed, def.Cycle))
		}
	}
	return length
}

func (repeats) produce(p *passage) {
	if !p.in.Content.HaltsOrActs {
		return
	}
	for i, def := range p.runningRepeats {
		cycles := p.cyclesOf(i, def)
		paid := cycles
		if most := affordableCycles(p, i); !p.run.Replaying && most != nil && most.Cmp(cycles) < 0 {
			paid = most
		}
		p.pay(p.payout(i), paid)
		payDrops(p, def, cycles, paid)
		if p.only != "" || p.run.Replaying {
			continue
		}
		for _, use := range p.turnover(i).Uses {
			p.used.Add(use.ID, use.Amount.Times(paid))
			if paid != cycles && p.in.Balances[use.ID].Sub(p.used[use.ID]).Cmp(use.Amount) < 0 {
				p.run.noteRanOut(p.in, use.ID, p.end())
			}
		}
		if paid != cycles {
			tally(&p.run.unpaidCycles, p.in.ID, def.ID, one.Times(new(big.Int).Sub(cycles, paid)))
		}
	}
}

func (repeats) book(p *passage) {
	for id, used := range p.used {
		def := p.in.Content.Item(id).(*game.Currency)
		before, limit := p.in.Balances[id], p.in.Limits().Max(def)
		p.turned = p.turned || p.run.StopsWhenFull && before.Cmp(limit) >= 0 && before.Sub(used).Cmp(limit) < 0
		if !p.run.KeepsPeaks {
			p.run.consume(p.in, id, used)
		}
	}
}

func (repeats) Arrived(found []Boundary, r *Run, in *Instance) []Boundary {
	if has(r.unpaidCycles, in.ID) {
		return append(found, Boundary{At: r.Player.At, In: in})
	}
	return found
}

func (repeats) Expire(r *Run, due Boundary, _ []Boundary) { logHalts(r, due.In) }

func logHalts(r *Run, in *Instance) {
	unpaid := r.unpaidCycles[in.ID]
	delete(r.unpaidCycles, in.ID)
	for _, id := range slices.Sorted(maps.Keys(unpaid)) {
		r.emit(event.Event{Type: event.Halted, Instance: in.ID, Item: id, Count: unpaid[id]})
	}
}
