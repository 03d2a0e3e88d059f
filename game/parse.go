package game

import (
	"cmp"
	"os"
	"slices"

	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

const defaultTick = 100

// Load reads the game file at path, with all that it includes. See Parse for its errors.
func Load(path string) (*Game, error) { return hashed(load(path, asNew)) }

// LoadStored is Load with the checks of ParseStored.
func LoadStored(path string) (*Game, error) { return hashed(load(path, asStored)) }

func load(path string, as reading) (*Game, error) {
	source, err := readBounded(os.Open(path))
	if err != nil {
		return nil, err
	}
	if a := assemble(path, source); a.hasIncludes() {
		return a.parse(as)
	}
	return parse(path, source, as)
}

// Parse reads a game file in YAML or JSON. Its error has one line for each
// mistake, in the form "name:line:column: cause".
func Parse(name string, source []byte) (*Game, error) { return hashed(parse(name, source, asNew)) }

// ParseStored reads a file that a timeline has admitted, perhaps under an earlier release.
// It checks the file's structure only, and gives no warnings.
func ParseStored(name string, source []byte) (*Game, error) {
	return hashed(parse(name, source, asStored))
}

func hashed(g *Game, err error) (*Game, error) {
	if err != nil {
		return nil, err
	}
	hash, err := g.hash()
	g.setHash(hash)
	return g, err
}

// reading says which checks apply to a file.
type reading int

const (
	asNew reading = iota
	asStored
)

// parse leaves out the hash, which is a third of the work.
func parse(name string, source []byte, as reading) (*Game, error) {
	mistakes := &mistake.List{File: name}
	root, ok := readDocument(source, ifGameIsEmpty, mistakes)
	if !ok {
		return nil, explainUnreadable(source, mistakes)
	}
	root.isStored = as == asStored
	g, err := parseRoot(root, source)
	if err != nil {
		typing := mistake.ExplainTyping(name, source, mistakes.IsOnLine, mistake.TypingFault, formulaFault)
		return nil, cmp.Or(typing, err)
	}
	return g, nil
}

// explainUnreadable looks at every line, as YAML may stumble far from the cause.
func explainUnreadable(source []byte, mistakes *mistake.List) error {
	anyLine := func(int) bool { return len(source) <= maxFileSize }
	typing := mistake.ExplainTyping(mistakes.File, source, anyLine, mistake.TypingFault, mistake.TabFault, formulaFault)
	return cmp.Or(typing, mistakes.Err())
}

func parseRoot(root node, source []byte) (*Game, error) {
	p := newGameParser(root)
	p.Source = source
	p.parse()
	variants := p.parseExperiment()
	if err := root.mistakes.Err(); err != nil {
		return nil, err
	}
	if !root.isStored {
		p.Warnings = p.warnings()
		p.Warnings = append(p.Warnings, variantWarnings(variants, p.Warnings)...)
	}
	return p.Game, nil
}

type gameParser struct {
	*Game
	body     fields
	shared   map[string]Item
	contents []contentParser
	// keys holds where each item is declared.
	keys map[Item]node
}

func newGameParser(root node) *gameParser {
	pairs := slices.DeleteFunc(root.pairs(), isIgnored)
	body := root.fieldsOf(pairs, []string{
		"game", "name", "meta", "tick", "timezone", "day_starts", "default", "currencies", "contents", "data",
		"experiment",
	})
	return &gameParser{Game: new(Game), body: body, shared: map[string]Item{}, keys: map[Item]node{}}
}

func (g *gameParser) parse() {
	f := g.body
	g.ID = f.required("game").name()
	g.Label = parseLabel(f)
	g.Tick = f.optional("tick").duration(defaultTick)
	g.Timezone = parseTimezone(f.optional("timezone"))
	g.DayStarts = parseDayStarts(f.optional("day_starts"))
	g.Data = parseData(f.optional("data"))
	for _, p := range f.optional("currencies").pairs() {
		currency := parseSharedCurrency(p)
		g.Currencies = append(g.Currencies, currency)
		g.shared[currency.ID], g.keys[currency] = currency, p.key
	}
	contents, products := f.required("contents"), map[Product]string{}
	for _, p := range g.defaultFirst(contents.pairs()) {
		content := &Content{ID: p.key.id(), items: map[string]Item{}, shared: g.shared}
		parser := contentParser{
			Content: content, game: g.Game, keys: g.keys, body: p.value.fields(contentKeys...), pending: new(pending),
			products: products,
		}
		parser.parse()
		g.Contents = append(g.Contents, content)
		g.contents = append(g.contents, parser)
	}
	moving := movingItems(g.Contents)
	for _, parser := range g.contents {
		parser.parseAccess()
		parser.linkFormulas(moving)
		parser.checkTries()
		parser.checkProducts()
		parser.parseBoards()
		parser.parseNotices()
	}
	if contents.present() && len(g.Contents) == 0 {
		contents.failf("a game needs at least one content")
	}
}

// defaultFirst moves the content that the key "default" names to the front.
func (g *gameParser) defaultFirst(contents []pair) []pair {
	key := g.body.optional("default")
	id := key.name()
	if id == "" {
		return contents
	}
	var ids []string
	for _, p := range contents {
		ids = append(ids, p.key.Value)
	}
	at := slices.Index(ids, id)
	if at < 0 {
		key.failf("unknown content %q%s", id, ident.Suggest(id, slices.Values(ids)))
		return contents
	}
	return slices.Concat(contents[at:at+1], contents[:at], contents[at+1:])
}
