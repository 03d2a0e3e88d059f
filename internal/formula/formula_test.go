package formula

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	m.Run()
}

// everything reads as one value.
type everything string

func (e everything) Read(Read) Number { return Of(amount.MustParse(string(e))) }

func parsed(t require.TestingT, text string) *Formula {
	f, mistake := Parse(text)
	require.Nil(t, mistake, text)
	return f
}

// unrounded returns a formula's value before it is made an amount.
func unrounded(t require.TestingT, text string) *big.Rat {
	value := (&evaluation{source: everything("3")}).value(parsed(t, text).root)
	return new(big.Rat).SetFrac(value.num, value.den)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"=1 + 2 * 3": "7", "=(1 + 2) * 3": "9", "=10 - 2 - 3": "5", "=1 / 3 * 3": "1", "=2 / 3": "0.666666",
		"=2 ^ 3 ^ 2": "512", "=10 + -2 ^ 2": "6", "=2 ^ -1": "0.5", "=2 ^ +2": "4", "=10 + (-2) ^ 3": "2",
		"=-6 / -4": "1.5", "=2 - 5": "0", "=1_000 + .5 + 1e-1": "1000.6", " = x * {gold-mine}": "9",
		"=1 < 2": "1", "=2 <= 1": "0", "=0.5 == 1 / 2": "1", "=1 != 1": "0", "=2 > 1": "1", "=1 >= 2": "0",
		"=not 1 < 0": "1", "=1 or 0 and 0": "1", "=-1 and 0.1": "1", "=not not 7": "1",
		"=floor(-1.5) + 5": "3", "=ceil(1.2)": "2", "=min(3, 1, 2)": "1", "=max(1, 3, 2)": "3", "=if(0, 1, 2)": "2",
		"=[2, 5, 10][1.9]": "5", "=[2, 5, 10][-0.5]": "2", "=[2, 5, 10][1e3000]": "10", "=[n, streak][0]": "3",
		"=rate + rate(x) + min": "9",
		"=5 / 0":                "0", "=sqrt(-4)": "0", "=log10(0)": "0", "=(-8) ^ (1/3)": "0", "=0 ^ 0": "1",
		"=0 ^ -1":    "0",
		"=8 ^ (1/3)": "2", "=log10(1000)": "3", "=log10(1)": "0", "=sqrt(2)": "1.414213", "=1 ^ 1e3000": "1",
		"=1e308 ^ (1/308)": "10", "=9 ^ 9 ^ 9 ^ 9": "1e3000", "=(-1) ^ (1e3000 + 1) + 2": "1",
		"=10 ^ 7000 / 10 ^ 5999": "10", "=1e3000 * 1e3000 * 5 / 1e3000 / 1e3000": "1", "=0 - (-10) ^ 7001": "1e3000",
		"=10 ^ -6000 * 1e3000 * 1e3000": "1", "=10 ^ -6001 * 1e3000 * 1e3000": "0", "=0.5 ^ 1e3000": "0",
	} {
		value, _ := parsed(t, text).Value(everything("3"))
		assert.Equal(t, amount.MustParse(want).String(), value.String(), text)
	}
}

// The digits are from Python's decimal module, at 80 digits and then rounded.
func TestDigits(t *testing.T) {
	for text, want := range map[string]string{
		"=log10(2)":               "0.3010299956639811952137388947244930",
		"=log10(0.3)":             "-0.5228787452803375627049720967448847",
		"=log10(7e2999)":          "2999.845098040014256830712216258593",
		"=log10(1.000001)":        "4.342942647561556407439426436777070E-7",
		"=1.07 ^ 5000":            "8.296375991669914633483924889651143E+146",
		"=2 ^ 0.123456":           "1.089341274595265880130244232697016",
		"=1e308 ^ (1/7)":          "1.000000000000000000000000000000000E+44",
		"=(1 + 1e-3000) ^ 1e3000": "2.718281828459045235360287471352662",
		"=0.999 ^ 123456.789":     "2.272854303451618282543495555973339E-54",
		// These have 35 digits and end in 5.
		"=0.5 ^ 50":                                "8.881784197001252323389053344726562e-16",
		"=25 ^ 24.5":                               "1.776356839400250464677810668945312e34",
		"=(1e34 + 15) ^ 1":                         "1.000000000000000000000000000000002e34",
		"=sqrt((1e34 + 15) * (1e34 + 15))":         "1.000000000000000000000000000000002e34",
		"=((1e34 + 15) * (1e34 + 15)) ^ 0.5":       "1.000000000000000000000000000000002e34",
		"=((1e34 + 5) * (1e34 + 5) + 1e-60) ^ 0.5": "1.000000000000000000000000000000001e34",
	} {
		exact, _ := new(big.Rat).SetString(want)
		assert.Equal(t, exact.String(), unrounded(t, text).String(), text)
	}
}

func ratPower(x *big.Rat, n int64) *big.Rat {
	power := exactPower(Ratio(x), big.NewInt(n))
	return new(big.Rat).SetFrac(power.num, power.den)
}

