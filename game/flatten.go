package game

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// level is a kind of mapping in a game file. Above an item, any may have the key include.
type level int

const (
	inGame level = iota
	inContents
	inContent
	inSection
	inItem
)

var sections = []string{
	"currencies", "data", "generators", "upgrades", "boosts", "timers", "goals", "offers", "tables",
	"boards", "notices",
}

func (l level) below(key string) level {
	switch {
	case l == inGame && key == "contents":
		return inContents
	case l == inContents:
		return inContent
	case (l == inGame || l == inContent) && slices.Contains(sections, key):
		return inSection
	}
	return inItem
}

// isInclude tells one from an item of that id, which is a mapping or, if it is a table, a list of them.
func isInclude(p pair) bool {
	isName := func(n node) bool { return n.Kind == yaml.ScalarNode && !isNull(n.Node) }
	return p.key.Value == "include" && slices.ContainsFunc(p.value.oneOrMany(), isName)
}

// isIgnored holds for the top-level keys that are for editors, and for anchors to stand under.
func isIgnored(p pair) bool { return p.key.Value == "$schema" || strings.HasPrefix(p.key.Value, "x-") }

// flattener copies one file of an assembly, with its aliases, merge keys and includes spelt out.
type flattener struct {
	*assembly
	name string
	// offset counts the lines of the files before it.
	offset int
}

func (f flattener) bare(n node) *yaml.Node {
	return &yaml.Node{Kind: n.Kind, Line: f.offset + n.Line, Column: n.Column}
}

func (f flattener) copy(n node, at level) *yaml.Node {
	if n.Kind == yaml.MappingNode {
		return f.mapping(n, at)
	}
	copied := f.bare(n)
	if n.Kind == yaml.ScalarNode {
		copied.Tag, copied.Value, copied.Style = n.Tag, n.Value, n.Style
		return copied
	}
	for _, entry := range n.list() {
		copied.Content = append(copied.Content, f.copy(entry, inItem))
	}
	return copied
}

// mapping puts included keys where the include stands. Within a key that both files have, its own come first.
func (f flattener) mapping(n node, at level) *yaml.Node {
	whole := f.bare(n)
	whole.Kind = yaml.MappingNode
	pairs := n.pairs()
	if at == inGame {
		pairs = slices.DeleteFunc(pairs, isIgnored)
	}
	var included map[string]int
	for _, p := range pairs {
		if at != inItem && isInclude(p) {
			f.includeAll(whole, p.value, at)
			included = placesOfValues(whole)
			continue
		}
		key, value := f.copy(p.key, inItem), f.copy(p.value, at.below(p.key.Value))
		if known, ok := included[key.Value]; ok {
			whole.Content[known] = f.merged(key, value, whole.Content[known])
		} else {
			whole.Content = append(whole.Content, key, value)
		}
	}
	return whole
}

func (f flattener) includeAll(into *yaml.Node, names node, at level) {
	for _, name := range names.oneOrMany() {
		keys, err := f.include(f.name, name.Value, at)
		if err != nil {
			f.mistakes.Add(f.offset+name.Line, name.Column, fmt.Sprintf("cannot include %.200q: %v", name.Value, err))
		} else if keys != nil {
			f.merged(nil, into, keys)
		}
	}
}

func placesOfValues(mapping *yaml.Node) map[string]int {
	places := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		places[mapping.Content[i].Value] = i + 1
	}
	return places
}

// merged adds the keys of one value of a key to another, at any depth. Two files cannot both set one value.
func (f flattener) merged(key, first, second *yaml.Node) *yaml.Node {
	switch {
	case isNull(second):
		return first
	case isNull(first):
		return second
	case first.Kind != yaml.MappingNode || second.Kind != yaml.MappingNode:
		file, line := f.mistakes.Locate(first.Line)
		cause := fmt.Sprintf("%.70q is also given at %s:%d", key.Value, file, line)
		f.mistakes.Add(second.Line, second.Column, cause)
		return first
	}
	places := placesOfValues(first)
	for pair := range slices.Chunk(second.Content, 2) {
		if at, ok := places[pair[0].Value]; ok {
			first.Content[at] = f.merged(pair[0], first.Content[at], pair[1])
		} else {
			first.Content = append(first.Content, pair...)
		}
	}
	return first
}

// includeHint is for a value in the wrong place that looks like a file's name.
func includeHint(n node) string {
	if !isTableFile(n.Value) && !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(n.Value)) {
		return ""
	}
	return fmt.Sprintf("; to take keys from a file, write include: %.70s", n.Value)
}

// strayInclude explains one in a text that has no folder, or where none can stand.
const strayInclude = "include works only in a file on disk, and not within an item or a variant; " +
	"`idlewell check --print` writes a game as one file"
