package game

import (
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
)

// Entry is an amount of one item.
type Entry struct {
	ID     string
	Amount amount.Amount
}

// Bundle is a cost, a payout or a reward, in order of id. It is never changed
// once made, so states share it.
type Bundle []Entry

func (b Bundle) has(id string) bool {
	return slices.ContainsFunc(b, func(entry Entry) bool { return entry.ID == id })
}

// Map returns the entries above 0 in a new map, or nil if there are none.
func (b Bundle) Map() amount.Map {
	var m amount.Map
	for _, entry := range b {
		if entry.Amount.IsZero() {
			continue
		}
		if m == nil {
			m = make(amount.Map, len(b))
		}
		m[entry.ID] = entry.Amount
	}
	return m
}

func scaled(b Bundle, by fraction) Bundle { return appendScaled(make(Bundle, 0, len(b)), b, by) }

func appendScaled(to, b Bundle, by fraction) Bundle {
	for _, entry := range b {
		to = append(to, Entry{entry.ID, by.floor6(entry.Amount.Millionths()).Capped()})
	}
	return to
}

// parseBundle returns nil only if the key is absent.
func parseBundle(n node, parseEntry func(pair) amount.Amount) Bundle {
	if !n.present() {
		return nil
	}
	bundle := Bundle{}
	for _, p := range n.pairs() {
		bundle = append(bundle, Entry{p.key.Value, parseEntry(p)})
	}
	slices.SortFunc(bundle, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	return bundle
}

func (c contentParser) parseCost(n node) Bundle {
	if n.present() && isNull(n.Node) {
		n.forbidf("cost has no value: write {} for free, or leave the key out so that it is not for sale")
	}
	return parseBundle(n, func(p pair) amount.Amount {
		reference[*Currency](c, p.key, "currency")
		return p.value.positive(one)
	})
}

func (c contentParser) parseReward(n node) Bundle {
	return parseBundle(n, func(p pair) amount.Amount {
		switch item, _ := reference[Item](c, p.key, "item"); item.(type) {
		case *Timer, *Goal, *Offer:
			p.key.forbidf("a reward cannot name a timer, a goal or an offer")
		case *Generator, *Upgrade, *Boost:
			return p.value.whole(one)
		case *Currency:
		}
		return p.value.amount(one)
	})
}
