package game

import (
	"iter"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Item is a *Currency, *Generator, *Upgrade, *Boost, *Timer, *Goal, *Offer or *Table.
//
//sumtype:decl
type Item interface {
	// Kind is the item's kind in the words of the game file's manual.
	Kind() string
	base() *Base
}

// Base is what every item has.
type Base struct {
	ID string `json:"-"`
	// Keep says that a prestige leaves the item alone.
	Keep bool `json:"keep"`
	// Requires is what a player needs in order to buy, start or redeem it.
	Requires Bundle `json:"requires,omitempty"`
	// When must not be 0 for the same, or for a goal to be reached. It may be nil.
	When *Formula `json:"when,omitempty"`
	// Was is the id whose state it takes over, or "".
	Was  string   `json:"was,omitempty"`
	Tags []string `json:"tags,omitempty"`
	Label

	// flatDiscounts holds the effects on its cost, if that does not grow.
	flatDiscounts []*sourcedEffect
	// unitCosts lists the generators that its cost names.
	unitCosts []string
}

// Requirements returns what an item requires.
func Requirements(item Item) Bundle { return item.base().Requires }

// BaseOf returns what an item has in common with all others.
func BaseOf(item Item) *Base { return item.base() }

func (b *Base) base() *Base { return b }

// itemFields reads the mapping of an item, with the keys that every kind has besides its own.
func itemFields(item Item, n node, own ...string) fields {
	f := n.fields(append(own, "was", "name", "meta")...)
	item.base().Was = f.optional("was").name()
	item.base().Label = parseLabel(f)
	return f
}

// itemFields is the same for an item of a content, whose tags have been read.
func (contentParser) itemFields(item Item, n node, own ...string) fields {
	return itemFields(item, n, append(own, "tags")...)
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
		c.declareTags(item, p.value)
	}
	return func() {
		for i, item := range *items {
			parse(item, bodies[i])
		}
	}
}

// parseBase reads the keys that all items for sale have.
func (c contentParser) parseBase(b *Base, f fields, cost amounts) {
	b.Keep = f.optional("keep").flag()
	b.unitCosts = cost.units
	b.Requires = c.parseRequires(f.optional("requires"), func(key node) {
		if key.Value == b.ID || cost.has(key.Value) {
			key.forbidf("%s cannot require itself, or a generator or a currency that it costs", b.ID)
		}
	})
	b.When = c.parseWhen(f.optional("when"), place{owner: b.ID, readsAnything: true})
	if len(b.Requires) > 0 || b.When != nil {
		c.Lockable = append(c.Lockable, b.ID)
	}
}

func (c contentParser) parseRequires(n node, check func(key node)) Bundle {
	return parseBundle(n, func(p pair) amount.Amount {
		if item, _ := reference[Item](c, p.key, "item"); isTable(item) {
			p.key.failf("nobody has a table, so it cannot be required")
		}
		check(p.key)
		return p.value.positive(one)
	})
}

// reference resolves an id that must name an item of type T.
func reference[T Item](c contentParser, n node, kind string) (item T, ok bool) {
	id := n.id()
	if id == "" {
		return item, false
	}
	found := c.Item(id)
	item, ok = found.(T)
	if ok || n.mistakes.Full() {
		return item, ok
	}
	if found != nil {
		n.failf("the %s %q cannot stand here, only a %s", found.Kind(), id, kind)
		return item, false
	}
	if c.Tags[id] != nil {
		n.failf("the tag %q cannot stand here; only a target, a reset and a formula take one", id)
		return item, false
	}
	n.failf("unknown %s %q%s", kind, id, ident.Suggest(id, idsOf[T](c.Content)))
	return item, false
}

// idsOf yields the ids of the items of type T, in no fixed order.
func idsOf[T Item](c *Content) iter.Seq[string] {
	return func(yield func(string) bool) {
		for id := range c.ItemIDs() {
			if _, fits := c.Item(id).(T); fits && !yield(id) {
				return
			}
		}
	}
}
