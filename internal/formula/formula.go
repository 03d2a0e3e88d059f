// Package formula parses and works out the formulas of a game file, such as "=1 + 0.01 * grandma".
//
// It knows no items. A formula lists what it reads, for the game file to check, and asks a [Source] for the values.
// Working one out cannot fail, and gives the same digits on every CPU.
package formula

import (
	"slices"
	"sync"

	"github.com/idlewell/idlewell/game/amount"
)

// The limits of one formula.
const (
	MaxLength = 2000
	MaxDepth  = 32
)

// Kind says what is read of an item.
type Kind int

// The kinds of read. N and Streak have no ID, as they are of the formula's owner.
const (
	Quantity Kind = iota
	Bought
	Earned
	Run
	Rate
	N
	Streak
)

// Read is one place in a formula where it reads the player.
type Read struct {
	Kind Kind
	ID   string
	// Offset is that of the name, in bytes of the text that was parsed.
	Offset int
}

// Source gives the values that a formula reads. None is negative.
type Source interface{ Read(Read) Number }

// Formula is a parsed formula. Once its Use is filled in, it is never changed.
type Formula struct {
	root  *node
	reads []Read
	text  string
	use   Use
	// known holds results by n, for ValueAt.
	known sync.Map
}

// rememberedResults bounds the memory of one formula.
const rememberedResults = 4096

// Use is what the game file knows of a formula's place in it.
type Use struct {
	// Owner is the id of the item that it stands in, or "".
	Owner string
	// CountsUnits has the result rounded down to a whole number.
	CountsUnits bool
	// IsSteady says that only an event can change the result. An instance then keeps it, at Slot.
	IsSteady bool
	Slot     int
	// Trend says which ways the result can move between two events.
	Trend Trend
}

// String returns the formula in one layout, however it was spaced.
func (f *Formula) String() string { return f.text }

// Reads lists what the formula reads, from left to right.
func (f *Formula) Reads() []Read { return f.reads }

// Use returns the formula's place in its game file.
func (f *Formula) Use() *Use { return &f.use }

// Value returns the result, rounded down and kept between 0 and the ceiling, and the work that it took.
func (f *Formula) Value(source Source) (amount.Amount, Work) {
	e := evaluation{source: source}
	value := e.value(f.root)
	if f.use.CountsUnits {
		value = value.floor()
	}
	return value.amount(), e.work
}

// ValueAt is Value for a source whose n is given. A formula that reads nothing else, as most prices do, is worked out
// once for all players. Its work counts each time, so that a decision costs the same on every worker.
func (f *Formula) ValueAt(n amount.Amount, source Source) (amount.Amount, Work) {
	type result struct {
		value amount.Amount
		work  Work
	}
	units := n.UnitsUpTo(rememberedResults)
	if units == rememberedResults || slices.ContainsFunc(f.reads, func(read Read) bool { return read.Kind != N }) {
		return f.Value(source)
	}
	known, ok := f.known.Load(units)
	if !ok {
		value, work := f.Value(source)
		known, _ = f.known.LoadOrStore(units, result{value, work})
	}
	return known.(result).value, known.(result).work
}

// Share returns how near a condition is to being met, from 0 to 1. Only "a >= b" and "a > b" have steps between.
func (f *Formula) Share(source Source) (amount.Amount, Work) {
	e := evaluation{source: source}
	if f.root.operator != atLeast && f.root.operator != above {
		isMet := !e.value(f.root).amount().IsZero()
		return truth(isMet).amount(), e.work
	}
	has, needs := e.value(f.root.operands[0]), e.value(f.root.operands[1])
	if needs.sign() <= 0 {
		return amount.Amount{}, e.work
	}
	share := has.over(needs).amount().Min(amount.New(1))
	if f.root.operator == above && has.cmp(needs) == 0 { // it is not met yet
		share = amount.MustParse("0.999999")
	}
	return share, e.work
}

// operator is what a node does with its operands.
type operator int

const (
	literal operator = iota
	reading
	or
	and
	not
	below
	atMost
	above
	atLeast
	equal
	unequal
	plus
	minus
	times
	over
	negative
	raised
	floor
	ceil
	least
	greatest
	sqrt
	log10
	choice
	// lookup has the index as its first operand, and then the table.
	lookup
)

type node struct {
	operator operator
	operands []*node
	// value is a literal's, and read a reading's.
	value Number
	read  Read
}
