package bots

import (
	"math"
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

// rough is an estimate of an amount, which may be too large for a float64. Its zero value is 0.
type rough struct{ value *big.Float }

func newFloat() *big.Float { return new(big.Float).SetPrec(64) }

var million = big.NewFloat(1e6)

func roughly(a amount.Amount) rough {
	value := newFloat().SetInt(a.Millionths())
	return rough{value.Quo(value, million)}
}

func (r rough) float() *big.Float {
	if r.value == nil {
		return new(big.Float)
	}
	return r.value
}

func (r rough) plus(other rough) rough  { return rough{newFloat().Add(r.float(), other.float())} }
func (r rough) minus(other rough) rough { return rough{newFloat().Sub(r.float(), other.float())} }
func (r rough) times(other rough) rough { return rough{newFloat().Mul(r.float(), other.float())} }
func (r rough) isPositive() bool        { return r.float().Sign() > 0 }
func (r rough) exceeds(o rough) bool    { return r.float().Cmp(o.float()) > 0 }

// scaled takes a finite factor.
func (r rough) scaled(factor float64) rough { return r.times(rough{big.NewFloat(factor)}) }

// over is infinite unless the divisor is above 0.
func (r rough) over(divisor rough) float64 {
	if !divisor.isPositive() {
		return math.Inf(1)
	}
	ratio, _ := newFloat().Quo(r.float(), divisor.value).Float64()
	return ratio
}
