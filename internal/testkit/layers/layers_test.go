// Package layers holds the direction of all imports.
package layers

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/idlewell/idlewell/"

// layers runs from the top down. A package belongs to the longest entry that is its folder or holds it.
// It may import only its own layer and those below.
var layers = [][]string{
	{"cmd", "examples", "internal/testkit"},
	{"internal/ops/bench", "internal/studio/demo"},
	{"internal/serve"},
	{"internal/ops"},
	{"internal/analytics", "internal/studio"},
	{"catchup/worker"},
	{"internal/worker"},
	{"catchup"},
	{"internal/store/damage", "internal/store/loader", "internal/store/registry"},
	{"projector", "timersvc", "internal/store/byplayer"},
	{"internal/timers"},
	{"eventlog"},
	{"internal/store", "client"},
	{"internal/rules"},
	{"game", "internal/record", "internal/protocol"},
	{"internal/formula"},
	{"internal/text", "internal/system"},
	{"client/wire"},
	{"eventlog/event"},
	{"game/amount"},
}

func layerOf(t *testing.T, path string) int {
	found, longest := -1, 0
	for layer, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path+"/", module+folder+"/") && len(folder) > longest {
				found, longest = layer, len(folder)
			}
		}
	}
	require.GreaterOrEqual(t, found, 0, "%s is in no layer", path)
	return found
}

// list returns a field of `go list` for each package.
func list(t *testing.T, field string) map[string][]string {
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	require.NoError(t, err)
	byPackage := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		byPackage[words[0]] = words[1:]
	}
	return byPackage
}

func TestImportsRunDownward(t *testing.T) {
	for importer, imports := range list(t, "Imports") {
		for _, imported := range imports {
			if strings.HasPrefix(imported, module) {
				assert.LessOrEqual(t, layerOf(t, importer), layerOf(t, imported), "%s imports %s", importer, imported)
			}
		}
	}
}

func TestPackagesPullInOnlyWhatTheyNeed(t *testing.T) {
	dependencies := list(t, "Deps")
	for folder, forbidden := range map[string]string{
		"internal/rules": `^net$|^net/http|nats-io`,
		"game":           `^net$|^net/http|nats-io`,
		"client":         `nats-server`,
		"catchup/worker": `nats-server|minio-go|aws|azure|cloud\.google`,
	} {
		require.NotEmpty(t, dependencies[module+folder])
		for _, dependency := range dependencies[module+folder] {
			assert.NotRegexp(t, forbidden, dependency, folder)
		}
	}
	for _, imported := range list(t, "Imports")[module+"internal/rules"] {
		assert.NotRegexp(t, `^os|^io|rand`, imported, "the rules do no I/O, and draw nothing")
	}
}
