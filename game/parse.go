package game

import (
	"io"
	"os"
	"time"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

const defaultTick = 100

// Load reads the game file at path. See Parse for its errors.
func Load(path string) (*Game, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, source)
}

// Parse reads a game file in YAML or JSON. Its error has one line for each
// mistake, in the form "name:line:column: cause".
func Parse(name string, source []byte) (*Game, error) {
	g, err := parseUnhashed(name, source)
	if err != nil {
		return nil, err
	}
	g.Hash, err = g.hash()
	return g, err
}

// parseUnhashed is for a file whose hash is known. Hashing is a third of the work.
func parseUnhashed(name string, source []byte) (*Game, error) {
	mistakes := &mistake.List{File: name}
	root, ok := readDocument(source, mistakes)
	if !ok {
		return nil, mistakes.Err()
	}
	g, contents := parseGame(root)
	err := mistakes.Err()
	if err != nil {
		return nil, err
	}
	g.Source, g.Warnings = source, warnings(name, contents)
	return g, nil
}

func parseGame(root node) (*Game, []contentParser) {
	f := root.fields("game", "tick", "timezone", "currencies", "contents")
	g := &Game{ID: f.required("game").id(), Tick: f.optional("tick").duration(defaultTick)}
	g.Timezone = scalar(f.optional("timezone"), time.UTC, parseTimezone)
	shared := map[string]Item{}
	for _, p := range f.optional("currencies").pairs() {
		currency := &Currency{
			Base:   Base{ID: p.key.id()},
			Shared: true,
			Start:  p.value.fields("start").optional("start").amount(amount.Amount{}),
			Max:    amount.Ceiling(),
		}
		g.Currencies = append(g.Currencies, currency)
		shared[currency.ID] = currency
	}
	contents := f.required("contents")
	var parsers []contentParser
	for _, p := range contents.pairs() {
		parser := contentParser{&Content{ID: p.key.id(), items: map[string]Item{}, shared: shared}, g, map[Item]node{}, p.value.fields(contentKeys...)}
		parser.parse()
		g.Contents, parsers = append(g.Contents, parser.Content), append(parsers, parser)
	}
	for _, parser := range parsers {
		parser.parseAccess()
	}
	if contents.present() && len(g.Contents) == 0 {
		contents.failf("a game needs at least one content")
	}
	return g, parsers
}
