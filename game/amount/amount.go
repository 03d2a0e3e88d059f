// Package amount is the exact number behind every balance, count, price and
// factor: a whole number of millionths that is never negative.
//
// Addition of integers is associative, so any split of an interval of time
// pays the same digits on any CPU. Floating point does not.
package amount

import (
	"cmp"
	"math/big"
	"math/bits"
	"strings"
)

const (
	decimals      = 6
	perUnit       = 1_000_000
	ceilingDigits = 3000
)

var (
	unit    = big.NewInt(perUnit)
	ceiling = wrap(pow10(ceilingDigits + decimals))
	// Every currency's max is the ceiling by default, so it is printed often.
	ceilingText = "1" + strings.Repeat("0", ceilingDigits)
)

// Amount is an immutable number with six decimals. The zero value is 0.
// Compare amounts with Cmp.
type Amount struct {
	// The millionths are in small if they fit, which is up to 3.4e32 units, and
	// then cost no allocation. Otherwise they are in large, and small is 0.
	small uint128
	large *big.Int
}

// New returns the whole number n, or 0 if n is negative.
func New(n int64) Amount {
	high, low := bits.Mul64(uint64(max(n, 0)), perUnit)
	return Amount{small: uint128{high, low}}
}

// FromMillionths returns n millionths, or 0 if n is negative.
func FromMillionths(n *big.Int) Amount {
	if n.Sign() <= 0 {
		return Amount{}
	}
	if small, fits := narrow(n); fits {
		return Amount{small: small}
	}
	return Amount{large: new(big.Int).Set(n)}
}

// Ceiling is 1e3000, where balances, counts and payouts stop growing.
func Ceiling() Amount { return ceiling }

// wrap is FromMillionths for an n that nobody will change.
func wrap(n *big.Int) Amount {
	if n.Sign() > 0 && n.BitLen() > smallBits {
		return Amount{large: n}
	}
	return FromMillionths(n)
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// view returns the millionths, which must not be changed.
func (a Amount) view() *big.Int {
	if a.large != nil {
		return a.large
	}
	return a.small.widen()
}

// Millionths returns a copy of the integer that a is made of.
func (a Amount) Millionths() *big.Int {
	if a.large != nil {
		return new(big.Int).Set(a.large)
	}
	return a.small.widen()
}

// Units returns the whole part of a.
func (a Amount) Units() *big.Int {
	if a.large != nil {
		return new(big.Int).Quo(a.large, unit)
	}
	units, _ := a.small.quoRem(perUnit)
	return units.widen()
}

// UnitsUpTo returns the whole part of a, or limit if that is smaller.
func (a Amount) UnitsUpTo(limit int64) int64 {
	if units, _ := a.small.quoRem(perUnit); a.large == nil && units.high == 0 && int64(units.low) >= 0 {
		return min(int64(units.low), limit)
	}
	return limit
}

// IsZero reports whether a is 0.
func (a Amount) IsZero() bool { return a == Amount{} }

// IsWhole reports whether a has no fraction.
func (a Amount) IsWhole() bool {
	if a.large != nil {
		return new(big.Int).Rem(a.large, unit).Sign() == 0
	}
	_, fraction := a.small.quoRem(perUnit)
	return fraction == 0
}

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Amount) Cmp(b Amount) int {
	switch {
	case a.large != nil && b.large != nil:
		return a.large.Cmp(b.large)
	case a.large != nil:
		return 1
	case b.large != nil:
		return -1
	case a.small.high != b.small.high:
		return cmp.Compare(a.small.high, b.small.high)
	}
	return cmp.Compare(a.small.low, b.small.low)
}

// Add returns a + b, which may pass the ceiling.
func (a Amount) Add(b Amount) Amount {
	switch sum, fits := a.small.plus(b.small); {
	case fits && a.large == nil && b.large == nil:
		return Amount{small: sum}
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return Amount{large: new(big.Int).Add(a.view(), b.view())}
}

// Sub returns a − b, or 0 if b is larger.
func (a Amount) Sub(b Amount) Amount {
	switch {
	case b.IsZero():
		return a
	case a.Cmp(b) <= 0:
		return Amount{}
	case a.large == nil:
		return Amount{small: a.small.minus(b.small)}
	}
	return wrap(new(big.Int).Sub(a.large, b.view()))
}

// Times returns a × n, which may pass the ceiling.
func (a Amount) Times(n *big.Int) Amount {
	if a.large == nil && n.IsUint64() {
		if product, fits := a.small.times(n.Uint64()); fits {
			return Amount{small: product}
		}
	}
	return wrap(new(big.Int).Mul(a.view(), n))
}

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
