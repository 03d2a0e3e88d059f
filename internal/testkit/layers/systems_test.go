package layers

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// This checks types from source, which takes a fraction of the time that compiling every dependency would.
func TestEveryPackageBuildsForOtherSystems(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads the source of every dependency")
	}
	for system, processor := range map[string]string{"windows": "amd64", "darwin": "arm64"} {
		env := append(os.Environ(), "GOOS="+system, "GOARCH="+processor)
		config := &packages.Config{Mode: packages.LoadAllSyntax, Env: env, Tests: true}
		all, err := packages.Load(config, module+"...")
		require.NoError(t, err)
		require.NotEmpty(t, all)
		for p := range packages.Postorder(all) {
			if system == "windows" && strings.HasPrefix(p.PkgPath, module+"internal/testkit/chaos") {
				continue // it stops processes with signals that Windows lacks
			}
			assert.Empty(t, p.Errors, "%s, for %s", p.PkgPath, system)
		}
	}
}
