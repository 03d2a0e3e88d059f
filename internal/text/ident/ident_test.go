package ident_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/internal/text/ident"
)

func TestSwappedLettersAreNearerThanWrongOnes(t *testing.T) {
	for _, candidates := range [][]string{{"ban", "buy"}, {"buy", "ban"}} {
		assert.Equal(t, `; did you mean "buy"?`, ident.Suggest("byu", slices.Values(candidates)))
	}
}
