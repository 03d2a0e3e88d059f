// Package starter holds the game that `idlewell init` writes and `idlewell demo` plays.
package starter

import _ "embed"

// File is the game file, with its comments.
//
//go:embed game.yaml
var File []byte