// r is x^(p/q) correctly rounded if x^p lies between the q-th powers of r less and plus half of its last digit.
func TestPowersAndRootsAreCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := fmt.Sprintf("%de%d", rapid.Int64Min(1).Draw(t, "digits"), rapid.IntRange(-30, 30).Draw(t, "exponent"))
		p, q := rapid.Int64Range(-90, 90).Draw(t, "p"), rapid.Int64Range(1, 9).Draw(t, "q")
		text := fmt.Sprintf("=%s ^ (%d / %d)", base, p, q)
		if rapid.Bool().Draw(t, "root") {
			text, p, q = "=sqrt("+base+")", 1, 2
		}
		r := unrounded(t, text)
		unit := ratPower(big.NewRat(10, 1), int64(len(r.Num().String())-len(r.Denom().String())-significantDigits))
		for new(big.Rat).Quo(r, unit).Cmp(new(big.Rat).SetInt(tenToDigit)) >= 0 {
			unit.Mul(unit, big.NewRat(10, 1))
		}
		require.True(t, new(big.Rat).Quo(r, unit).IsInt(), "%s has more than 34 digits", text)
		half, exact := unit.Quo(unit, big.NewRat(2, 1)), ratPower(unrounded(t, "="+base), p)
		require.LessOrEqual(t, ratPower(new(big.Rat).Sub(r, half), q).Cmp(exact), 0, text)
		require.GreaterOrEqual(t, ratPower(new(big.Rat).Add(r, half), q).Cmp(exact), 0, text)
	})
}

func TestMistakes(t *testing.T) {
	// The | marks where the mistake is.
	for marked, cause := range map[string]string{
		"=|": "expected a number, a name or (, not the end", "=1 + |* 2": `not "*"`, "=(1 + 2|": "expected )",
		"=1 |2": "expected an operator", "=1 < 2 |< 3": "do not chain", "=|flor(1)": `did you mean "floor"`,
		"=|MAX(1, 2)": `did you mean "max"`, "=|hypotenuse(1)": "the functions are", "=|if(1, 2)": "takes 3",
		"=a |= 1": "write ==", "=2 |** 3": "write ^", "=2 |× 3": "write *", "=5|%": "0.05", "=1|,000": "1_500",
		"=|2x": "write * to multiply", "=|{a": "has no }", "=|{a b}": "is not an id", "=[1, 2]|": "needs an index",
		"=rate(|1)": "takes an id", "=rate(|gold-ore)": "braces", "=|1e3001": "exponent", "=1 + |not 0": "expected",
		"=|1e99999999999999999999": "exponent", "=min(|)": "expected a number", "=|é": "cannot stand",
		"=" + strings.Repeat("(", MaxDepth+1) + "|1": "nests at most",
		"=" + strings.Repeat("-", MaxDepth+1) + "|1": "nests at most",
		"|=" + strings.Repeat("1+", MaxLength) + "1": "at most 2000 characters",
	} {
		_, mistake := Parse(strings.Replace(marked, "|", "", 1))
		require.NotNil(t, mistake, marked)
		assert.Contains(t, mistake.Cause, cause, marked)
		assert.Equal(t, strings.Index(marked, "|"), mistake.Offset, marked)
	}
}

func TestLayoutDoesNotMatter(t *testing.T) {
	assert.Equal(t, "=not -a + max(1, [2, 3][n]) ^ 2 > 0", parsed(t, "= not - a+max( 1,[2,3] [n])^2\n>0").String())
}

func TestShare(t *testing.T) {
	for text, want := range map[string]string{"=x >= 12": "0.25", "=x > 2": "1", "=x == 4": "0", "=x": "1"} {
		share, _ := parsed(t, text).Share(everything("3"))
		assert.Equal(t, want, share.String(), text)
	}
}

func TestTrend(t *testing.T) {
	rises := func(read Read) Trend { return map[string]Trend{"up": Rising}[read.ID] }
	for text, want := range map[string]Trend{
		"=a * b - 2 ^ c": Constant, "=up >= 10 * (1 + a) and a < 3": Rising, "=floor(sqrt(up / 1e6))": Rising,
		"=up < 5": Falling, "=not up": Falling, "=100 - up": Falling, "=2 ^ up": Rising, "=if(a, up, 3)": Rising,
		"=up > 5 and up < 9": Any, "=up == 7": Any, "=(a - b) * up": Any, "=[5, 1][up]": Any, "=1 / up": Any,
		"=2 * log10(up) >= 4": Rising, "=(10 - up) / a": Falling, "=(up - 10) ^ 2": Any,
	} {
		assert.Equal(t, want, parsed(t, text).Trend(rises), text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"=1 + 0.01 * rate(cash)", "=[2, 5][n] ^ -floor(a / 3)", "=if(a < b and not {c-d}, sqrt(2), log10(x))",
		"=x ^ x / (1 / x + 1 / x ^ 0.5)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !Is(text) {
			return
		}
		first, mistake := Parse(text)
		if mistake != nil {
			require.LessOrEqual(t, mistake.Offset, len(text))
			return
		}
		if len(first.String()) > MaxLength {
			return
		}
		again := parsed(t, first.String())
		for _, source := range []everything{"0", "2.5", "1e3000"} {
			want, _ := first.Value(source)
			got, _ := again.Value(source)
			require.Equal(t, want.String(), got.String())
			require.LessOrEqual(t, got.Cmp(amount.Ceiling()), 0)
		}
	})
}

// BenchmarkValue shows the counted work beside the time, which it should be near.
func BenchmarkValue(b *testing.B) {
	for _, text := range []string{
		"=1 + 0.01 * x", "=10 * 1.15 ^ 300", "=10 * 1.15 ^ 30000", "=x ^ (1/3)", "=sqrt(x)", "=log10(x)", "=25 ^ 24.5",
		"=1e3000 ^ 1.999" + strings.Repeat(" / 1.1 ^ 1e5 * 1.1 ^ 99999", 70),
	} {
		b.Run(fmt.Sprintf("%.24s", text), func(b *testing.B) {
			f := parsed(b, text)
			var work Work
			for b.Loop() {
				_, work = f.Value(everything("123456"))
			}
			b.ReportMetric(float64(work), "work")
			b.ReportMetric(float64(f.MostWork()), "most-work")
		})
	}
}
