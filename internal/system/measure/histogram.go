package measure

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// droppedBits leaves 14 of a float's 52 bits of fraction, so the values of one cell differ by less than 1 in 16,000.
const droppedBits = 38

// Histogram gives percentiles that are right to four digits, in memory that grows with the range of the values and
// not with their number. The order in which they come changes nothing. The zero value is empty.
type Histogram struct {
	cells map[uint64]cell
	count int
}

type cell struct {
	least float64
	count int
}

// Add counts a value.
func (h *Histogram) Add(value float64) {
	if h.cells == nil {
		h.cells = map[uint64]cell{}
	}
	key := math.Float64bits(value) >> droppedBits
	c := cmp.Or(h.cells[key], cell{least: value})
	h.cells[key] = cell{min(c.least, value), c.count + 1}
	h.count++
}

// Count returns how many values there are.
func (h *Histogram) Count() int { return h.count }

// Percentile returns the value that p percent are at most, or one that is a little less.
func (h *Histogram) Percentile(p int) float64 {
	left := rank(h.count, p)
	inOrder := slices.SortedFunc(maps.Values(h.cells), func(a, b cell) int { return cmp.Compare(a.least, b.least) })
	for _, c := range inOrder {
		if left -= c.count; left <= 0 {
			return c.least
		}
	}
	return 0
}
