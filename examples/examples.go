// Package examples holds the example games, so that the benchmark has them wherever it is installed.
package examples

import "embed"

// Games has each game file by its name, such as "lemonade.yaml".
//
//go:embed *.yaml
var Games embed.FS
