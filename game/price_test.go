package game

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game/amount"
)

// exactTotal is floor6(cost × (gⁿ − 1) / (g − 1)) in millionths, with gⁿ in full.
func exactTotal(cost, growth string, n int64) *big.Int {
	c, _ := new(big.Rat).SetString(cost)
	g, _ := new(big.Rat).SetString(growth)
	factor := new(big.Rat).Sub(g, big.NewRat(1, 1))
	factor.Quo(c, factor).Mul(factor, big.NewRat(1e6, 1))
	num, den := new(big.Int).Exp(g.Num(), big.NewInt(n), nil), new(big.Int).Exp(g.Denom(), big.NewInt(n), nil)
	num.Sub(num, den).Mul(num, factor.Num())
	return num.Quo(num, den.Mul(den, factor.Denom()))
}

func TestPricesAreExact(t *testing.T) {
	for growth, largest := range map[string]int64{
		"1.000001": 99_990, "1.07": 99_990, "1.15": 40_000, "1.5": 15_000, "2": 9000, "999.999999": 900,
	} {
		for _, cost := range []string{"3.738", "0.000001", "1e40"} {
			p := mustParse(t, edited("3.738", cost, "1.07", growth)).Contents[0].Generators[0].Pricing
			for _, n := range []int64{0, 1, 100, 300, largest} {
				want := exactTotal(cost, growth, n+10)
				want.Sub(want, exactTotal(cost, growth, n))
				units, price := amount.New(n), p.Price(amount.New(n), amount.New(10))[0].Amount
				require.Zero(t, want.Cmp(price.Millionths()), "cost %s, growth %s, n %d", cost, growth, n)
				require.False(t, p.Hopeless(units, amount.New(10)))

				affords := func(balance amount.Amount) string {
					return p.Affordable(units, p.Room(units), func(string) amount.Amount { return balance }).String()
				}
				require.Equal(t, "10", affords(price))
				require.Equal(t, "9", affords(price.Sub(amount.MustParse("0.000001"))))
			}
		}
	}
}

func TestThePriceOfOneMoreIsExactWhenItIsRemembered(t *testing.T) {
	p := mustParse(t, fixed).Contents[0].Generators[0].Pricing
	for range 2 {
		for _, n := range []int64{0, 1, 60, rememberedPrices - 1, rememberedPrices, rememberedPrices + 1} {
			for _, k := range []int64{1, 2} {
				want := exactTotal("3.738", "1.07", n+k)
				want.Sub(want, exactTotal("3.738", "1.07", n))
				require.Zero(t, want.Cmp(p.Price(amount.New(n), amount.New(k))[0].Amount.Millionths()), "n %d, k %d",
					n, k)
			}
		}
	}
	p.Cost = Bundle{{ID: "cash", Amount: amount.New(7)}}
	assert.Equal(t, "7", p.Price(amount.Amount{}, one)[0].Amount.String(), "a copy with another cost")
}

func TestRootAroundExactPowers(t *testing.T) {
	for _, n := range []int64{2, 3, 7, 100} {
		for _, base := range []string{"1", "2", "3", "255", "256", "4294967296", "999999999999999999999", "1e300"} {
			r := amount.MustParse(base).Units()
			x := new(big.Int).Exp(r, big.NewInt(n), nil)
			for offset, below := range map[int64]int64{-1: 1, 0: 0, 1: 0} {
				got := root(new(big.Int).Add(x, big.NewInt(offset)), n)
				assert.Equal(t, new(big.Int).Sub(r, big.NewInt(below)).String(), got.String(), "%s^%d%+d",
					base, n, offset)
			}
		}
	}
}

func TestPrestigeTotal(t *testing.T) {
	prestige := mustParse(t, fixed).Contents[0].Prestige
	for earned, want := range map[string]string{
		"0": "0", "999999999999999.999999": "149", "1e15": "150", "4e15": "300", "1e215": "1.5e102",
	} {
		assert.Equal(t, amount.MustParse(want).String(), prestige.Total(amount.MustParse(earned)).String(), earned)
	}
	prestige.Scale = amount.New(7)
	assert.Equal(t, "7", prestige.Total(amount.MustParse("1e15")).String(), "with another scale")
}
