package origin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/internal/serve/origin"
)

func TestAllows(t *testing.T) {
	patterns := []string{
		"https://game.example", "capacitor://localhost", "https://*.portal.example", "http://localhost:*",
		"http://[::1]:8000",
	}
	for _, pattern := range patterns {
		assert.NoError(t, origin.Check(pattern))
	}
	for _, allowed := range []string{
		"https://game.example", "capacitor://localhost", "https://a.portal.example", "https://a.b.portal.example",
		"http://localhost:3000", "http://localhost", "http://[::1]:8000",
	} {
		assert.True(t, origin.Allows(patterns, allowed), allowed)
	}
	for _, refused := range []string{
		"", "null", "http://game.example", "https://a.game.example", "ionic://localhost", "https://portal.example",
		"https://xportal.example", "https://a.portal.example.other.example", "https://a.portal.example:8443",
		"https://other.example?.portal.example", "http://localhost:1@other.example", "https://*.portal.example",
	} {
		assert.False(t, origin.Allows(patterns, refused), refused)
	}
}

func TestCheckNamesAPatternThatIsMistypedOrTooWide(t *testing.T) {
	for _, pattern := range []string{
		"game.example", "https://game.example/", "https://Game.example", "https://game.example:443", "*", "https://*",
		"https://*.com", "https://a.*.example", "https://*game.example", "null", "file://",
	} {
		assert.ErrorContains(t, origin.Check(pattern), pattern)
	}
}
