package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveStored serves a copy of a folder in testdata, and returns it with a function that reads one of its files.
func serveStored(t *testing.T, name string) (r *running, recorded func(file string) string) {
	r = newRunning(t)
	require.NoError(t, os.CopyFS(r.folder, os.DirFS(filepath.Join("testdata", name))))
	// With no timer service, nothing is added to the log by the passing of time.
	r.launch("serve", "--data", "data", "--listen", r.listen, "--http", r.web, "--roles", "worker")
	return r, func(file string) string {
		text, err := os.ReadFile(filepath.Join(r.folder, file))
		require.NoError(t, err)
		return string(text)
	}
}

// assertStillHas checks that JSON has all that the release printed. It may have more fields.
func assertStillHas(t *testing.T, released, present string) {
	var want, got any
	require.NoError(t, json.Unmarshal([]byte(released), &want))
	require.NoError(t, json.Unmarshal([]byte(present), &got))
	assert.Equal(t, want, withoutNewFields(got, want))
}

func withoutNewFields(got, want any) any {
	object, isObject := got.(map[string]any)
	released, wasObject := want.(map[string]any)
	if !isObject || !wasObject {
		return got
	}
	kept := map[string]any{}
	for field := range released {
		kept[field] = withoutNewFields(object[field], released[field])
	}
	return kept
}

// testdata/format1 was written by the first release, and is never made again.
// It has two streams, two revisions, snapshots, a projection, a durable
// position, an erased player, and a backup of the same game.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	r, recorded := serveStored(t, "format1")
	assert.Contains(t, r.run("verify"), "of 3 players, and 3 snapshots")
	assert.Empty(t, r.run("replay", "--durable", "keep"))
	for range 2 {
		for _, player := range []string{"ada", "bo"} {
			assertStillHas(t, recorded(player+".json"), r.run("state", player, "--at", "2030-01-01", "--json"))
		}
		assertStillHas(t, recorded("leaderboard.json"), r.run("leaderboard", "--json"))
		assert.Contains(t, r.run("act", "ada", "resume", "--id", "first"), "A repeat")
		assert.Contains(t, r.run("admin", "ada", "grant", "gems=1", "--receipt", "order-1"), `reason "starter"`)
		assert.Contains(t, r.run("export", "cy"), `"type":"erased"`)
		r.run("restore", "backup.jsonl.gz", "--yes")
	}
}

// Each folder of testdata/format1-examples was written by the first release too: an example game, and two revisions
// that add a limited-time event and then make it longer. Players act at random, and do all that later editions of the
// rules treat differently. states.json is what that release showed of each at their last event.
func TestTheFirstReleasesExampleGamesOpenWhole(t *testing.T) {
	const typesOfThatRelease = 22
	for _, name := range []string{"lemonade", "mine", "factory"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, recorded := serveStored(t, "format1-examples/"+name)
			var states map[string]json.RawMessage
			require.NoError(t, json.Unmarshal([]byte(recorded("states.json")), &states))
			require.Len(t, states, 4)
			check := func() {
				for player, state := range states {
					at := regexp.MustCompile(`"at":(\d+)`).FindSubmatch(state)[1]
					assertStillHas(t, string(state), r.run("state", player, "--at", string(at), "--json"))
				}
				r.run("verify")
			}

			types := regexp.MustCompile(`"type":"\w+"`).FindAllString(r.run("replay"), -1)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(types))), typesOfThatRelease)
			assert.Contains(t, r.run("verify"), "of 5 players, and 5 snapshots")
			check()
			r.run("restore", "backup.jsonl.gz", "--yes")
			check()

			for player := range states {
				r.run("act", player, "resume")
			}
			r.run("verify")
		})
	}
}
