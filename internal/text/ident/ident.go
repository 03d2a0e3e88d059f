// Package ident checks the ids of games, players, instances and items, and
// suggests the one that a misspelt name was meant to be.
package ident

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxLength = 64

// Check returns an error unless id is 1 to 64 of A-Z a-z 0-9 _ -. Such an id is
// safe as a token of a subject, as a key, and in the name of a stream.
func Check(id string) error {
	if id == "" || len(id) > maxLength || strings.ContainsFunc(id, IsForeign) {
		return fmt.Errorf("%.70q is not an id: use 1 to 64 of A-Z a-z 0-9 _ -", id)
	}
	return nil
}

// IsForeign reports whether a character cannot be part of an id.
func IsForeign(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

// Suggest returns `; did you mean "x"?` for the candidate nearest to name, or
// "" if none is near. The order of the candidates does not matter.
func Suggest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	best, bestDistance := "", 2*(max(2, len(name)/2)+1)
	for candidate := range candidates {
		distance := 2 * levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if !hasSameLetters(name, candidate) { // of two that are as near, swapped letters are the likelier slip
			distance++
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func hasSameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
