// Package buildinfo knows which release of Idlewell is running.
package buildinfo

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/idlewell/idlewell"

// Version returns the module's semantic version without a "v", also where a
// studio's program embeds it. It is 0.0.0-dev for a build that has none.
var Version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if version, tagged := strings.CutPrefix(m.Version, "v"); tagged && m.Path == module {
				return version
			}
		}
	}
	return "0.0.0-dev"
})
