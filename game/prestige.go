package game

import (
	"math/big"

	"github.com/idlewell/idlewell/game/amount"
)

// Prestige trades an instance's progress for a currency.
type Prestige struct {
	Currency string        `json:"currency"`
	From     string        `json:"from"`
	Scale    amount.Amount `json:"scale"`
	Divisor  amount.Amount `json:"divisor"`
	Power    *big.Rat      `json:"power"`
}

// Total returns floor(scale × (earned / divisor) ^ power), up to the ceiling:
// what all prestiges together are worth after earning that much.
func (p *Prestige) Total(earned amount.Amount) amount.Amount {
	// With power = a/b, it is the b-th root of scaleᵇ × (earned / divisor)ᵃ.
	a, b := p.Power.Num().Int64(), p.Power.Denom().Int64()
	x := fraction{p.Scale.Millionths(), million}.pow(b).times(fraction{earned.Millionths(), p.Divisor.Millionths()}.pow(a))
	return one.Times(root(x.num.Quo(x.num, x.den), b)).Capped()
}
