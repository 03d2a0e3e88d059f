package game

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

// maxFileSize bounds a game file, with its aliases expanded.
const maxFileSize = 512 << 10

// node is a place in the file. A nil *yaml.Node in it stands for a key that is
// absent, and every method then gives the default.
type node struct {
	*yaml.Node
	key      string // the key that leads here
	mistakes *mistake.List
	// isStored says that the file was admitted in its day, and is read for its structure only.
	isStored bool
	// variant is the one whose overrides the file is being read with, or "".
	variant string
}

// The advice for a game file that is empty, and for an included one.
const (
	ifGameIsEmpty    = "`idlewell init` writes a starter game"
	ifIncludeIsEmpty = "write {} in it to include nothing"
)

// readDocument returns the root of the file's one YAML document. ifEmpty is the advice for a file that has none.
func readDocument(source []byte, ifEmpty string, mistakes *mistake.List) (node, bool) {
	if len(source) > maxFileSize {
		mistakes.Add(1, 1, "the file is above the limit of 512 KiB")
		return node{}, false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			noteSyntaxError(mistakes, source, err)
			return node{}, false
		}
		content := document.Content[0]
		if isNull(content) {
			continue
		}
		if root != nil {
			mistakes.Add(document.Line, document.Column, "a second document begins here; a game file has one")
			break
		}
		root = content
	}
	if root == nil {
		mistakes.Add(1, 1, "the file is empty; "+ifEmpty)
		return node{}, false
	}
	budget := maxFileSize - len(source)
	if alias := overExpanded(root, false, &budget); alias != nil {
		mistakes.Add(alias.Line, alias.Column, "with its aliases expanded, the file is above the limit of 512 KiB")
		return node{}, false
	}
	return node{Node: root, key: "the file", mistakes: mistakes}, true
}

func noteSyntaxError(mistakes *mistake.List, source []byte, err error) {
	var syntax *yaml.LoadError
	if !errors.As(err, &syntax) {
		mistakes.Add(1, 1, err.Error())
		return
	}
	cause, at := syntax.Message, syntax.Mark
	if context := syntax.ContextMark; syntax.ContextMsg != "" && context.Line > 0 {
		cause += fmt.Sprintf(" (%s at line %d)", syntax.ContextMsg, context.Line)
	}
	if at.Line == 0 { // a fault in the encoding is known only by its offset
		before := source[:min(at.Index, len(source))]
		at.Line, at.Column = bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
	}
	// Quoting the line shows what the eye cannot: a tab, or a space that is none.
	if lines := bytes.Split(source, []byte("\n")); at.Line <= len(lines) && len(lines[at.Line-1]) > 0 {
		cause += fmt.Sprintf(", in %.60q", bytes.TrimSuffix(lines[at.Line-1], []byte("\r")))
	}
	mistakes.Add(at.Line, at.Column, cause)
}

