package formula

import (
	"math/big"
	"sync"
)

// Powers, roots and logarithms are correctly rounded to 34 digits. A value is approximated, and its rounding is taken
// only if both ends of the error's range agree on it. big.Float is software, so every CPU gets the same bits.
const (
	significantDigits = 34
	// firstBits is the accuracy that nearly always settles it. A value that lastBits cannot tell from a tie is one.
	firstBits, lastBits = 144, 640
	// guardBits covers the rounding within a series, and the size of a power's logarithm.
	guardBits = 48
	// exactBits is the size up to which a whole power is quicker to work out in full.
	exactBits = 4096
)

var (
	smallest   = Number{bigOne, largest.num}
	tenToDigit = pow10(significantDigits)

	ln2  = sync.OnceValue(func() *big.Float { return lnNearOne(Whole(2), lastBits+guardBits) })
	ln10 = sync.OnceValue(func() *big.Float { return ln(Whole(10), lastBits+guardBits) })
)

func (e *evaluation) power(base, exponent Number) Number {
	whole := exponent.floor()
	isWhole := whole.cmp(exponent) == 0
	switch {
	case exponent.sign() == 0:
		return one
	case base.sign() == 0, base.sign() < 0 && !isWhole:
		return zero
	case base.sign() < 0 && whole.num.Bit(0) == 1:
		return e.power(base.negated(), exponent).negated()
	case base.sign() < 0:
		return e.power(base.negated(), exponent)
	}
	baseBits := int64(max(base.num.BitLen(), base.den.BitLen()))
	if isWhole && whole.num.CmpAbs(big.NewInt(exactBits/baseBits)) <= 0 {
		return e.round(exactPower(base, whole.num))
	}
	result := e.settle(2*seriesWork, func(precision uint) Number {
		logarithm := ln(base, precision)
		return exp(logarithm.Mul(logarithm, exponent.float(precision)))
	})
	if result.bits() < smallest.bits()+2 && result.cmp(smallest) < 0 {
		return zero
	}
	return result
}

func exactPower(base Number, exponent *big.Int) Number {
	times := new(big.Int).Abs(exponent)
	result := Number{new(big.Int).Exp(base.num, times, nil), bigOne}
	if base.den != bigOne {
		result.den = new(big.Int).Exp(base.den, times, nil)
	}
	if exponent.Sign() < 0 {
		return one.over(result)
	}
	return result
}

func (e *evaluation) log10(x Number) Number {
	if x.sign() <= 0 {
		return zero
	}
	return e.settle(seriesWork, func(precision uint) Number {
		logarithm := ln(x, precision)
		return exactly(logarithm.Quo(logarithm, ln10()))
	})
}

// sqrt takes a whole root of more digits than are kept, and lets a half stand for any rest.
func (e *evaluation) sqrt(x Number) Number {
	if x.sign() <= 0 {
		return zero
	}
	shift := significantDigits + 2 - x.digits()/2
	square := x.shifted(2 * shift)
	root := Number{new(big.Int).Sqrt(square.floor().num), bigOne}
	if root.times(root).cmp(square) != 0 {
		root = root.plus(Number{bigOne, big.NewInt(2)})
	}
	return e.round(root.shifted(-shift))
}

// settle rounds a value, given a way to approximate it.
func (e *evaluation) settle(work Work, approximate func(precision uint) Number) Number {
	var near Number
	for _, bits := range []uint{firstBits, lastBits} {
		e.work += work * Work(bits*bits) / (firstBits * firstBits)
		near = approximate(bits + guardBits)
		margin := near.times(Number{bigOne, new(big.Int).Lsh(bigOne, bits)})
		low, high := e.round(near.plus(margin.negated())), e.round(near.plus(margin))
		if low.cmp(high) == 0 {
			return low
		}
		near = low.plus(high).over(Whole(2))
	}
	return e.round(near)
}

