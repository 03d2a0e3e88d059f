package game

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNextAndInForce(t *testing.T) {
	// Revision 4 withdraws revision 3, and shares its time with revision 5.
	timeline := Timeline{{At: 10}, {At: 20}, {At: 90}, {At: 50}, {At: 50}}
	for n, want := range map[int]int{1: 2, 2: 4, 3: 4, 4: 5, 5: 0} {
		assert.Equal(t, want, timeline.Next(n), "after %d", n)
	}
	for at, want := range map[int64]int{0: 1, 19: 1, 20: 2, 49: 2, 50: 5, 90: 5} {
		assert.Equal(t, want, timeline.InForce(at), "at %d", at)
	}
}

func TestAdmits(t *testing.T) {
	// The second revision removes every item, which frees none of their ids.
	timeline := Timeline{{Game: mustParse(t, fixed)}, {Game: mustParse(t, "{game: fixed, contents: {main: {}}}")}}
	for source, cause := range map[string]string{
		fixed: "",
		"{game: fixed, contents: {main: {}, side: {currencies: {stand: {}}}}}": "",
		"{game: other, contents: {main: {}}}":                                  `for game "other"`,
		"{game: fixed, contents: {side: {}, main: {}}}":                        "first content may not change",
		"{game: fixed, contents: {main: {currencies: {stand: {}}}}}":           "from generator to currency",
		"{game: fixed, currencies: {cash: {}}, contents: {main: {}}}":          "from currency to shared currency",
		"{game: fixed, contents: {main: {}, side: {currencies: {gems: {}}}}}":  "from shared currency to currency",
	} {
		if err := timeline.Admits(mustParse(t, source)); cause == "" {
			assert.NoError(t, err, source)
		} else {
			assert.ErrorContains(t, err, cause)
		}
	}
}
