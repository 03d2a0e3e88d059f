package script_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
)

func TestConformance(t *testing.T) {
	cases, err := os.ReadDir("testdata/cases")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) {
			file := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join("testdata/cases", c.Name(), name))
				require.NoError(t, err)
				return data
			}
			g, err := game.Parse("game.yaml", file("game.yaml"))
			require.NoError(t, err)
			steps, _, err := script.Parse("script.jsonl", bytes.NewReader(file("script.jsonl")))
			require.NoError(t, err)
			var printed bytes.Buffer
			require.NoError(t, script.NewSimulation(g).PrintJSON(t.Context(), &printed, steps))
			requireMatch(t, decodeLines(t, file("expected.jsonl")), decodeLines(t, printed.Bytes()), "replies", "")
		})
	}
}

func decodeLines(t *testing.T, text []byte) (values []any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var value any
		require.NoError(t, decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

var (
	amountMaps = []string{"balances", "earned", "held", "price", "payout", "spent", "expired"}
	itemMaps   = []string{"instances", "generators", "upgrades", "boosts", "timers"}
)

// requireMatch lets a reply hold more fields than a case expects. Maps by id
// must match exactly, except that an empty map or a zero amount may be left out.
func requireMatch(t *testing.T, want, got any, path, key string) {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		require.True(t, ok || got == nil, "%s is not an object", path)
		requireObject(t, want, object, path, key)
	case []any:
		if len(want) == 0 && got == nil { // an empty list may be left out
			return
		}
		require.IsType(t, want, got, path)
		require.Len(t, got, len(want), path)
		if key == "goals" {
			require.ElementsMatch(t, want, got, path)
			return
		}
		for i, entry := range got.([]any) {
			requireMatch(t, want[i], entry, fmt.Sprintf("%s[%d]", path, i), "")
		}
	default:
		require.Equal(t, want, got, path)
	}
}

func requireObject(t *testing.T, want, got map[string]any, path, key string) {
	amounts, items := slices.Contains(amountMaps, key), slices.Contains(itemMaps, key)
	if amounts {
		zero := func(_ string, value any) bool { return value == "0" }
		maps.DeleteFunc(want, zero)
		maps.DeleteFunc(got, zero)
	}
	if amounts || items {
		require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)), path)
	} else {
		for _, field := range []string{"error", "report", "away_since"} {
			if _, expected := want[field]; !expected {
				require.Nil(t, got[field], "%s.%s", path, field)
			}
		}
	}
	for field, value := range want {
		key = field
		if items {
			key = "" // an item may have the name of a field
		}
		requireMatch(t, value, got[field], path+"."+field, key)
	}
}
