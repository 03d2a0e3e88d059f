package mergepatch_test

import (
	"encoding/json"
	"fmt"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/internal/testkit/drawn"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/internal/text/mergepatch"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	m.Run()
}

func diff(from, to []byte) []byte { return mergepatch.Members(jsonout.Text("{"), from, to).Close() }

func drawObject(t *rapid.T, depth int) map[string]any {
	object := map[string]any{}
	for range rapid.IntRange(0, 4).Draw(t, "size") {
		key := rapid.SampledFrom([]string{"a", "b", "c", `"}`}).Draw(t, "key")
		object[key] = rapid.SampledFrom([]any{1, "1", "{", true, []int{1}, []int{}}).Draw(t, "value")
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			object[key] = drawObject(t, depth-1)
		}
	}
	return object
}

func TestAPatchIsTheOneThatTheLibraryMakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, _ := json.Marshal(drawObject(t, 3))
		to, _ := json.Marshal(drawObject(t, 3))
		want, err := jsonpatch.CreateMergePatch(from, to)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(diff(from, to)))
	})
}

// BenchmarkDiff has one of 800 upgrades change.
func BenchmarkDiff(b *testing.B) {
	upgrades := map[string]any{}
	for i := range 800 {
		upgrades[fmt.Sprint("upgrade_", i)] = map[string]any{"level": 0, "price": map[string]string{"cash": "1000"}}
	}
	state := map[string]any{"instances": map[string]any{"main": map[string]any{"upgrades": upgrades}}}
	from, _ := json.Marshal(state)
	upgrades["upgrade_7"] = map[string]any{"level": 1}
	to, _ := json.Marshal(state)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			diff(from, to)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			_, _ = jsonpatch.CreateMergePatch(from, to)
		}
	})
}
