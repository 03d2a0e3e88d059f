package formula

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

// rangeDigits is the power of ten at which a value on the way stops.
const rangeDigits = 6000

var (
	bigOne  = big.NewInt(1)
	million = big.NewInt(1_000_000)
	zero    = Whole(0)
	one     = Whole(1)
	largest = Number{pow10(rangeDigits), bigOne}
)

// Number is an exact fraction whose parts are never changed, and whose denominator is above 0.
// Unlike big.Rat it is not reduced after each step, which would cost more than all the rest.
type Number struct{ num, den *big.Int }

// Whole returns a whole number.
func Whole(n int64) Number { return Number{big.NewInt(n), bigOne} }

// Of returns an amount.
func Of(a amount.Amount) Number {
	if a.IsWhole() {
		return Number{a.Units(), bigOne}
	}
	return Number{a.Millionths(), million}
}

// Ratio returns a rational number, which must not be changed afterwards.
func Ratio(r *big.Rat) Number { return Number{r.Num(), r.Denom()} }

func truth(is bool) Number {
	if is {
		return one
	}
	return zero
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// product may return a or b itself.
func product(a, b *big.Int) *big.Int {
	switch {
	case a == bigOne:
		return b
	case b == bigOne:
		return a
	}
	return new(big.Int).Mul(a, b)
}

func (x Number) sign() int { return x.num.Sign() }

func (x Number) negated() Number { return Number{new(big.Int).Neg(x.num), x.den} }

func (x Number) magnitude() Number { return Number{new(big.Int).Abs(x.num), x.den} }

func (x Number) cmp(y Number) int { return product(x.num, y.den).Cmp(product(y.num, x.den)) }

func (x Number) plus(y Number) Number {
	if x.den.Cmp(y.den) == 0 {
		return Number{new(big.Int).Add(x.num, y.num), x.den}
	}
	return Number{new(big.Int).Add(product(x.num, y.den), product(y.num, x.den)), product(x.den, y.den)}
}

func (x Number) times(y Number) Number { return Number{product(x.num, y.num), product(x.den, y.den)} }

// over gives 0 for a divisor of 0.
func (x Number) over(y Number) Number {
	switch y.sign() {
	case 0:
		return zero
	case -1:
		x, y = x.negated(), y.negated()
	}
	return x.times(Number{y.den, y.num})
}

func (x Number) floor() Number {
	if x.den == bigOne {
		return x
	}
	return Number{new(big.Int).Div(x.num, x.den), bigOne}
}

func (x Number) ceil() Number { return x.negated().floor().negated() }

// bits returns log₂ |x|, to within 1.
func (x Number) bits() int { return x.num.BitLen() - x.den.BitLen() }

// inRange stops x at ±1e6000.
func (x Number) inRange() Number {
	switch {
	case x.bits() < largest.bits()-1 || x.magnitude().cmp(largest) <= 0:
		return x
	case x.sign() < 0:
		return largest.negated()
	}
	return largest
}

// amount rounds down to a millionth, and keeps x between 0 and the ceiling.
func (x Number) amount() amount.Amount {
	millionths := new(big.Int).Mul(x.num, million)
	if x.den != bigOne {
		millionths.Quo(millionths, x.den)
	}
	return amount.FromMillionths(millionths).Capped()
}
