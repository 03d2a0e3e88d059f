package game

import _ "embed" // for Schema

// Schema is a JSON Schema of the game file, for editors. It knows the keys and
// the forms of their values. [Parse] checks much more.
//
//go:embed game.schema.json
var Schema string
