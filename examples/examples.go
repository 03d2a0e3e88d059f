// Package examples holds the example games, so that the command has them wherever it is installed.
package examples

import "embed"

// Games has each game file by its path, such as "lemonade.yaml".
//
//go:embed *.yaml arena/arena.yaml
var Games embed.FS
