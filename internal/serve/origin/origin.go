// Package origin says which pages and app shells may reach a server.
package origin

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// form is that of an origin as a browser sends it. A pattern may have * for the subdomains or the port.
var form = regexp.MustCompile(`^([a-z][a-z0-9+.-]*)://(\*\.[a-z0-9_-]+\.)?([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+|:\*)?$`)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Check returns why a pattern can match no origin, or too many.
func Check(pattern string) error {
	parts := form.FindStringSubmatch(pattern)
	if parts == nil || parts[4] != "" && parts[4] == defaultPorts[parts[1]] {
		return fmt.Errorf("%q in --origins must be a scheme and a host as a browser sends them, in lower case and "+
			"with no path or default port, such as https://game.example, capacitor://localhost, "+
			"https://*.portal.example or http://localhost:*", pattern)
	}
	return nil
}

// Allows reports whether a request's origin matches one of some checked patterns.
func Allows(patterns []string, origin string) bool {
	if strings.Contains(origin, "*") || !form.MatchString(origin) {
		return false
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(strings.Replace(pattern, "[", `\[`, 1), origin) // a checked pattern is well formed
		anyPort, hasAnyPort := strings.CutSuffix(pattern, ":*")
		return matches || hasAnyPort && Allows([]string{anyPort}, origin)
	})
}

// IsPlain reports whether a pattern names one web site, which is all that a NATS server can check.
func IsPlain(pattern string) bool {
	scheme, _, _ := strings.Cut(pattern, ":")
	return defaultPorts[scheme] != "" && !strings.Contains(pattern, "*")
}
