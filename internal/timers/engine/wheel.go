package engine

import "math/bits"

const (
	slotBits  = 6
	slotCount = 1 << slotBits
	// levels covers 2⁴⁸ ticks. Nanoseconds in an int64 are 2⁴⁴ ticks of a millisecond.
	levels = 8
	// overdue is the slot of timers that were due when they were added.
	overdue = levels * slotCount
)

// wheel is a hierarchical timing wheel. Write tick numbers in base 64: a timer
// sits at the level of the highest digit in which its tick differs from the
// current one, and moves down as the current tick comes to share that digit.
//
// Adding and removing take constant time, and so does finding that nothing is due.
type wheel[L any] struct {
	tick     int64 // nanoseconds
	current  int64 // ticks
	occupied [levels + 1]uint64
	slots    [overdue + 1]*Timer[L]
}

func (w *wheel[L]) add(t *Timer[L]) {
	t.slot = overdue
	// Rounding up is what keeps a timer from firing early.
	if due := (t.due() + w.tick - 1) / w.tick; due > w.current {
		level := (bits.Len64(uint64(due^w.current)) - 1) / slotBits
		t.slot = uint16(level*slotCount) + uint16(due>>(level*slotBits)%slotCount)
	}
	t.prev, t.next = nil, w.slots[t.slot]
	if t.next != nil {
		t.next.prev = t
	}
	w.slots[t.slot] = t
	w.occupied[t.slot/slotCount] |= 1 << (t.slot % slotCount)
}

func (w *wheel[L]) remove(t *Timer[L]) {
	if t.next != nil {
		t.next.prev = t.prev
	}
	if t.prev != nil {
		t.prev.next = t.next
	} else if w.slots[t.slot] = t.next; t.next == nil {
		w.occupied[t.slot/slotCount] &^= 1 << (t.slot % slotCount)
	}
	t.prev, t.next = nil, nil
}

// advance moves to a tick, and appends to batch the timers that are due by then.
func (w *wheel[L]) advance(to int64, batch []*Timer[L]) []*Timer[L] {
	for {
		slot, begins := w.earliest()
		if begins > to {
			break
		}
		w.current = begins
		for t := w.slots[slot]; t != nil; t = w.slots[slot] {
			w.remove(t)
			w.add(t)
		}
	}
	w.current = max(w.current, to)
	for t := w.slots[overdue]; t != nil; t = w.slots[overdue] {
		w.remove(t)
		batch = append(batch, t)
	}
	return batch
}

// earliest returns the first occupied slot and the tick at which it begins.
func (w *wheel[L]) earliest() (slot int, begins int64) {
	for level, occupied := range w.occupied[:levels] {
		if occupied != 0 {
			digit, shift := bits.TrailingZeros64(occupied), level*slotBits
			return level*slotCount + digit, (w.current>>shift&^(slotCount-1) | int64(digit)) << shift
		}
	}
	return 0, 1<<63 - 1
}
