// Package amount is the exact number behind every balance, count, price and
// factor: a whole number of millionths that is never negative.
//
// Addition of integers is associative, so any split of an interval of time
// pays the same digits on any CPU. Floating point does not.
package amount

import (
	"math/big"
	"strings"
)

const (
	decimals      = 6
	perUnit       = 1_000_000
	ceilingDigits = 3000
)

var (
	zero    = new(big.Int)
	unit    = big.NewInt(perUnit)
	ceiling = Amount{pow10(ceilingDigits + decimals)}
	// Every currency's max is the ceiling by default, so it is printed often.
	ceilingText = "1" + strings.Repeat("0", ceilingDigits)
)

// Amount is an immutable number with six decimals. The zero value is 0.
// Compare amounts with Cmp.
type Amount struct {
	millionths *big.Int // nil for 0
}

// New returns the whole number n, or 0 if n is negative.
func New(n int64) Amount { return wrap(new(big.Int).Mul(big.NewInt(n), unit)) }

// FromMillionths returns n millionths, or 0 if n is negative.
func FromMillionths(n *big.Int) Amount { return wrap(new(big.Int).Set(n)) }

// Ceiling is 1e3000, where balances, counts and payouts stop growing.
func Ceiling() Amount { return ceiling }

func wrap(n *big.Int) Amount {
	if n.Sign() <= 0 {
		return Amount{}
	}
	return Amount{n}
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func (a Amount) view() *big.Int {
	if a.millionths == nil {
		return zero
	}
	return a.millionths
}

// Millionths returns a copy of the integer that a is made of.
func (a Amount) Millionths() *big.Int { return new(big.Int).Set(a.view()) }

// Units returns the whole part of a.
func (a Amount) Units() *big.Int { return new(big.Int).Quo(a.view(), unit) }

// UnitsUpTo returns the whole part of a, or limit if that is smaller.
func (a Amount) UnitsUpTo(limit int64) int64 {
	if units := a.Units(); units.IsInt64() {
		return min(units.Int64(), limit)
	}
	return limit
}

// IsZero reports whether a is 0.
func (a Amount) IsZero() bool { return a.millionths == nil }

// IsWhole reports whether a has no fraction.
func (a Amount) IsWhole() bool { return new(big.Int).Rem(a.view(), unit).Sign() == 0 }

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Amount) Cmp(b Amount) int { return a.view().Cmp(b.view()) }

// Add returns a + b, which may pass the ceiling.
func (a Amount) Add(b Amount) Amount {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return Amount{new(big.Int).Add(a.millionths, b.millionths)}
}

// Sub returns a − b, or 0 if b is larger.
func (a Amount) Sub(b Amount) Amount {
	if b.IsZero() {
		return a
	}
	return wrap(new(big.Int).Sub(a.view(), b.millionths))
}

// Times returns a × n, which may pass the ceiling.
func (a Amount) Times(n *big.Int) Amount { return wrap(new(big.Int).Mul(a.view(), n)) }

// Min returns the smaller of a and b.
func (a Amount) Min(b Amount) Amount {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

// Capped returns a, or the ceiling if a is above it.
func (a Amount) Capped() Amount { return a.Min(ceiling) }

// Map holds amounts by the id of an item. A missing id stands for 0.
type Map map[string]Amount

// Add raises the amount of id, up to the ceiling. It makes the map if it is
// nil, and makes no entry for 0.
func (m *Map) Add(id string, a Amount) {
	if a.IsZero() {
		return
	}
	if *m == nil {
		*m = Map{}
	}
	(*m)[id] = (*m)[id].Add(a).Capped()
}

// AddAll adds every entry of other.
func (m *Map) AddAll(other Map) {
	for id, a := range other {
		m.Add(id, a)
	}
}
