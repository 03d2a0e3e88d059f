package game

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

var (
	bigOne  = big.NewInt(1)
	million = big.NewInt(1_000_000)
	one     = amount.New(1)
)

// fraction is an exact ratio whose parts are never changed. Unlike big.Rat it
// is not reduced after each step, which would cost more than all the rest.
type fraction struct{ num, den *big.Int }

var fractionOne = fraction{bigOne, bigOne}

func lowestTerms(a amount.Amount) fraction {
	r := new(big.Rat).SetFrac(a.Millionths(), million)
	return fraction{r.Num(), r.Denom()}
}

func (f fraction) isOne() bool { return f.num.Cmp(f.den) == 0 }

func (f fraction) times(g fraction) fraction {
	return fraction{sharedProduct(f.num, g.num), sharedProduct(f.den, g.den)}
}

// sharedProduct may return a or b itself.
func sharedProduct(a, b *big.Int) *big.Int {
	switch {
	case a.Cmp(bigOne) == 0:
		return b
	case b.Cmp(bigOne) == 0:
		return a
	}
	return mul(a, b)
}

func (f fraction) pow(n int64) fraction { return fraction{pow(f.num, n), pow(f.den, n)} }

// floor6 returns f times a number of millionths, rounded down to a millionth.
func (f fraction) floor6(millionths *big.Int) amount.Amount {
	product := mul(millionths, f.num)
	return amount.FromMillionths(product.Quo(product, f.den))
}

// ceil6 rounds the same up.
func (f fraction) ceil6(millionths *big.Int) amount.Amount {
	product := mul(millionths, f.num)
	product.Add(product, f.den).Sub(product, bigOne)
	return amount.FromMillionths(product.Quo(product, f.den))
}

func mul(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

// pow may return a itself.
func pow(a *big.Int, n int64) *big.Int {
	if n == 1 || a.Cmp(bigOne) == 0 {
		return a
	}
	if n == 2 { // far quicker than Exp
		return mul(a, a)
	}
	return new(big.Int).Exp(a, big.NewInt(n), nil)
}

// root returns the largest integer whose n-th power is at most x.
func root(x *big.Int, n int64) *big.Int {
	if n == 1 || x.Sign() == 0 {
		return x
	}
	// Newton's method descends to the root from any guess above it, and needs
	// few steps if the guess already has the upper half of the bits.
	bits := (int64(x.BitLen()) + n - 1) / n
	guess := new(big.Int).Lsh(bigOne, uint(bits))
	if half := bits / 2; half > 2 {
		guess.Add(root(new(big.Int).Rsh(x, uint(half*n)), n), bigOne).Lsh(guess, uint(half))
	}
	for {
		next := new(big.Int).Quo(x, pow(guess, n-1))
		next.Add(next, mul(guess, big.NewInt(n-1))).Quo(next, big.NewInt(n))
		if next.Cmp(guess) >= 0 {
			return guess
		}
		guess = next
	}
}
