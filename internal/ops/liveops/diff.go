package liveops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Difference is a value of the game file that is added, removed or changed.
type Difference struct {
	Path string `json:"path"`
	// Old is empty if it is added, and New if it is removed.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

func (d Difference) String() string {
	switch {
	case d.Old == "":
		return "+ " + d.Path + ": " + d.New
	case d.New == "":
		return "- " + d.Path
	}
	return "~ " + d.Path + ": " + d.Old + " → " + d.New
}

// Diff compares what two game files mean, so comments and layout do not show. It gives values as the files have them.
func Diff(old, current *game.Game) []Difference {
	return diff([]Difference{}, "", rootOf(old), rootOf(current))
}

// value is a part of the rules. The zero value is one that is absent.
type value struct {
	key string
	// meaning has its defaults filled in. written is nil where the file leaves it to a default.
	meaning json.RawMessage
	written *yaml.Node
}

func rootOf(g *game.Game) value {
	meaning, _ := g.MarshalJSON() // it was encoded once, to be hashed
	var document yaml.Node
	if yaml.Unmarshal(g.Source, &document) != nil || len(document.Content) == 0 {
		return value{meaning: meaning}
	}
	return value{meaning: meaning, written: document.Content[0]}
}

func (v value) isObject() bool { return bytes.HasPrefix(v.meaning, []byte("{")) }
func (v value) isList() bool   { return bytes.HasPrefix(v.meaning, []byte("[")) }

// parts lists an object's members or a list's entries.
func (v value) parts() (parts []value) {
	written := writtenParts(v.written)
	if v.isList() {
		var entries []json.RawMessage
		_ = json.Unmarshal(v.meaning, &entries) // it is our own JSON
		for i, entry := range entries {
			parts = append(parts, value{strconv.Itoa(i), entry, written[strconv.Itoa(i)]})
		}
		return parts
	}
	members, _, _ := protocol.ReadObject(v.meaning)              // the same
	if v.written != nil && v.written.Kind == yaml.SequenceNode { // a table in its short form
		written = map[string]*yaml.Node{"entries": v.written}
	}
	for _, m := range members {
		part := value{m.Key, m.Value, written[m.Key]}
		if key := writtenAs[m.Key]; part.written == nil && key != "" && written[key] != nil {
			meaning, _ := json.Marshal(plainText(written[key])) // it has only text
			part = value{key, meaning, written[key]}
			parts = slices.DeleteFunc(parts, func(earlier value) bool { return earlier.key == key })
		}
		if part.written != nil && part.written.Kind == yaml.SequenceNode && (m.Key == "target" || m.Key == "reset") {
			part.written = nil // its tags are spelt out, so the entries are not those of the file
		}
		if part.written != nil || m.Key != "odds" { // those follow from the weights
			parts = addPart(parts, part, written)
		}
	}
	return parts
}

// writtenAs gives the file's key for what the rules keep in a form that a designer would not know.
var writtenAs = map[string]string{"digest": "override", "from": "ranks", "to": "ranks"}

// plainText returns the lists, mappings and scalars of a node, with each scalar as it was typed.
func plainText(n *yaml.Node) any {
	parts := writtenParts(n)
	switch n.Kind {
	case yaml.SequenceNode:
		list := make([]any, len(parts))
		for i := range list {
			list[i] = plainText(parts[strconv.Itoa(i)])
		}
		return list
	case yaml.MappingNode:
		mapping := map[string]any{}
		for key, part := range parts {
			mapping[key] = plainText(part)
		}
		return mapping
	}
	return n.Value
}

// addPart puts months and formulas under the key that they were written under.
func addPart(parts []value, part value, written map[string]*yaml.Node) []value {
	key, form, _ := strings.Cut(part.key, "_")
	if part.written != nil || written[key] == nil || !slices.Contains([]string{"months", "formula", "formulas"}, form) {
		return append(parts, part)
	}
	if indexOf(parts, key) < 0 {
		parts = append(parts, value{key, nil, written[key]})
	}
	switch plain := &parts[indexOf(parts, key)]; {
	case form == "months":
		plain.meaning = fmt.Appendf(nil, `"%smo"`, part.meaning)
	case form == "formulas" && len(plain.meaning) > len("{}"):
		plain.meaning = slices.Concat(plain.meaning[:len(plain.meaning)-1], []byte(","), part.meaning[1:])
	default:
		plain.meaning = part.meaning
	}
	return parts
}

// writtenParts follows aliases and merge keys.
func writtenParts(n *yaml.Node) map[string]*yaml.Node {
	parts := map[string]*yaml.Node{}
	var entries []yaml.Node
	var members map[string]yaml.Node
	switch {
	case n == nil:
	case n.Decode(&entries) == nil:
		for i := range entries {
			parts[strconv.Itoa(i)] = cmp.Or(entries[i].Alias, &entries[i])
		}
	case n.Decode(&members) == nil:
		for key, member := range members {
			parts[key] = cmp.Or(member.Alias, &member)
		}
	}
	return parts
}

func indexOf(parts []value, key string) int {
	return slices.IndexFunc(parts, func(v value) bool { return v.key == key })
}

func isSame(a, b value) bool { return bytes.Equal(a.meaning, b.meaning) }

func diff(found []Difference, path string, old, current value) []Difference {
	switch {
	case isSame(old, current):
		return found
	case old.isObject() && current.isObject():
		return diffObjects(found, path, old.parts(), current.parts())
	case old.isList() && current.isList():
		return diffLists(found, path, old.parts(), current.parts())
	}
	changed := Difference{path, old.show(), current.show()}
	if changed.Old == changed.New { // as a schedule's start in another time zone, or a tag with other items
		changed.New += ", which now means something else"
	}
	return append(found, changed)
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func diffObjects(found []Difference, path string, old, current []value) []Difference {
	before := len(found)
	for _, part := range old {
		var counterpart value
		if i := indexOf(current, part.key); i >= 0 {
			counterpart = current[i]
		}
		found = diff(found, join(path, part.key), part, counterpart)
	}
	for _, part := range current {
		if indexOf(old, part.key) < 0 {
			found = diff(found, join(path, part.key), value{}, part)
		}
	}
	if len(found) == before && !slices.EqualFunc(old, current, func(a, b value) bool { return a.key == b.key }) {
		found = append(found, Difference{join(path, "*"), "one order", "another"})
	}
	return found
}

// diffLists leaves out the entries that both have, so that one which is added moves no other.
func diffLists(found []Difference, path string, old, current []value) []Difference {
	var removed []value
	added := slices.Clone(current)
	for _, entry := range old {
		if i := slices.IndexFunc(added, func(other value) bool { return isSame(entry, other) }); i >= 0 {
			added = slices.Delete(added, i, i+1)
		} else {
			removed = append(removed, entry)
		}
	}
	if len(removed)+len(added) == 0 {
		return append(found, Difference{join(path, "*"), "one order", "another"})
	}
	if len(removed) == len(added) { // they were edited
		for i := range removed {
			found = diff(found, join(path, added[i].key), removed[i], added[i])
		}
		return found
	}
	for _, entry := range removed {
		found = diff(found, join(path, entry.key), entry, value{})
	}
	for _, entry := range added {
		found = diff(found, join(path, entry.key), value{}, entry)
	}
	return found
}

// show writes a value as its file has it or, if it is a default, as a file would.
func (v value) show() string {
	switch {
	case v.meaning == nil:
		return ""
	case v.written != nil && v.written.Kind == yaml.ScalarNode && v.written.Value != "":
		return v.written.Value
	case v.isObject(), v.isList():
		return v.showParts()
	}
	text := protocol.Member{Value: v.meaning}.Scalar()
	// Of the keys that have a default, only counts and durations are plain numbers.
	ms, err := strconv.ParseInt(string(v.meaning), 10, 64)
	if err == nil && !slices.Contains([]string{"max_level", "max_stacks", "daily_limit", "count", "size"}, v.key) {
		return duration.Format(ms)
	}
	if a, err := amount.Parse(text); err == nil && a.Cmp(amount.Ceiling()) == 0 {
		return a.Short()
	}
	return text
}

func (v value) showParts() string {
	var shown []string
	for _, part := range v.parts() {
		switch {
		case v.isList():
			shown = append(shown, part.show())
		case part.written != nil || v.written == nil:
			shown = append(shown, part.key+": "+part.show())
		}
	}
	if v.isList() {
		return "[" + strings.Join(shown, ", ") + "]"
	}
	return "{" + strings.Join(shown, ", ") + "}"
}
