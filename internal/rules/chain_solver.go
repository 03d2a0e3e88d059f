package rules

import (
	"math/big"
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

// checkpointEvery bounds the cycles that are gone through again for each probe of a search.
const checkpointEvery = 256

// link is a running member of a chain.
type link struct {
	row   int
	cycle uint64 // in millionths of a millisecond, as is all progress here
	first uint64 // the progress at which its next cycle completes
	feeds []feed
	depth int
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
	size           int
	round          uint64
	links          []link
	vector, matrix track
	meter          *Meter
}

// track is the rows as progress grows, each a combination of the first state's columns.
type track []checkpoint

type checkpoint struct {
	at   uint64
	rows [][]big.Int
}

func newChainSolver(p *passage, chain *game.Chain) *chainSolver {
	in, size := p.in, len(chain.Members)
	c := &chainSolver{size: size, round: uint64(chain.Round) * 1e6, meter: p.run.Meter}
	start, identity := newRows(2*size, 1), newRows(2*size, size)
	for row, index := range chain.Members {
		def := in.Content.Generators[index]
		g := in.Generators[def.ID]
		identity[row][row].SetInt64(1)
		start[row][0].SetInt64(1)
		if def.Fed {
			start[row][0].Set(g.Count.Units())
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
			l.complete(start)
			l.first = l.cycle
		}
	}
	c.vector, c.matrix = track{{rows: start}}, track{{rows: identity}}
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
	for range c.links {
		for i := range c.links {
			for _, fed := range c.links {
				if slices.ContainsFunc(c.links[i].feeds, func(f feed) bool { return f.row == fed.row }) {
					c.links[i].depth = max(c.links[i].depth, fed.depth+1)
				}
			}
		}
	}
	slices.SortStableFunc(c.links, func(a, b link) int { return a.depth - b.depth })
}

// complete returns what it cost.
func (l *link) complete(rows [][]big.Int) (cost int) {
	var product big.Int
	for _, f := range l.feeds {
		for column := range rows[l.row] {
			term, total := &rows[l.row][column], &rows[f.row][column]
			if term.Sign() == 0 {
				continue
			}
			if f.weight != nil {
				term = product.Mul(term, f.weight)
			}
			total.Add(total, term)
			cost += costOfTerm(total)
		}
	}
	return cost
}

// after returns the rows, of one column each, after so much progress.
func (c *chainSolver) after(progress *big.Int) [][]big.Int {
	if progress.IsUint64() && progress.Uint64() < 2*c.round {
		return c.follow(&c.vector, progress.Uint64())
	}
	rounds, rest := new(big.Int).QuoRem(progress, new(big.Int).SetUint64(c.round), new(big.Int))
	round := c.follow(&c.matrix, c.round)
	total, term, choose := cloneRows(c.vector[0].rows), c.vector[0].rows, big.NewInt(1)
	for d := range int64(c.size) {
		next := c.transform(round, term)
		choose.Mul(choose, new(big.Int).Sub(rounds, big.NewInt(d))).Quo(choose, big.NewInt(d+1))
		for row := range next {
			next[row][0].Sub(&next[row][0], &term[row][0])
			total[row][0].Add(&total[row][0], new(big.Int).Mul(choose, &next[row][0]))
		}
		term = next
	}
	return c.transform(c.follow(&c.matrix, rest.Uint64()), total)
}

// transform applies a matrix to a state. The sums in the state carry over.
func (c *chainSolver) transform(matrix, state [][]big.Int) [][]big.Int {
	result := newRows(len(state), 1)
	var product big.Int
	for row := range result {
		if row >= c.size {
			result[row][0].Set(&state[row][0])
		}
		for column := range c.size {
			result[row][0].Add(&result[row][0], product.Mul(&matrix[row][column], &state[column][0]))
		}
		c.meter.spend(2 * c.size * costOfTerm(&result[row][0]))
	}
	return result
}

// follow returns a track's rows at some progress, and extends its checkpoints on the way.
func (c *chainSolver) follow(t *track, to uint64) [][]big.Int {
	from := (*t)[sort.Search(len(*t), func(i int) bool { return (*t)[i].at > to })-1]
	c.meter.spend(4 * termCost * len(from.rows) * len(from.rows[0]))
	rows, next := cloneRows(from.rows), make([]uint64, len(c.links))
	for i, l := range c.links {
		next[i] = l.first
		if from.at >= l.first {
			next[i] += ((from.at-l.first)/l.cycle + 1) * l.cycle
		}
	}
	for instants := 1; len(next) > 0; instants++ {
		at := slices.Min(next)
		if at > to {
			break
		}
		for i := range c.links {
			if next[i] == at {
				c.meter.spend(termCost + c.links[i].complete(rows))
				next[i] += c.links[i].cycle
			}
		}
		if instants%checkpointEvery == 0 && at > (*t)[len(*t)-1].at {
			*t = append(*t, checkpoint{at, cloneRows(rows)})
		}
	}
	return rows
}

func newRows(rows, columns int) [][]big.Int {
	return slices.Collect(slices.Chunk(make([]big.Int, rows*columns), columns))
}

func cloneRows(rows [][]big.Int) [][]big.Int {
	clone := newRows(len(rows), len(rows[0]))
	for row := range rows {
		for column := range rows[row] {
			clone[row][column].Set(&rows[row][column])
		}
	}
	return clone
}
