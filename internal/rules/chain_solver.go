package rules

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"sort"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// A chain's counts change linearly: each cycle adds a multiple of one count to
// others. All members run at one speed, so on the scale of progress the order
// of their cycles repeats every round, and a round is one matrix M. Nothing
// makes itself, so M = I + N with N nilpotent, and q rounds are the polynomial
//
//	M^q = Σ C(q, d) N^d       for d up to the length of the chain.
//
// So the cost is that of at most two rounds, however long the stretch is.
//
// The matrix is worked out as a vector is, with each row's columns side by side in one long number. So a cycle is one
// addition, however long the chain is.

// checkpointEvery bounds the cycles that are gone through again for each probe of a search.
const checkpointEvery = 128

// link is a running member of a chain.
type link struct {
	row   int
	cycle uint64 // in millionths of a millisecond, as is all progress here
	first uint64 // the progress at which its next cycle completes
	feeds []feed
}

type feed struct {
	row    int
	weight *big.Int // nil for 1
}

// chainSolver says where one chain is after any amount of progress.
//
// Its rows are first the members: a fed one's count, or else 1, as the rate of
// one that is not fed already includes its count. After them, for each member,
// comes the sum of its row over its cycles, which is what it is paid for.
type chainSolver struct {
	size  int
	round uint64
	links []link
	// thresholds holds each member's next, or nil.
	thresholds     []*big.Int
	vector, matrix track
	// slots holds the place of each member's column in a row of the matrix, and slotWords the length of one.
	slots     []int
	slotWords int
	// terms holds N^d times the first state, for each d.
	terms [][]big.Int
	meter *Meter
}

// track is the rows as progress grows.
type track []checkpoint

type checkpoint struct {
	at   uint64
	rows []big.Int
}

func newChainSolver(p *passage, chain *game.Chain) *chainSolver {
	in, size := p.in, len(chain.Members)
	c := &chainSolver{size: size, round: uint64(chain.Round) * 1e6, thresholds: thresholds(in, chain),
		meter: p.run.Meter}
	start := make([]big.Int, 2*size)
	for row, index := range chain.Members {
		def := in.Content.Generators[index]
		g := in.Generators[def.ID]
		start[row].SetInt64(1)
		if def.Fed {
			start[row].Set(g.Count.Units())
		}
		if g.Running {
			cycle := uint64(def.Cycle) * 1e6
			first := cycle - uint64(g.Progress)
			c.links = append(c.links, link{row: row, cycle: cycle, first: first, feeds: feeds(p, chain, row)})
		}
	}
	c.sortLinks()
	for i := range c.links {
		// Progress that a change of rules cut to the cycle completes it first of all.
		if l := &c.links[i]; l.first == 0 {
			l.complete(start, new(big.Int))
			l.first = l.cycle
		}
	}
	c.vector = track{{rows: start}}
	c.meter.spend(itemCost * 4 * size)
	return c
}

func feeds(p *passage, chain *game.Chain, row int) (feeds []feed) {
	in := p.in
	paysCurrency := false
	for _, entry := range p.payout(chain.Members[row]) {
		target := slices.IndexFunc(chain.Members, func(index int) bool {
			return in.Content.Generators[index].ID == entry.ID
		})
		switch {
		case target < 0:
			paysCurrency = true
		case in.Generators[entry.ID].Count.Cmp(amount.Ceiling()) >= 0:
		case entry.Amount.Cmp(one) == 0:
			feeds = append(feeds, feed{target, nil})
		default:
			feeds = append(feeds, feed{target, entry.Amount.Units()})
		}
	}
	if paysCurrency {
		feeds = append(feeds, feed{len(chain.Members) + row, nil})
	}
	return feeds
}

// sortLinks puts each link before those that feed it, so that cycles of one
// instant, taken in this order, all pay at the counts from before it.
func (c *chainSolver) sortLinks() {
	depths := make([]int, 2*c.size) // by row
	for range c.links {
		for _, l := range c.links {
			for _, f := range l.feeds {
				depths[l.row] = max(depths[l.row], depths[f.row]+1)
			}
		}
	}
	slices.SortStableFunc(c.links, func(a, b link) int { return depths[a.row] - depths[b.row] })
}

