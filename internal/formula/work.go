package formula

// Work is counted and not timed. One is about a nanosecond of one core.
type Work int64

const (
	stepWork Work = 150
	// roundingWork is that of rounding to 34 digits, and seriesWork that of one logarithm or exponential.
	roundingWork Work = 5_000
	seriesWork   Work = 25_000
)

// size is the length of a number's parts, in words of 64 bits.
type size struct{ num, den Work }

const rangeWords Work = 312 // of 1e6000

func (x Number) size() size { return size{Work(x.num.BitLen()/64 + 1), Work(x.den.BitLen()/64 + 1)} }

func (s size) workWith(other size) Work { return (s.num + s.den) * (other.num + other.den) }

// workAlone is that of dividing one part by the other.
func (s size) workAlone() Work { return s.den * min(s.num, rangeWords) }

// withDenominator returns the largest size of a value in range whose denominator has so many words.
func withDenominator(words Work) size { return size{words + rangeWords, words} }

// MostWork bounds the work of Value, whatever the formula reads.
func (f *Formula) MostWork() Work {
	result, work := bound(f.root)
	return work + result.workAlone()
}

// bound returns the largest size of a node's value, and the most work that it takes.
func bound(n *node) (result size, work Work) {
	const rateWords = 16 // a rate's denominator is the least common multiple of some cycles
	switch {
	case n.operator == literal:
		return n.value.size(), stepWork
	case n.operator == reading && n.read.Kind == Rate:
		return withDenominator(rateWords), stepWork
	case n.operator == reading:
		return size{rangeWords / 2, 1}, stepWork
	}
	result, work = bound(n.operands[0])
	work += stepWork + result.workAlone()
	var widest size
	var dearest Work
	for _, operand := range n.operands[1:] {
		next, nextWork := bound(operand)
		if n.operator == choice || n.operator == lookup { // only one is worked out
			widest, dearest = size{max(widest.num, next.num), max(widest.den, next.den)}, max(dearest, nextWork)
			continue
		}
		work += nextWork + result.workWith(next)
		if n.operator == over {
			next.den = next.num
		}
		result = withDenominator(result.den + next.den)
	}
	switch n.operator {
	case choice, lookup:
		return widest, work + dearest
	case raised, sqrt, log10:
		return size{rangeWords, rangeWords}, work + 3*seriesWork + roundingWork
	case floor, ceil:
		return withDenominator(1), work
	case or, and, not, below, atMost, above, atLeast, equal, unequal:
		return size{1, 1}, work
	}
	return result, work
}
