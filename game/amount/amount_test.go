package amount_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game/amount"
)

func Example() {
	fmt.Println(amount.MustParse("0.1").Add(amount.MustParse("0.2")))
	fortune := amount.MustParse("1.25e20").Add(amount.New(1))
	fmt.Println(fortune, "is", fortune.Short())
	// Output:
	// 0.3
	// 125000000000000000001 is 125 quintillion
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "0e99999999999": "0", "010": "10", "1.070": "1.07", ".5": "0.5", "1e-6": "0.000001",
		"1_000_000": "1000000",
		"1.0000000": "1", "2.5e400": "25" + strings.Repeat("0", 399), "1e3000": "1" + strings.Repeat("0", 3000),
	} {
		a, err := amount.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, a.String())
	}
	for text, cause := range map[string]string{
		"": "not a number", ".": "not a number", "0x10": "not a number", ".inf": "not a number", "1__0": "not a number",
		"-1": "negative", "1,5": "comma", "1e-7": "6 decimals", "1e-99999999999": "6 decimals",
		"1.1e3000": "above the limit", "1e99999999999": "above the limit", strings.Repeat("0", 9000): "too long",
	} {
		_, err := amount.Parse(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestUnmarshalTextReadsOnlyPlainDecimals(t *testing.T) {
	for _, text := range []string{"", "-1", "+1", ".5", "1e3", "1_0", "0.0000001", "1.-5"} {
		assert.Error(t, new(amount.Amount).UnmarshalText([]byte(text)), text)
	}
}

func TestShortNeverRoundsUp(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "0.004": "0.004", "999.9999": "999.999", "1250.5": "1,250.5", "999999.999": "999,999.99",
		"1259999": "1.25 million", "999e33": "999 decillion", "1e36": "1e36", "3.409e120": "3.4e120",
	} {
		assert.Equal(t, want, amount.MustParse(text).Short())
	}
}

func TestArithmeticStaysInBounds(t *testing.T) {
	two := amount.New(2)
	assert.True(t, two.Sub(amount.New(3)).IsZero())
	assert.True(t, two.Times(big.NewInt(0)).IsZero())
	assert.EqualValues(t, 7, amount.Ceiling().UnitsUpTo(7))
	two.Millionths().SetInt64(0)
	assert.Equal(t, "2", two.String(), "an amount is immutable")

	var m amount.Map
	m.Add("none", amount.Amount{})
	m.AddAll(amount.Map{"cash": amount.Ceiling()})
	m.Add("cash", two)
	assert.Equal(t, "1e3000 cash", m.Short())
	assert.Zero(t, m["cash"].Cmp(amount.Ceiling()))
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0", "1.07", "2.5e400", "1_000.000_1", "100e-8", "1e3000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := amount.Parse(text)
		if err != nil || a.IsZero() { // a zero may have an exponent too large for big.Rat
			return
		}
		want, ok := new(big.Rat).SetString(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
		require.True(t, ok)
		require.Zero(t, want.Cmp(new(big.Rat).SetFrac(a.Millionths(), big.NewInt(1e6))))
		var again amount.Amount
		require.NoError(t, again.UnmarshalText([]byte(a.String())))
		require.Zero(t, again.Cmp(a))
	})
}

func TestTextAtEverySize(t *testing.T) {
	for size := range uint(140) {
		for _, offset := range []int64{-1, 0, 1} {
			n := new(big.Int).Lsh(big.NewInt(1), size)
			for _, n := range []*big.Int{
				n.Add(n, big.NewInt(offset)), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(size)), nil),
			} {
				want := new(big.Rat).SetFrac(n, big.NewInt(1e6)).FloatString(6)
				assert.Equal(t, strings.TrimSuffix(strings.TrimRight(want, "0"), "."),
					amount.FromMillionths(n).String())
			}
		}
	}
}

// An amount changes its form at 2¹²⁸ millionths, and carries between two words at 2⁶⁴.
func TestArithmeticAgreesWithBigIntAtEveryEdge(t *testing.T) {
	million, values := big.NewInt(1e6), []*big.Int{big.NewInt(0), big.NewInt(999_999), big.NewInt(3e6)}
	for _, size := range []uint{1, 32, 63, 64, 65, 83, 84, 127, 128, 129, 200} {
		for _, offset := range []int64{-1, 0, 1} {
			edge := new(big.Int).Lsh(big.NewInt(1), size)
			edge.Add(edge, big.NewInt(offset))
			values = append(values, edge, new(big.Int).Mul(edge, million))
		}
	}
	same := func(want *big.Int, got amount.Amount) {
		t.Helper()
		require.Equal(t, amount.FromMillionths(want), got)
		require.Equal(t, want.Sign() <= 0, got.IsZero())
		require.True(t, got.IsZero() || want.Cmp(got.Millionths()) == 0)
	}
	for _, x := range values {
		a := amount.FromMillionths(x)
		units, fraction := new(big.Int).QuoRem(x, million, new(big.Int))
		require.Zero(t, units.Cmp(a.Units()))
		require.Equal(t, fraction.Sign() == 0, a.IsWhole())
		if want := int64(math.MaxInt64 - 1); units.IsInt64() {
			require.Equal(t, min(want, units.Int64()), a.UnitsUpTo(want))
			same(new(big.Int).Mul(units, million), amount.New(units.Int64()))
		} else {
			require.Equal(t, want, a.UnitsUpTo(want))
		}
		var read amount.Amount
		require.NoError(t, read.UnmarshalText([]byte(a.String())))
		same(x, read)
		for _, y := range values {
			b := amount.FromMillionths(y)
			require.Equal(t, x.Cmp(y), a.Cmp(b))
			same(new(big.Int).Add(x, y), a.Add(b))
			same(new(big.Int).Sub(x, y), a.Sub(b))
			same(new(big.Int).Mul(x, y), a.Times(y))
			same(new(big.Int).Mul(x, new(big.Int).Neg(y)), a.Times(new(big.Int).Neg(y)))
		}
	}
}
