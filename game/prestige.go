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

	// constant is what factor returns, once the file is read.
	constant fraction
}

// Total returns floor(scale × (earned / divisor) ^ power), up to the ceiling:
// what all prestiges together are worth after earning that much.
func (p *Prestige) Total(earned amount.Amount) amount.Amount {
	// With power = a/b, it is the b-th root of earnedᵃ × scaleᵇ / divisorᵃ.
	factor := p.factor()
	x := mul(pow(earned.Millionths(), p.Power.Num().Int64()), factor.num)
	return one.Times(root(x.Quo(x, factor.den), p.Power.Denom().Int64())).Capped()
}

// factor returns scaleᵇ / divisorᵃ, with the divisor in millionths.
func (p *Prestige) factor() fraction {
	if p.constant.num != nil {
		return p.constant
	}
	return lowestTerms(p.Scale).pow(p.Power.Denom().Int64()).times(fraction{bigOne, p.Divisor.Millionths()}.pow(p.Power.Num().Int64()))
}
