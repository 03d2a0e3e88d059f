package game

import (
	"math/big"
	"sync/atomic"

	"github.com/idlewell/idlewell/game/amount"
)

// Prestige trades an instance's progress for a currency.
type Prestige struct {
	Currency string        `json:"currency"`
	From     string        `json:"from"`
	Scale    amount.Amount `json:"scale"`
	Divisor  amount.Amount `json:"divisor"`
	Power    *big.Rat      `json:"power"`

	// known is worked out on first use, as it can be large and a file is not yet checked while it is read.
	known atomic.Pointer[prestigeFactor]
}

// prestigeFactor is scaleᵇ / divisorᵃ, with the divisor in millionths, and what it was made of.
type prestigeFactor struct {
	fraction
	scale, divisor amount.Amount
	a, b           int64
}

// Total returns floor(scale × (earned / divisor) ^ power), up to the ceiling:
// what all prestiges together are worth after earning that much.
func (p *Prestige) Total(earned amount.Amount) amount.Amount {
	// With power = a/b, it is the b-th root of earnedᵃ × scaleᵇ / divisorᵃ.
	a, b := p.Power.Num().Int64(), p.Power.Denom().Int64()
	factor := p.known.Load()
	if factor == nil || *factor != (prestigeFactor{factor.fraction, p.Scale, p.Divisor, a, b}) {
		factor = &prestigeFactor{lowestTerms(p.Scale).pow(b).times(fraction{bigOne, p.Divisor.Millionths()}.pow(a)), p.Scale, p.Divisor, a, b}
		p.known.Store(factor)
	}
	x := mul(pow(earned.Millionths(), a), factor.num)
	return one.Times(root(x.Quo(x, factor.den), b)).Capped()
}