// overExpanded charges the text that aliases stand for to the budget, and
// returns the alias that exhausts it. An alias that contains itself always does.
func overExpanded(n *yaml.Node, inAlias bool, budget *int) *yaml.Node {
	if inAlias {
		*budget -= len(n.Value) + 2
		if *budget < 0 {
			return n
		}
	}
	if n.Kind == yaml.AliasNode && overExpanded(n.Alias, true, budget) != nil {
		return n
	}
	for _, child := range n.Content {
		if culprit := overExpanded(child, inAlias, budget); culprit != nil {
			return culprit
		}
	}
	return nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (n node) present() bool { return n.Node != nil }

func (n node) child(name string, child *yaml.Node) node {
	if child != nil && child.Kind == yaml.AliasNode {
		child = child.Alias
	}
	return node{child, name, n.mistakes, n.isStored, n.variant}
}

func (n node) isVariant() bool { return n.variant != "" }

// forbidf notes a breach of policy, which only a new file can commit. Any check that is added or tightened must use
// it, and must leave the value as it is. The timeline only grows, so a stored file that failed would stop its game.
func (n node) forbidf(format string, args ...any) {
	if !n.isStored {
		n.failf(format, args...)
	}
}

// failf notes a fault of structure: a file that has one has no meaning.
func (n node) failf(format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	if n.isVariant() {
		cause = "in the variant " + n.variant + ": " + cause
	}
	n.mistakes.Add(n.Line, n.Column, cause)
}

// pair is a key of a mapping and its value.
type pair struct{ key, value node }

// pairs lists a mapping, with merge keys applied. A null is an empty mapping.
func (n node) pairs() []pair {
	if !n.present() || isNull(n.Node) {
		return nil
	}
	if n.Kind != yaml.MappingNode && n.key == "include" {
		n.failf(strayInclude)
		return nil
	}
	if n.Kind != yaml.MappingNode {
		n.failf("%s must be a mapping of keys to values%s", n.key, includeHint(n))
		return nil
	}
	var pairs []pair
	taken := map[string]node{}
	content := joinCommas(n.Node)
	for i := 0; i < len(content); i += 2 {
		key := n.child("a key", content[i])
		if first, again := taken[key.Value]; again {
			key.failf("duplicate key %.70q, first given at line %d", key.Value, first.Line)
			continue
		}
		taken[key.Value] = key
		pairs = append(pairs, pair{key, n.child(key.Value, content[i+1])})
	}
	at := slices.IndexFunc(pairs, func(p pair) bool { return p.key.ShortTag() == "!!merge" })
	if at < 0 {
		return pairs
	}
	var merged []pair
	for _, source := range pairs[at].value.oneOrMany() {
		for _, p := range source.pairs() {
			if _, overridden := taken[p.key.Value]; !overridden {
				taken[p.key.Value] = p.key
				merged = append(merged, p)
			}
		}
	}
	return slices.Replace(pairs, at, at+1, merged...)
}

// list returns the entries of a sequence. A null is an empty one.
func (n node) list() []node {
	if !n.present() || isNull(n.Node) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		n.failf("%s must be a list", n.key)
		return nil
	}
	entries := make([]node, len(n.Content))
	for i, entry := range n.Content {
		entries[i] = n.child("an entry of "+n.key, entry)
	}
	return entries
}

func (n node) oneOrMany() []node {
	if n.Kind == yaml.SequenceNode {
		return n.list()
	}
	return []node{n}
}

// fields is a mapping whose keys are fixed.
type fields struct {
	owner  node
	values map[string]node
	// excused holds keys that need not be reported missing, as the cause already is.
	excused func(key string) bool
}

// fields reads a mapping and reports each key that is not among the known.
func (n node) fields(known ...string) fields { return n.fieldsOf(n.pairs(), known) }

func (n node) fieldsOf(pairs []pair, known []string) fields {
	f := fields{owner: n, values: map[string]node{}}
	var suggested []string
	for _, p := range pairs {
		if slices.Contains(known, p.key.Value) {
			f.values[p.key.Value] = p.value
			continue
		}
		if isInclude(p) {
			p.key.failf(strayInclude)
			continue
		}
		hint := ident.Suggest(p.key.Value, slices.Values(known))
		suggested = append(suggested, hint)
		if hint = cmp.Or(hint, includeHint(p.value)); hint == "" {
			hint = fmt.Sprintf("; the keys here are %v", known)
		}
		if file, _ := n.mistakes.Locate(p.key.Line); len(n.mistakes.Parts) > 1 && isTableFile(file) &&
			!strings.HasSuffix(hint, "?") {
			hint += "; a column whose header begins with # is ignored"
		}
		p.key.failf("unknown key %.70q%s", p.key.Value, hint)
	}
	f.excused = func(key string) bool {
		notMapping := n.Kind != yaml.MappingNode && !isNull(n.Node)
		return notMapping || slices.Contains(suggested, ident.Suggest(key, slices.Values([]string{key})))
	}
	return f
}

func (f fields) optional(key string) node {
	return f.owner.child(key, f.values[key].Node)
}

func (f fields) required(key string) node {
	value := f.optional(key)
	if !value.present() && !f.excused(key) {
		f.owner.failf("%s needs the key %q", f.owner.key, key)
	}
	return value
}
