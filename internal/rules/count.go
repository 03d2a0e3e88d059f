package rules

import (
	"iter"
	"reflect"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// A count of k is k single actions in one instant, and makes one event.

// maxSingly bounds a count whose units must be gone through one by one.
const maxSingly = 1000

// readCount puts the count of the request into the event. It is 1 for "max".
func (d *decision) readCount() *wire.Error {
	d.event.Count = one
	if d.request.Count == "" || d.request.Count == wire.CountMax {
		return nil
	}
	if err := d.event.Count.UnmarshalText([]byte(d.request.Count)); err != nil {
		return refuse(wire.ErrBadRequest, "count: %v", err)
	}
	return nil
}

// countOf returns an event's count, which that of one redemption or start leaves out.
func countOf(e *event.Event) amount.Amount {
	if e.Count.IsZero() {
		return one
	}
	return e.Count
}

// wantedSingly returns how many units to go through, of so many that there is room for. The count has been read.
func (d *decision) wantedSingly(room amount.Amount) (int64, *wire.Error) {
	if d.request.Count == wire.CountMax {
		return room.UnitsUpTo(d.mostSingly()), nil
	}
	if d.event.Count.Cmp(amount.New(d.mostSingly())) > 0 {
		return 0, refuse(wire.ErrAtLimit, "one request does at most %d of %s", maxSingly, d.event.Item)
	}
	return d.event.Count.UnitsUpTo(maxSingly), nil
}

// mostSingly is lower for a timer that has few tries left.
func (d *decision) mostSingly() int64 {
	if d.by == "" {
		return maxSingly
	}
	return min(maxSingly, triesLeft(d.in))
}

// stopShort returns what becomes of the request when the unit after so many is refused.
func (d *decision) stopShort(done amount.Amount, refusal *wire.Error) *wire.Error {
	if done.IsZero() {
		return refusal
	}
	if d.request.Count == wire.CountMax {
		return nil
	}
	refusal.Message = "only " + done.Short() + " would be accepted; for the next, " + refusal.Message
	return refusal
}

// addStep adds a redemption that has been applied to the event of them all.
func addStep(total, single *event.Event) {
	total.Count, total.Warp = total.Count.Add(countOf(single)), total.Warp+single.Warp
	total.Until, total.Doubled = single.Until, single.Doubled
	addNested(&total.Produced, single.Produced)
	addNested(&total.Spilled, single.Spilled)
	addNested(&total.Consumed, single.Consumed)
	total.Windfall.AddAll(single.Windfall)
	total.Earned.AddAll(single.Earned)
	total.Spent.AddAll(single.Spent)
	total.Gained.AddAll(single.Gained)
	total.Lost.AddAll(single.Lost)
	total.Items.AddAll(single.Items)
	total.Taken.AddAll(single.Taken)
	for table, entries := range single.Drawn {
		put(&total.Drawn, table, append(total.Drawn[table], entries...))
	}
	step := event.Step{
		Warp: single.Warp, Produced: single.Produced, Spilled: single.Spilled, Earned: single.Earned,
		Spent: single.Spent, Gained: single.Gained, Lost: single.Lost, Items: single.Items, Taken: single.Taken,
		Drawn: single.Drawn, Consumed: single.Consumed, Windfall: single.Windfall,
	}
	if last := len(total.Steps) - 1; last >= 0 {
		step.Times = total.Steps[last].Times
		if reflect.DeepEqual(step, total.Steps[last]) {
			total.Steps[last].Times++
			return
		}
	}
	step.Times = 1
	total.Steps = append(total.Steps, step)
}

func addNested(totals *map[string]amount.Map, more map[string]amount.Map) {
	for instance, amounts := range more {
		for currency, a := range amounts {
			tally(totals, instance, currency, a)
		}
	}
}

// isOrderless reports whether an event's sums do what its steps do. They do if only balances move, each one way.
func isOrderless(total *event.Event) bool {
	for id := range total.Spent {
		if has(total.Gained, id) || has(total.Earned, id) {
			return false
		}
	}
	return total.Warp == 0 && total.Items == nil && total.Taken == nil
}

// stepsOf yields what must be applied for an event: itself, or an event for each of its steps.
func stepsOf(e *event.Event) iter.Seq[*event.Event] {
	return func(yield func(*event.Event) bool) {
		if len(e.Steps) == 0 {
			yield(e)
			return
		}
		single := *e
		single.Count, single.Steps = zero, nil
		for _, step := range e.Steps {
			single.Warp, single.Produced, single.Spilled = step.Warp, step.Produced, step.Spilled
			single.Earned, single.Spent, single.Gained, single.Lost = step.Earned, step.Spent, step.Gained, step.Lost
			single.Items, single.Taken, single.Drawn = step.Items, step.Taken, step.Drawn
			single.Consumed, single.Windfall = step.Consumed, step.Windfall
			for range step.Times {
				if !yield(&single) {
					return
				}
				single.Report = nil
			}
		}
	}
}