func (l *link) complete(rows []big.Int, product *big.Int) {
	for _, f := range l.feeds {
		to, from := &rows[f.row], &rows[l.row]
		switch {
		case f.weight == nil:
			addTimes(to, from, 1)
		case len(f.weight.Bits()) == 1:
			addTimes(to, from, uint(f.weight.Bits()[0]))
		default:
			to.Add(to, product.Mul(from, f.weight))
		}
	}
}

// addTimes adds x times a word to z, in one pass and in place. Neither is below 0. A catch-up does this for each
// cycle of a round, where the two calls of math/big take twice as long.
func addTimes(z, x *big.Int, word uint) {
	sum, carry := z.Bits(), uint(0)
	digits := x.Bits()
	for len(sum) < len(digits) {
		sum = append(sum, 0)
	}
	for i, digit := range digits {
		high, low := bits.Mul(uint(digit), word)
		low, first := bits.Add(low, carry, 0)
		low, second := bits.Add(low, uint(sum[i]), 0)
		sum[i], carry = big.Word(low), high+first+second
	}
	for i := len(digits); carry != 0; i++ {
		if i == len(sum) {
			sum = append(sum, 0)
		}
		var low uint
		low, carry = bits.Add(uint(sum[i]), carry, 0)
		sum[i] = big.Word(low)
	}
	if len(sum) > len(z.Bits()) { // or else z has been changed in place
		z.SetBits(sum)
	}
}

// hasCrossed reports whether some count has reached its threshold.
func (c *chainSolver) hasCrossed(rows []big.Int) bool {
	for row, threshold := range c.thresholds {
		if threshold != nil && rows[row].Cmp(threshold) >= 0 {
			return true
		}
	}
	return false
}

// firstCrossing returns the first millisecond, up to a length, in which a count reaches its threshold.
func (c *chainSolver) firstCrossing(speed, length int64) int64 {
	progress := func(length int64) *big.Int { return new(big.Int).Mul(big.NewInt(speed), big.NewInt(length)) }
	crosses := func(length int64) bool { return c.hasCrossed(c.after(progress(length))) }
	isNear := func(threshold *big.Int) bool { return threshold != nil && threshold != ceilingUnits }
	if speed == 0 || c.hasCrossed(c.vector[0].rows) || !slices.ContainsFunc(c.thresholds, isNear) {
		return FirstTrue(length, length, crosses)
	}
	// Within the first round, going through the cycles finds it at once.
	to := c.round
	if all := progress(length); all.IsUint64() {
		to = min(to, all.Uint64())
	}
	millisecondOf := func(at uint64) int64 { return int64((at-1)/uint64(speed) + 1) }
	if reached := c.follow(&c.vector, to, c.thresholds); c.hasCrossed(reached.rows) {
		return millisecondOf(reached.at)
	}
	return FirstTrue(min(millisecondOf(to), length), length, crosses)
}

// after returns the rows after so much progress.
func (c *chainSolver) after(progress *big.Int) []big.Int {
	if progress.IsUint64() && progress.Uint64() <= c.round+c.round/4 {
		return c.follow(&c.vector, progress.Uint64(), nil).rows
	}
	if c.terms == nil {
		c.solveRound()
	}
	rounds, rest := new(big.Int).QuoRem(progress, new(big.Int).SetUint64(c.round), new(big.Int))
	total, choose := cloneRows(c.terms[0]), big.NewInt(1)
	var factor, product big.Int
	for d, term := range c.terms[1:] {
		choose.Mul(choose, factor.Sub(rounds, factor.SetInt64(int64(d))))
		choose.Quo(choose, factor.SetInt64(int64(d+1)))
		for row := range term {
			if term[row].Sign() != 0 {
				total[row].Add(&total[row], product.Mul(choose, &term[row]))
				c.meter.spend(2 * costOfTerm(&total[row]))
			}
		}
	}
	return c.transform(c.follow(&c.matrix, rest.Uint64(), nil).rows, total)
}

