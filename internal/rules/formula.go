package rules

import (
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/formula"
)

// formulas read an instance. The value of a steady one is kept until an event changes something that it reads.
type formulas struct{ inert }

// readWork is that of reading one item.
const readWork = 100

func parsed(f *game.Formula) *formula.Formula { return (*formula.Formula)(f) }

// Evaluate returns what a formula of the instance's content comes to now. Its n is that of the next unit.
func (in *Instance) Evaluate(f *game.Formula) amount.Amount {
	use := parsed(f).Use()
	if !use.IsSteady {
		return reader{in: in, owner: use.Owner}.value(f)
	}
	for len(in.values) <= use.Slot {
		in.values = append(in.values, nil)
	}
	if in.values[use.Slot] == nil {
		in.values[use.Slot] = new(reader{in: in, owner: use.Owner}.value(f))
	}
	return *in.values[use.Slot]
}

// pricedAt is an instance for the formulas of a price at some n.
type pricedAt struct {
	*Instance
	n amount.Amount
}

func (p pricedAt) Evaluate(f *game.Formula) amount.Amount {
	value, work := parsed(f).ValueAt(p.n, reader{in: p.Instance, n: &p.n})
	p.player.formulaWork += work
	return value
}

// ChargeFormulas passes on to the meter what formulas have cost.
func (r *Run) ChargeFormulas() {
	if work := r.Player.formulaWork; work > 0 {
		r.Player.formulaWork = 0
		r.Meter.spend(int(work))
	}
}

// settle comes before that of any mechanic which uses a rate. Balances see to their readers as they are set.
func (formulas) settle(c *change) {
	c.in.forgetReadersOf(c.Item)
	for _, changed := range []amount.Map{c.Items, c.Taken} {
		for id := range changed {
			c.in.forgetReadersOf(id)
		}
	}
}

func (in *Instance) forgetReadersOf(id string) {
	readers, generators := in.Content.Dependents(id)
	for _, f := range readers {
		if slot := parsed(f).Use().Slot; slot < len(in.values) {
			in.values[slot] = nil
		}
	}
	for _, i := range generators {
		in.rates[i] = nil
	}
}

// reader is the formula.Source of an instance.
type reader struct {
	in *Instance
	// owner is the item whose n or streak is meant, unless n is set.
	owner string
	n     *amount.Amount
}

func (r reader) value(f *game.Formula) amount.Amount {
	value, work := parsed(f).Value(r)
	r.in.player.formulaWork += work
	return value
}

func (r reader) Read(read formula.Read) formula.Number {
	if read.Kind == formula.Rate {
		return formula.Ratio(income(r.in, read.ID))
	}
	return formula.Of(r.amount(read))
}

func (r reader) amount(read formula.Read) amount.Amount {
	in := r.in
	switch read.Kind {
	case formula.Bought:
		return in.Generators[read.ID].Priced
	case formula.Earned:
		return in.Earned[read.ID]
	case formula.Run:
		return in.Earned[read.ID].Sub(in.EarnedBeforeRun[read.ID])
	case formula.Streak:
		return amount.New(streakWithPresent(in, in.Content.Item(r.owner).(*game.Offer)))
	case formula.N:
		if r.n != nil {
			return *r.n
		}
		if _, isGenerator := in.Content.Item(r.owner).(*game.Generator); isGenerator {
			return in.Generators[r.owner].Priced
		}
		return amount.New(in.Levels[r.owner])
	}
	if item := in.Content.Item(read.ID); item != nil {
		return in.Quantity(item)
	}
	var total amount.Amount
	for _, id := range in.Content.Tags[read.ID] {
		total = total.Add(in.Quantity(in.Content.Item(id)))
		in.player.formulaWork += readWork
	}
	return total
}
