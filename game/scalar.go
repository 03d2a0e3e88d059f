package game

import (
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const maxPowerDenominator = 100

// scalar reads a value from its text, so that quoting changes nothing and no
// number passes through a float. It gives the fallback for an absent key, and
// also after noting a mistake, so that reading can go on.
func scalar[T any](n node, fallback T, parse func(string) (T, error)) T {
	switch {
	case !n.present():
	case n.Kind != yaml.ScalarNode:
		n.failf("%s must be a single value, not a list or mapping", n.name)
	case n.Value == "":
		n.failf("%s has no value", n.name)
	default:
		value, err := parse(n.Value)
		if err == nil {
			return value
		}
		n.failf("%s: %v", n.name, err)
	}
	return fallback
}

func (n node) id() string {
	return scalar(n, "", func(text string) (string, error) { return text, ident.Check(text) })
}

func (n node) amount(fallback amount.Amount) amount.Amount { return scalar(n, fallback, amount.Parse) }

func (n node) positive(fallback amount.Amount) amount.Amount {
	a := n.amount(fallback)
	if a.IsZero() {
		n.failf("%s must be above 0", n.name)
		return fallback
	}
	return a
}

func (n node) whole(fallback amount.Amount) amount.Amount {
	a := n.amount(fallback)
	if !a.IsWhole() {
		n.failf("%s must be a whole number", n.name)
		return fallback
	}
	return a
}

// upTo reads a whole number from 1 to limit.
func (n node) upTo(limit, fallback int64) int64 {
	value := n.whole(amount.New(fallback)).UnitsUpTo(limit + 1)
	if value < 1 || value > limit {
		n.failf("%s must be from 1 to %d", n.name, limit)
		return fallback
	}
	return value
}

// duration reads a duration above 0.
func (n node) duration(fallback int64) int64 {
	ms := scalar(n, fallback, duration.Parse)
	if ms == 0 {
		n.failf("%s must be above 0", n.name)
		return fallback
	}
	return ms
}

// optionalDuration reads a duration above 0, and is 0 if the key is absent.
func (n node) optionalDuration() int64 {
	if !n.present() {
		return 0
	}
	return n.duration(duration.Second)
}

func (n node) flag() bool {
	switch text := strings.ToLower(scalar(n, "false", asText)); text {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		n.failf("%s must be true or false, not %.40q", n.name, text)
	}
	return false
}

func asText(text string) (string, error) { return text, nil }

// choice reads one of the options. The first is the default.
func choice[T ~string](n node, options ...T) T {
	text := scalar(n, string(options[0]), asText)
	if slices.Contains(options, T(text)) {
		return T(text)
	}
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = string(option)
	}
	n.failf("%s must be one of %v, not %.40q%s", n.name, names, text, ident.Suggest(text, slices.Values(names)))
	return options[0]
}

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
