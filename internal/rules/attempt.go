package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
)

// Attempt makes a change that may be refused, and then puts the run back as it was.
func (r *Run) Attempt(change func() *wire.Error) *wire.Error {
	r.ChargeFormulas()
	before := r.copy()
	refusal := change()
	if refusal == nil {
		Recycle(before.Player)
		return nil
	}
	r.ChargeFormulas()
	*r = before
	return refusal
}

// copy returns a run that is not changed by what r goes on to do. Only one of the two may log further events.
func (r *Run) copy() Run {
	c := *r
	c.Player = r.Meter.Clone(r.Player)
	c.produced, c.spilled, c.consumed = cloneNested(r.produced), cloneNested(r.spilled), cloneNested(r.consumed)
	c.unpaidCycles = cloneNested(r.unpaidCycles)
	c.resetAt, c.unloggedEnds = maps.Clone(r.resetAt), maps.Clone(r.unloggedEnds)
	c.marked = nil
	for _, in := range r.marked {
		if i := slices.Index(r.Player.Instances, in); i >= 0 {
			c.marked = append(c.marked, c.Player.Instances[i])
		}
	}
	return c
}

func cloneNested(byInstance map[string]amount.Map) map[string]amount.Map {
	c := maps.Clone(byInstance)
	for id, amounts := range c {
		c[id] = maps.Clone(amounts)
	}
	return c
}

// Blindly makes a change in which no draw or drop counts, and then undoes it. It returns the change's refusal.
func (r *Run) Blindly(change func() *wire.Error) *wire.Error {
	r.ChargeFormulas()
	before := r.copy()
	r.IsBlind, r.IsTrial, r.Callback = true, true, nil
	refusal := change()
	r.ChargeFormulas()
	*r = before
	return refusal
}
