package duration_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/text/duration"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"0s": 0, "600ms": 600, "90s": 90_000, "1h30m": 5_400_000, "1h 30m": 5_400_000, "1.5h": 5_400_000,
		"7d": 604_800_000, "1m1ms": 60_001, "36_500d": 3_153_600_000_000,
	} {
		got, err := duration.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, cause := range map[string]string{
		"90": "needs a unit", "": "not a duration", "-1s": "not a duration", "1h30": "not a duration",
		"2w":    "not a duration",
		"0.5ms": "whole number", "36500d1ms": "above the limit", "99999999999999999999d": "above the limit",
		"1.2.3s": "not a number",
	} {
		_, err := duration.Parse(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestABareNumberOnTheWireIsMilliseconds(t *testing.T) {
	for _, text := range []string{"1500", "1.5e3", "1.5s"} {
		got, err := duration.ParseWire(text)
		require.NoError(t, err, text)
		assert.EqualValues(t, 1500, got, text)
	}
	_, err := duration.ParseWire("1.5")
	assert.ErrorContains(t, err, "whole number")
}

func TestCheckMultiple(t *testing.T) {
	assert.NoError(t, duration.CheckMultiple(300, 100))
	assert.EqualError(t, duration.CheckMultiple(1250, 100),
		"1s250ms is not a multiple of the tick (100ms); the nearest are 1s200ms and 1s300ms")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0s", "1d2h3m4s5ms", "1.5h", "36500d", "90"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ms, err := duration.Parse(text); err == nil {
			again, err := duration.Parse(duration.Format(ms))
			require.NoError(t, err)
			require.Equal(t, ms, again)
		}
	})
}
