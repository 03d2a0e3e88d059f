// Package plant puts a fault into the product's source, for a test that shows that a checker finds it.
package plant

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Overlay returns a file for the -overlay flag of go, in which a piece of a source file is replaced.
func Overlay(t *testing.T, file, sound, planted string) string {
	original, err := filepath.Abs(file)
	require.NoError(t, err)
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	require.Contains(t, string(source), sound)
	changed, overlay := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(changed, bytes.Replace(source, []byte(sound), []byte(planted), 1), 0o600))
	require.NoError(t, os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, original, changed), 0o600))
	return overlay
}
