package game

import (
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Item is a *Currency, *Generator, *Upgrade, *Boost, *Timer, *Goal or *Offer.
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
	// Was is the id whose state it takes over, or "".
	Was string `json:"was,omitempty"`

	// flatDiscounts holds the effects on its cost, if that does not grow.
	flatDiscounts []*sourcedEffect
}

// Requirements returns what an item requires.
func Requirements(item Item) Bundle { return item.base().Requires }

func (b *Base) base() *Base { return b }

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

// parseBase reads the keys that all items for sale have.
func (c contentParser) parseBase(b *Base, f fields, cost Bundle) {
	b.Keep = f.optional("keep").flag()
	b.Requires = parseBundle(f.optional("requires"), func(p pair) amount.Amount {
		if item, _ := reference[Item](c, p.key, "item"); p.key.Value == b.ID || cost.has(p.key.Value) {
			p.key.forbidf("%s cannot require itself, or a currency that it costs", b.ID)
		} else if _, isOffer := item.(*Offer); isOffer {
			p.key.forbidf("nobody has an offer, so it cannot be required")
		}
		return p.value.positive(one)
	})
	if len(b.Requires) > 0 {
		c.Lockable = append(c.Lockable, b.ID)
	}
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
	n.failf("unknown %s %q%s", kind, id, ident.Suggest(id, func(yield func(string) bool) {
		for other := range c.ItemIDs() {
			if _, fits := c.Item(other).(T); fits && !yield(other) {
				return
			}
		}
	}))
	return item, false
}
