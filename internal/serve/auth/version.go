package auth

import (
	"fmt"
	"log/slog"

	"golang.org/x/mod/semver"
)

// oldestServer is the first release known to check Nats-Trace-Dest against a player's permissions.
const oldestServer = "2.12.7"

func checkServerVersion(version string) error {
	if semver.Compare("v"+version, "v"+oldestServer) < 0 {
		return fmt.Errorf("the NATS server is version %s, and sign-in needs %s or later: "+
			"on an older one a player can publish to forbidden subjects", version, oldestServer)
	}
	return nil
}

// CheckServer returns an error for a version of NATS on which sign-in is not safe,
// and logs a warning for one on which it is weaker.
func CheckServer(version string, logger *slog.Logger) error {
	if err := checkServerVersion(version); err != nil {
		return err
	}
	if semver.MajorMinor("v"+version) == "v2.12" {
		logger.Warn("NATS 2.12 ignores the cap on a player's subscriptions, so one player can fill its memory",
			"version", version, "cap", playerSubscriptions)
	}
	return nil
}
