package game

import (
	"slices"

	"github.com/idlewell/idlewell/internal/text/duration"
)

const maxStacks = 100

// Stacking says what activating a boost does while it is active.
type Stacking string

// The ways in which a boost stacks.
const (
	StackingExtend  Stacking = "extend"
	StackingRefresh Stacking = "refresh"
	StackingStack   Stacking = "stack"
)

// Boost is an item whose effects apply for a time.
type Boost struct {
	Base
	Cost        Bundle   `json:"cost,omitzero"` // nil if it is not for sale
	Duration    int64    `json:"duration"`
	Stacking    Stacking `json:"stacking"`
	MaxDuration int64    `json:"max_duration"`
	MaxStacks   int64    `json:"max_stacks"`
	Effects     []Effect `json:"effects,omitempty"`
}

// Kind returns "boost".
func (*Boost) Kind() string { return "boost" }

func (b *Boost) flatCost() (Bundle, Formulas) { return b.Cost, nil } //nolint:unparam // as flatPriced has it

func (c contentParser) parseBoost(b *Boost, n node) {
	f := c.itemFields(b, n,
		"duration", "effects", "cost", "stacking", "max_duration", "max_stacks", "keep", "requires", "when")
	b.Duration = f.required("duration").duration(duration.Second)
	b.Effects = c.parseEffects(f.optional("effects"), nil)
	cost := c.parseCost(f.optional("cost"), nil)
	b.Cost = cost.fixed
	b.Stacking = choice(f.optional("stacking"), StackingExtend, StackingRefresh, StackingStack)
	b.MaxDuration = f.optional("max_duration").duration(duration.Max)
	b.MaxStacks = f.optional("max_stacks").upTo(maxStacks, 10)
	c.parseBase(&b.Base, f, cost)
}

// Activate returns the sorted ends of the boost's copies after n activations
// at now, and how many of those changed anything. It does not change ends.
func (b *Boost) Activate(ends []int64, now, n int64) (after []int64, effective int64) {
	if b.Stacking == StackingStack {
		effective = max(0, min(n, b.MaxStacks-int64(len(ends))))
		after = slices.Concat(ends, slices.Repeat([]int64{now + b.Duration}, int(effective)))
		slices.Sort(after)
		return after, effective
	}
	// There are several copies only if earlier rules stacked them. The latest is the one to move.
	others, end := ends, now
	if last := len(ends) - 1; last >= 0 {
		others, end = ends[:last], ends[last]
	}
	switch limit := now + b.MaxDuration; {
	case b.Stacking == StackingRefresh && end != now+b.Duration:
		effective, end = min(n, 1), now+b.Duration
	case b.Stacking == StackingExtend && end < limit:
		effective = min(n, (limit-end+b.Duration-1)/b.Duration)
		end = min(end+effective*b.Duration, limit)
	}
	if effective == 0 {
		return ends, 0
	}
	after = append(slices.Clone(others), end)
	slices.Sort(after)
	return after, effective
}

// Deactivate undoes up to n activations, latest first: it shortens a boost that
// extends, and otherwise drops copies. It returns as Activate does.
func (b *Boost) Deactivate(ends []int64, now, n int64) (after []int64, effective int64) {
	last := len(ends) - 1
	if b.Stacking != StackingExtend || last != 0 {
		effective = min(n, int64(len(ends)))
		return ends[:len(ends)-int(effective)], effective
	}
	effective = min(n, (ends[last]-now+b.Duration-1)/b.Duration)
	if end := ends[last] - effective*b.Duration; end > now {
		return []int64{end}, effective
	}
	return nil, effective
}
