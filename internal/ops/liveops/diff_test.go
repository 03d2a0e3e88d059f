package liveops

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
)

func TestDiffShowsThatATimerBecomesQuiet(t *testing.T) {
	withQuiet := func(value string) *game.Game {
		const file = "{game: g, contents: {main: {timers: {t: {duration: 1s, repeat: true, quiet: %s}}}}}"
		g, err := game.Parse("g", fmt.Appendf(nil, file, value))
		require.NoError(t, err)
		return g
	}
	loud, quiet := withQuiet("false"), withQuiet("true")
	assert.Equal(t, "[+ contents.main.timers.t.quiet: true]", fmt.Sprint(Diff(loud, quiet)))
	assert.Equal(t, "[- contents.main.timers.t.quiet]", fmt.Sprint(Diff(quiet, loud)))
}
