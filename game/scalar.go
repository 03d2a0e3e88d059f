package game

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// scalar reads a value from its text, so that quoting changes nothing and no
// number passes through a float. It gives the fallback for an absent key, and
// also after noting a mistake, so that reading can go on.
func scalar[T any](n node, fallback T, parse func(string) (T, error)) T {
	switch {
	case !n.present():
	case n.Kind != yaml.ScalarNode:
		n.failf("%s must be a single value, not a list or mapping", n.key)
	case n.Value == "":
		n.failf("%s has no value", n.key)
	default:
		value, err := parse(n.Value)
		if err == nil {
			return value
		}
		if n.isFormula() {
			err = errNoFormula
		}
		n.failf("%s: %v", n.key, err)
	}
	return fallback
}

func (n node) id() string {
	return scalar(n, "", func(text string) (string, error) { return text, ident.Check(text) })
}

// name reads an id where null is more likely a gap in a generated file than a name.
func (n node) name() string {
	if n.present() && n.Value != "" && isNull(n.Node) && !n.isStored {
		n.failf("%s is null; give it an id", n.key)
		return ""
	}
	return n.id()
}

func (n node) amount(fallback amount.Amount) amount.Amount { return scalar(n, fallback, amount.Parse) }

func (n node) positive(fallback amount.Amount) amount.Amount {
	a := n.amount(fallback)
	if a.IsZero() {
		n.failf("%s must be above 0", n.key)
		return fallback
	}
	return a
}

func (n node) whole(fallback amount.Amount) amount.Amount {
	a := n.amount(fallback)
	if !a.IsWhole() {
		n.failf("%s must be a whole number", n.key)
		return fallback
	}
	return a
}

// upTo reads a whole number from 1 to limit.
func (n node) upTo(limit, fallback int64) int64 {
	value := n.whole(amount.New(fallback)).UnitsUpTo(limit + 1)
	if value < 1 || value > limit {
		n.failf("%s must be from 1 to %d", n.key, limit)
		return fallback
	}
	return value
}

// duration reads a duration above 0.
func (n node) duration(fallback int64) int64 {
	ms := scalar(n, fallback, duration.Parse)
	if ms == 0 {
		n.failf("%s must be above 0", n.key)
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
		n.failf("%s must be true or false, not %.40q", n.key, text)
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
	n.failf("%s must be one of %v, not %.40q%s", n.key, names, text, ident.Suggest(text, slices.Values(names)))
	return options[0]
}
