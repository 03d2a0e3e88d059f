package game

import (
	"math/big"
	"strings"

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
	scale := fraction{p.Scale.Millionths(), million}
	ratio := fraction{earned.Millionths(), p.Divisor.Millionths()}
	x := scale.pow(b).times(ratio.pow(a))
	return one.Times(root(x.num.Quo(x.num, x.den), b)).Capped()
}

func (c contentParser) parsePrestige(n node) *Prestige {
	f := n.fields("currency", "from", "scale", "divisor", "power")
	currency := func(key string) string {
		if item, ok := reference[*Currency](c, f.required(key), "currency"); ok {
			return item.ID
		}
		return ""
	}
	return &Prestige{
		Currency: currency("currency"),
		From:     currency("from"),
		Scale:    f.optional("scale").amount(one),
		Divisor:  f.optional("divisor").positive(one),
		Power:    f.required("power").power(),
	}
}

const maxPowerDenominator = 100

// power reads a fraction such as 1/3, or a decimal.
func (n node) power() *big.Rat {
	power := scalar(n, big.NewRat(1, 1), func(text string) (*big.Rat, error) {
		top, bottom, isFraction := strings.Cut(text, "/")
		if !isFraction {
			bottom = "1"
		}
		num, err := amount.Parse(top)
		if err != nil {
			return nil, err
		}
		den, err := amount.Parse(bottom)
		if err != nil || den.IsZero() {
			return new(big.Rat), err
		}
		return new(big.Rat).SetFrac(num.Millionths(), den.Millionths()), nil
	})
	if power.Sign() == 0 || power.Num().Cmp(power.Denom()) > 0 {
		n.failf("power must be above 0 and at most 1")
	} else if power.Denom().Cmp(big.NewInt(maxPowerDenominator)) > 0 {
		n.failf("power needs a denominator of at most %d in lowest terms; write a third as 1/3", maxPowerDenominator)
	}
	return power
}
