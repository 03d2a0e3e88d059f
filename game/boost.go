package game

import "slices"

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