// round rounds to the significant digits, with ties to even.
func (e *evaluation) round(x Number) Number {
	if x.sign() == 0 || x.den == bigOne && x.num.CmpAbs(tenToDigit) <= 0 {
		return x
	}
	if x.sign() < 0 {
		return e.round(x.negated()).negated()
	}
	e.work += roundingWork + x.size().workWith(x.size())/8
	var digits, rest big.Int
	for shift := significantDigits + 1 - x.digits(); ; shift-- {
		scaled := x.shifted(shift)
		digits.QuoRem(scaled.num, scaled.den, &rest)
		if digits.Cmp(tenToDigit) >= 0 {
			continue
		}
		toHalf := rest.Lsh(&rest, 1).Cmp(scaled.den)
		if toHalf > 0 || toHalf == 0 && digits.Bit(0) == 1 {
			digits.Add(&digits, bigOne)
		}
		return Number{&digits, bigOne}.shifted(-shift)
	}
}

// digits returns log₁₀ x, to within 1.4.
func (x Number) digits() int { return int(int64(x.bits()) * 301_029_995 / 1_000_000_000) }

// shifted returns x × 10ⁿ.
func (x Number) shifted(n int) Number {
	if n < 0 {
		return Number{x.num, product(x.den, pow10(-n))}
	}
	return Number{product(x.num, pow10(n)), x.den}
}

func newFloat(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

func (x Number) float(precision uint) *big.Float {
	quotient := newFloat(precision).SetInt(x.num)
	return quotient.Quo(quotient, newFloat(precision).SetInt(x.den))
}

func exactly(f *big.Float) Number {
	shift := int(f.Prec()) - f.MantExp(nil)
	whole, _ := new(big.Float).SetMantExp(f, shift).Int(nil)
	return Number{whole, bigOne}.doubled(-shift)
}

// doubled returns x × 2ⁿ.
func (x Number) doubled(n int) Number {
	if n < 0 {
		return Number{x.num, new(big.Int).Lsh(x.den, uint(-n))}
	}
	return Number{new(big.Int).Lsh(x.num, uint(n)), x.den}
}

// ln returns the natural logarithm of an x above 0. Its error is relative, even where x is next to 1.
func ln(x Number, precision uint) *big.Float {
	// Halve or double x until it lies between 3/4 and 3/2.
	doublings := x.times(Number{big.NewInt(4), big.NewInt(3)}).float(64).MantExp(nil) - 1
	sum := lnNearOne(x.doubled(-doublings), precision)
	rest := newFloat(precision).SetInt64(int64(doublings))
	return sum.Add(sum, rest.Mul(rest, ln2()))
}

// lnNearOne sums 2 (z + z³/3 + z⁵/5 + …), with z = (x − 1) / (x + 1).
func lnNearOne(x Number, precision uint) *big.Float {
	z := Number{new(big.Int).Sub(x.num, x.den), new(big.Int).Add(x.num, x.den)}.float(precision)
	square := newFloat(precision).Mul(z, z)
	sum, power := newFloat(precision).Set(z), newFloat(precision).Set(z)
	term, divisor := newFloat(precision), new(big.Float)
	for n := int64(3); !isNegligible(power, sum); n += 2 {
		power.Mul(power, square)
		sum.Add(sum, term.Quo(power, divisor.SetInt64(n)))
	}
	return sum.Add(sum, sum)
}

func isNegligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// exp returns eᵗ. Far outside the range of values, it gives that end of the range.
func exp(t *big.Float) Number {
	const outOfRange = 13_820 // e to this is above 1e6000
	switch whole, _ := t.Int64(); {
	case whole > outOfRange:
		return largest
	case whole < -outOfRange:
		return zero
	}
	// eᵗ is e to a small part of t, squared so many times.
	precision, squarings := t.Prec(), max(t.MantExp(nil)+8, 0)
	part := new(big.Float).SetMantExp(t, -squarings)
	sum, term := newFloat(precision).SetInt64(1), newFloat(precision).SetInt64(1)
	divisor := new(big.Float)
	for n := int64(1); !isNegligible(term, sum); n++ {
		term.Mul(term, part)
		sum.Add(sum, term.Quo(term, divisor.SetInt64(n)))
	}
	for range squarings {
		sum.Mul(sum, sum)
	}
	return exactly(sum)
}
