package game

import (
	"io"
	"os"
	"time"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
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

var contentKeys = []string{
	"offline", "currencies", "generators", "upgrades", "boosts", "timers", "goals", "offers",
	"prestige", "milestones", "groups", "requires", "install", "schedule", "final",
}

type contentParser struct {
	*Content
	game *Game
	// keys holds where each item is declared.
	keys map[Item]node
	body fields
}

func (c contentParser) parse() {
	f := c.body
	c.Offline = parseOffline(f.optional("offline"))
	for _, group := range f.optional("groups").list() {
		c.Groups = append(c.Groups, group.id())
	}
	// Items refer to each other in any order, so all are declared before any is
	// read. Currencies are read first: who may pay one depends on its effects.
	for _, read := range []func(){
		declare(c, f.optional("currencies"), &c.Currencies, c.parseCurrency),
		declare(c, f.optional("generators"), &c.Generators, c.parseGenerator),
		declare(c, f.optional("upgrades"), &c.Upgrades, c.parseUpgrade),
		declare(c, f.optional("boosts"), &c.Boosts, c.parseBoost),
		declare(c, f.optional("timers"), &c.Timers, c.parseTimer),
		declare(c, f.optional("goals"), &c.Goals, c.parseGoal),
		declare(c, f.optional("offers"), &c.Offers, c.parseOffer),
	} {
		read()
	}
	c.Milestones = c.parseMilestones(f.optional("milestones"), nil)
	if prestige := f.optional("prestige"); prestige.present() {
		c.Prestige = c.parsePrestige(prestige)
	}
	c.indexEffects()
	c.checkFactorSizes()
	c.linkChains()
	c.checkRefills()
	c.checkDiscounts()
}

// declare makes the ids of a section known, and returns the function that reads its items.
func declare[T any, P interface {
	*T
	Item
}](c contentParser, section node, items *[]P, parse func(P, node)) func() {
	var bodies []node
	for _, p := range section.pairs() {
		item, id := P(new(T)), p.key.id()
		item.base().ID, c.keys[item] = id, p.key
		if other := c.Item(id); other != nil && id != "" {
			p.key.failf("the id %q is taken by the %s of that name", id, other.Kind())
		} else {
			c.items[id] = item
		}
		*items, bodies = append(*items, item), append(bodies, p.value)
	}
	return func() {
		for i, item := range *items {
			parse(item, bodies[i])
		}
	}
}

func parseOffline(n node) Offline {
	f := n.fields("after", "rate", "cap")
	offline := Offline{After: f.optional("after").duration(5 * duration.Minute), Rate: f.optional("rate").amount(one)}
	if limit := f.optional("cap"); limit.present() {
		offline.Cap = new(scalar(limit, 0, duration.Parse))
	}
	return offline
}

func (c contentParser) parsePrestige(n node) *Prestige {
	f := n.fields("currency", "from", "scale", "divisor", "power")
	currency := func(key string) string {
		if item, ok := reference[*Currency](c, f.required(key), "currency"); ok {
			return item.ID
		}
		return ""
	}
	return &Prestige{
		Currency: currency("currency"),
		From:     currency("from"),
		Scale:    f.optional("scale").amount(one),
		Divisor:  f.optional("divisor").positive(one),
		Power:    f.required("power").power(),
	}
}
