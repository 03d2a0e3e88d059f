package game

import (
	"encoding/json"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	maxNameLength = 200
	maxMetaDepth  = 32
)

// Label is what a game file says of a game, a content or an item for clients to show. The rules ignore it.
type Label struct {
	Name string `json:"name,omitempty"`
	// Meta is any JSON, or nil.
	Meta json.RawMessage `json:"meta,omitempty"`
}

func parseLabel(f fields) Label {
	name, meta := f.optional("name"), f.optional("meta")
	label := Label{Name: scalar(name, "", asText)}
	if utf8.RuneCountInString(label.Name) > maxNameLength {
		name.failf("a name has at most %d characters; put a longer text under meta", maxNameLength)
	}
	if meta.present() && !isNull(meta.Node) {
		label.Meta, _ = json.Marshal(meta.asJSON(0)) // it holds only what JSON has
	}
	return label
}

// asJSON returns a value for encoding/json. A number keeps its digits, and is text if JSON cannot spell it so.
func (n node) asJSON(depth int) any {
	switch {
	case depth > maxMetaDepth:
		n.failf("meta nests at most %d deep", maxMetaDepth)
		return nil
	case n.Kind == yaml.MappingNode:
		members := map[string]any{}
		for _, p := range n.pairs() {
			members[scalar(p.key, "", asText)] = p.value.asJSON(depth + 1)
		}
		return members
	case n.Kind == yaml.SequenceNode:
		entries := []any{}
		for _, entry := range n.list() {
			entries = append(entries, entry.asJSON(depth+1))
		}
		return entries
	}
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return n.flag()
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.Value)):
		return json.RawMessage(n.Value)
	}
	return n.Value
}
