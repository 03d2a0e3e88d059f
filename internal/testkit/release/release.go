// Package release holds the project to what its last release promised to programs: the exported Go API, the JSON
// fields and the command line. What the release had is recorded in testdata, so no history is needed.
//
// `make record-release` records it again. Run that only on the commit of a release, once these tests pass.
package release

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Recording says that the tests write down what they find, in place of what the release had.
var Recording = flag.Bool("record-release", false, "record the present tree as the release")

// Facts returns the lines of a file that describes the release. While Recording, it first writes the present ones.
func Facts(t *testing.T, file string, present []string) []string {
	if *Recording {
		lines := slices.Compact(slices.Sorted(slices.Values(present)))
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// Missing returns the facts of the release that no longer hold.
func Missing(released, present []string) []string {
	return slices.DeleteFunc(slices.Clone(released), func(fact string) bool { return slices.Contains(present, fact) })
}
