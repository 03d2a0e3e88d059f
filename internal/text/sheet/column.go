package sheet

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

var (
	// entryLists hold mappings, which a header numbers. wordLists hold ids, which share a cell.
	entryLists = []string{"effects", "milestones", "drops"}
	wordLists  = []string{"tags", "target", "reset"}
	// bundles hold amounts by id.
	bundles = []string{"cost", "pays", "uses", "reward", "requires", "earned", "count"}
)

// column is a header, and the keys that lead from an item to its cells. A column of notes has none.
type column struct {
	cell
	path []step
}

// step is a key of a mapping or, if number is above 0, an entry of a list.
type step struct {
	key    string
	number int
	// isKeyword is false for an id, and for a key of meta.
	isKeyword bool
}

func (c column) isUsed() bool { return len(c.path) > 0 }

func (c column) isID() bool { return len(c.path) == 1 && c.path[0].key == "id" }

// isText reports whether its cells are taken letter for letter.
func (c column) isText() bool { return c.path[0].key == "name" || c.path[0].key == "was" || c.isID() }

func (r *reader) readHeader(header []cell) {
	for _, name := range header {
		c := column{name, pathOf(name.text)}
		for _, other := range r.columns {
			shared := min(len(c.path), len(other.path))
			if shared > 0 && slices.Equal(c.path[:shared], other.path[:shared]) {
				r.failf(name, "the columns %.70q and %.70q set the same key", other.text, name.text)
			}
		}
		r.columns = append(r.columns, c)
	}
}

// pathOf reads a header such as cost.cash or effects.2.payout. An entry with no number is the first.
func pathOf(name string) (path []step) {
	if name == "" || strings.HasPrefix(name, "#") {
		return nil
	}
	isKeyword, isInList := true, false
	for part := range strings.SplitSeq(name, ".") {
		part = strings.TrimSpace(part)
		if isInList {
			isInList = false
			if number, err := strconv.Atoi(part); err == nil && number >= 0 {
				path = append(path, step{number: number + 1})
				continue
			}
			path = append(path, step{number: 2})
		}
		if isKeyword {
			part = strings.ReplaceAll(strings.ToLower(part), " ", "_")
		}
		path = append(path, step{key: part, isKeyword: isKeyword})
		isInList = isKeyword && slices.Contains(entryLists, part)
		isKeyword = isInList
	}
	return path
}

// put sets the key that a column names. Until closeLists, a list is a mapping by number.
func (r *reader) put(item *yaml.Node, c column, at cell) {
	parent := item
	for i, s := range c.path {
		key := c.scalar(s.key)
		if s.number > 0 {
			parent.Tag, key.Value = listTag, strconv.Itoa(s.number)
		}
		child := childOf(parent, key.Value)
		if child == nil {
			child = at.node(yaml.MappingNode)
			if i == len(c.path)-1 {
				child = r.value(c, at)
			}
			parent.Content = append(parent.Content, key, child)
		}
		parent = child
	}
}

const listTag = "!numbered"

func childOf(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func closeLists(n *yaml.Node) {
	if n.Tag == listTag {
		pairs := slices.Collect(slices.Chunk(n.Content, 2))
		number := func(pair []*yaml.Node) int {
			value, _ := strconv.Atoi(pair[0].Value) // put wrote it
			return value
		}
		slices.SortFunc(pairs, func(a, b []*yaml.Node) int { return number(a) - number(b) })
		n.Kind, n.Tag, n.Content = yaml.SequenceNode, "", nil
		for _, pair := range pairs {
			n.Content = append(n.Content, pair[1])
		}
	}
	for _, child := range n.Content {
		closeLists(child)
	}
}

func (r *reader) value(c column, at cell) *yaml.Node {
	last := c.path[len(c.path)-1]
	isMetaText := c.path[0].key == "meta" && len(c.path) > 1
	switch {
	case c.isText(), isMetaText:
		return at.scalar(at.text)
	case at.text[0] == '[' || at.text[0] == '{':
		return r.inline(at)
	case len(c.path) == 1 && slices.Contains(bundles, last.key):
		r.failf(c.cell, "this header must also say of what, as in %s.coins", last.key)
	case strings.HasPrefix(at.text, "'="): // a spreadsheet drops that mark, and an editor does not
		return at.scalar(at.text[1:])
	case last.isKeyword && slices.Contains(wordLists, last.key):
		list := at.node(yaml.SequenceNode)
		for word := range strings.FieldsFuncSeq(at.text, isBetweenWords) {
			list.Content = append(list.Content, at.scalar(word))
		}
		return list
	}
	return at.scalar(r.plain(at))
}

func isBetweenWords(c rune) bool { return unicode.IsSpace(c) || c == ',' || c == ';' }

// inline reads a cell that holds YAML. All of it has the cell's place.
func (r *reader) inline(at cell) *yaml.Node {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(at.text), &document); err != nil {
		r.failf(at, "a cell that begins with [ or { holds YAML, and this does not: %v", err)
		return at.scalar("")
	}
	var place func(n *yaml.Node)
	place = func(n *yaml.Node) {
		n.Line, n.Column = at.line, at.column
		if n.Kind == yaml.AliasNode {
			r.failf(at, "a cell cannot have an alias")
		}
		for _, child := range n.Content {
			place(child)
		}
	}
	place(&document)
	return document.Content[0]
}
