package amount

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTextLength leaves room for the ceiling written out with separators.
const maxTextLength = 8192

var (
	numberSyntax = regexp.MustCompile(`^\+?(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*)?)?(?:[eE]([+-]?\d+))?$`)

	errTooLarge   = errors.New("is above the limit of 1e3000")
	errTooPrecise = errors.New("has more than 6 decimals")
)

// Parse reads a number as people write it: 4, 1.07, 1e15, 2.5e400 or
// 1_000_000. It refuses a negative number, more than six decimals and anything
// above the ceiling.
func Parse(text string) (Amount, error) {
	a, err := parse(text)
	if err != nil {
		return Amount{}, fmt.Errorf("%.40q %w", text, err)
	}
	return a, nil
}

// MustParse is Parse for constants. It panics on an error.
func MustParse(text string) Amount {
	a, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return a
}

func parse(text string) (Amount, error) {
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && len(text) <= maxTextLength {
		return New(int64(n)), nil
	}
	if len(text) > maxTextLength {
		return Amount{}, errors.New("is too long for a number")
	}
	parts := numberSyntax.FindStringSubmatch(strings.TrimSpace(text))
	switch {
	case parts != nil && parts[1]+parts[2] != "":
	case strings.HasPrefix(text, "-"):
		return Amount{}, errors.New("is negative")
	case strings.Contains(text, ","):
		return Amount{}, errors.New("has a comma: write 1.5 for a fraction, and 1500 or 1_500 for thousands")
	default:
		return Amount{}, errors.New("is not a number such as 4, 1.07 or 1e15")
	}
	fraction := strings.ReplaceAll(parts[2], "_", "")
	digits := strings.TrimLeft(strings.ReplaceAll(parts[1], "_", "")+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return Amount{}, nil
	}
	// No exponent gives 0, and one out of range gives the nearest in range.
	exponent, _ := strconv.ParseInt(parts[3], 10, 24)
	shift := int(exponent) + decimals - len(fraction) + len(digits) - len(significant)
	if shift < 0 {
		return Amount{}, errTooPrecise
	}
	if len(significant)+shift > ceilingDigits+decimals+1 {
		return Amount{}, errTooLarge
	}
	n, _ := new(big.Int).SetString(significant, 10)
	a := wrap(n.Mul(n, pow10(shift)))
	if a.Cmp(ceiling) > 0 {
		return Amount{}, errTooLarge
	}
	return a, nil
}

// String gives every digit, with no exponent and no trailing zeros.
func (a Amount) String() string {
	text, _ := a.MarshalText()
	return string(text)
}

// MarshalText gives the form of String, so that an amount is a string in JSON.
func (a Amount) MarshalText() ([]byte, error) { return a.AppendText(make([]byte, 0, 32)) }

// AppendText appends the form of String.
func (a Amount) AppendText(text []byte) ([]byte, error) {
	var fraction uint64
	switch {
	case a.large == nil:
		var units uint128
		units, fraction = a.small.quoRem(perUnit)
		text = units.appendDigits(text)
	case a.Cmp(ceiling) == 0:
		text = append(text, ceilingText...)
	default:
		units, rest := new(big.Int).QuoRem(a.large, unit, new(big.Int))
		text, fraction = units.Append(text, 10), rest.Uint64()
	}
	if fraction == 0 {
		return text, nil
	}
	return bytes.TrimRight(appendPadded(append(text, '.'), fraction, perUnit), "0"), nil
}

// UnmarshalText reads the form of String. Unlike Parse it accepts a number
// above the ceiling, as a price may be.
func (a *Amount) UnmarshalText(text []byte) error {
	whole, fraction, _ := strings.Cut(string(text), ".")
	if whole != "" && whole[0] >= '0' && len(fraction) <= decimals {
		fraction += "000000"[len(fraction):]
		if units, err := strconv.ParseUint(whole, 10, 63); err == nil {
			if millionths, err := strconv.ParseUint(fraction, 10, 64); err == nil {
				*a = New(int64(units)).Add(Amount{small: uint128{0, millionths}})
				return nil
			}
		} else if n, ok := new(big.Int).SetString(whole+fraction, 10); ok {
			*a = wrap(n)
			return nil
		}
	}
	return fmt.Errorf("amount %.40q is not a plain decimal", text)
}

var scaleNames = [...]string{
	"million", "billion", "trillion", "quadrillion", "quintillion",
	"sextillion", "septillion", "octillion", "nonillion", "decillion",
}

// Short gives a for people to read: 0.004, 1,250.5, 1.25 million or 3.4e120.
// It cuts digits off and never rounds up, so it shows no more than there is.
func (a Amount) Short() string {
	whole, fraction, _ := strings.Cut(a.String(), ".")
	digits := len(whole)
	switch scale := (digits-1)/3 - 2; {
	case whole == "0":
		return withFraction(whole, fraction, decimals)
	case digits <= 3:
		return withFraction(whole, fraction, 3)
	case scale < 0:
		return withFraction(whole[:digits-3]+","+whole[digits-3:], fraction, 2)
	case scale < len(scaleNames):
		lead := (digits-1)%3 + 1
		return withFraction(whole[:lead], whole[lead:], 2) + " " + scaleNames[scale]
	default:
		return withFraction(whole[:1], whole[1:], 2) + "e" + strconv.Itoa(digits-1)
	}
}

func withFraction(whole, fraction string, keep int) string {
	fraction = strings.TrimRight(fraction[:min(keep, len(fraction))], "0")
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

// Short lists the entries for people to read, in order of id:
// "1.25 million cash, 5 gems".
func (m Map) Short() string {
	parts := make([]string, 0, len(m))
	for _, id := range slices.Sorted(maps.Keys(m)) {
		parts = append(parts, m[id].Short()+" "+id)
	}
	return strings.Join(parts, ", ")
}
