package amount

import (
	"math/big"
	"math/bits"
	"strconv"
)

const smallBits = 128

type uint128 struct{ high, low uint64 }

// narrow takes an n that is not negative.
func narrow(n *big.Int) (_ uint128, fits bool) {
	words := n.Bits()
	if len(words)*bits.UintSize > smallBits {
		return uint128{}, false
	}
	var halves [2]uint64
	for i, word := range words {
		halves[i*bits.UintSize/64] |= uint64(word) << (i * bits.UintSize % 64)
	}
	return uint128{halves[1], halves[0]}, true
}

func (x uint128) widen() *big.Int {
	var both struct { // in one allocation
		n     big.Int
		words [smallBits / bits.UintSize]big.Word
	}
	halves := [2]uint64{x.low, x.high}
	for i := range both.words {
		both.words[i] = big.Word(halves[i*bits.UintSize/64] >> (i * bits.UintSize % 64))
	}
	return both.n.SetBits(both.words[:])
}

func (x uint128) plus(y uint128) (_ uint128, fits bool) {
	low, carry := bits.Add64(x.low, y.low, 0)
	high, carry := bits.Add64(x.high, y.high, carry)
	return uint128{high, low}, carry == 0
}

// minus takes a y that is not above x.
func (x uint128) minus(y uint128) uint128 {
	low, borrow := bits.Sub64(x.low, y.low, 0)
	return uint128{x.high - y.high - borrow, low}
}

func (x uint128) times(n uint64) (_ uint128, fits bool) {
	middle, low := bits.Mul64(x.low, n)
	over, high := bits.Mul64(x.high, n)
	high, carry := bits.Add64(high, middle, 0)
	return uint128{high, low}, over|carry == 0
}

func (x uint128) quoRem(n uint64) (_ uint128, rest uint64) {
	if x.high == 0 {
		return uint128{0, x.low / n}, x.low % n
	}
	low, rest := bits.Div64(x.high%n, x.low, n)
	return uint128{x.high / n, low}, rest
}

func (x uint128) appendDigits(text []byte) []byte {
	if x.high == 0 {
		return strconv.AppendUint(text, x.low, 10)
	}
	const split = 1e18
	leading, rest := x.quoRem(split)
	return appendPadded(leading.appendDigits(text), rest, split)
}

// appendPadded appends an n that is below a power of ten, in as many digits as
// that has zeros. text must not be empty.
func appendPadded(text []byte, n, power uint64) []byte {
	// The power's 1 keeps the zeros, and is then written over.
	last, kept := len(text)-1, text[len(text)-1]
	text = strconv.AppendUint(text[:last], power+n, 10)
	text[last] = kept
	return text
}