// solveRound works out the matrix of one round, and the terms of its polynomial.
func (c *chainSolver) solveRound() {
	// No entry of a row can pass what the row would be if each maker had its last count all along.
	bounds := make([]big.Int, 2*c.size)
	for row := range c.size {
		bounds[row].SetInt64(1)
	}
	// The first makers get the lowest slots, which keeps their rows short.
	var order []int
	for _, l := range slices.Backward(c.links) {
		order = append(order, l.row)
		for _, f := range l.feeds {
			term := new(big.Int).Mul(&bounds[l.row], new(big.Int).SetUint64(c.round/l.cycle))
			bounds[f.row].Add(&bounds[f.row], term.Mul(term, cmp.Or(f.weight, big.NewInt(1))))
			c.slotWords = max(c.slotWords, len(bounds[f.row].Bits()))
		}
	}
	c.slotWords = max(c.slotWords, 1)
	identity := make([]big.Int, 2*c.size)
	for row := range c.size {
		if !slices.Contains(order, row) {
			order = append(order, row)
		}
		c.slots = append(c.slots, slices.Index(order, row))
		identity[row].Lsh(big.NewInt(1), uint(c.slots[row]*c.slotWords*bits.UintSize))
	}
	c.matrix = track{{rows: identity}}
	round := c.follow(&c.matrix, c.round, nil).rows
	c.terms = [][]big.Int{c.vector[0].rows}
	for d := range c.size {
		next := c.transform(round, c.terms[d])
		for row := range next {
			next[row].Sub(&next[row], &c.terms[d][row])
		}
		c.terms = append(c.terms, next)
	}
}

// transform applies a matrix to a state. The sums in the state carry over.
func (c *chainSolver) transform(matrix, state []big.Int) []big.Int {
	result := make([]big.Int, len(state))
	var entry, product big.Int
	for row := range result {
		if row >= c.size {
			result[row].Set(&state[row])
		}
		words := matrix[row].Bits()
		for column, slot := range c.slots {
			if from := slot * c.slotWords; from < len(words) && state[column].Sign() != 0 {
				entry.SetBits(words[from:min(from+c.slotWords, len(words))])
				result[row].Add(&result[row], product.Mul(&entry, &state[column]))
				c.meter.spend(2 * costOfTerm(&result[row]))
			}
		}
	}
	return result
}

// follow returns a track's rows at some progress, or at the instant before that at which a row reaches its stop.
// It extends the checkpoints on the way. The rows must not be changed.
func (c *chainSolver) follow(t *track, to uint64, stops []*big.Int) checkpoint {
	known := sort.Search(len(*t), func(i int) bool { return (*t)[i].at > to }) - 1
	if stops != nil {
		known = sort.Search(known+1, func(i int) bool { return c.hasCrossed((*t)[i].rows) }) - 1
	}
	reached, next := (*t)[known], make([]uint64, len(c.links))
	for i, l := range c.links {
		next[i] = l.first
		if reached.at >= l.first {
			next[i] += ((reached.at-l.first)/l.cycle + 1) * l.cycle
		}
	}
	if len(next) == 0 || slices.Min(next) > to {
		return reached
	}
	reached.rows = cloneRows(reached.rows)
	var product big.Int
	isStopped, cycles := false, 0
	for at := slices.Min(next); at <= to && !isStopped; {
		reached.at, at = at, math.MaxUint64
		for i := range next {
			if next[i] == reached.at {
				l := &c.links[i]
				l.complete(reached.rows, &product)
				isStopped = isStopped || stops != nil && l.hasReached(reached.rows, stops)
				next[i] += l.cycle
				cycles++
			}
			at = min(at, next[i])
		}
		if cycles >= checkpointEvery || isStopped || at > to {
			c.meter.spend((cycles + 2*c.size) * (termCost + costOfTerm(&reached.rows[c.links[0].row])))
			cycles = 0
			if reached.at > (*t)[len(*t)-1].at {
				*t = append(*t, checkpoint{reached.at, cloneRows(reached.rows)})
			}
		}
	}
	return reached
}

func (l *link) hasReached(rows []big.Int, stops []*big.Int) bool {
	for _, f := range l.feeds {
		if f.row < len(stops) && stops[f.row] != nil && rows[f.row].Cmp(stops[f.row]) >= 0 {
			return true
		}
	}
	return false
}

// cloneRows puts all the numbers into one allocation, each with some room to grow.
func cloneRows(rows []big.Int) []big.Int {
	const room = 2
	words := 0
	for row := range rows {
		words += len(rows[row].Bits()) + room
	}
	clone, memory := make([]big.Int, len(rows)), make([]big.Word, words)
	for row := range rows {
		n := copy(memory, rows[row].Bits())
		clone[row].SetBits(memory[: n : n+room])
		memory = memory[n+room:]
	}
	return clone
}
