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
	slices.SortFunc(bundle, byEntryID)
	return bundle
}

// Formulas holds the amounts of a cost or a reward that are formulas, by id. Its Bundle holds the others.
type Formulas map[string]*Formula

// evaluated returns a bundle with what its formulas come to, which may be 0.
func evaluated(fixed Bundle, formulas Formulas, holdings Holdings) Bundle {
	all := slices.Grow(slices.Clone(fixed), len(formulas))
	for id, f := range formulas {
		all = append(all, Entry{id, valueOf(f, holdings, amount.Amount{})})
	}
	slices.SortFunc(all, byEntryID)
	return all
}

func byEntryID(a, b Entry) int { return strings.Compare(a.ID, b.ID) }

// amounts is a cost or a reward as the file has it.
type amounts struct {
	// fixed is nil only if the key is absent.
	fixed    Bundle
	formulas Formulas
	// units lists the ids that are of no currency.
	units []string
}

func (a amounts) has(id string) bool { return a.fixed.has(id) || a.formulas[id] != nil }

// parseAmounts reads a mapping whose keys are checked by countsUnits. With no place, it takes no formula.
func (c contentParser) parseAmounts(
	n node, at *place, countsUnits func(key node) bool, parseFixed func(node, amount.Amount) amount.Amount,
) (a amounts) {
	if !n.present() {
		return a
	}
	a.fixed = Bundle{}
	for _, p := range n.pairs() {
		id, isWhole := p.key.Value, countsUnits(p.key)
		if isWhole {
			a.units = append(a.units, id)
		}
		if at != nil && p.value.isFormula() {
			a.addFormula(id, c.parseFormula(p.value, *at), isWhole)
			continue
		}
		a.fixed = append(a.fixed, Entry{id, parseFixed(p.value, one)})
		if isWhole {
			p.value.whole(one)
		}
	}
	slices.SortFunc(a.fixed, byEntryID)
	return a
}

func (a *amounts) addFormula(id string, f *Formula, countsUnits bool) {
	if a.formulas == nil {
		a.formulas = Formulas{}
	}
	f.parsed().Use().CountsUnits = countsUnits
	a.formulas[id] = f
}

// parseCost reads a cost in currencies and generators. With no place, it takes no formula.
func (c contentParser) parseCost(n node, at *place) amounts {
	if n.present() && isNull(n.Node) {
		n.forbidf("cost has no value: write {} for free, or leave the key out so that it is not for sale")
	}
	return c.parseAmounts(n, at, func(key node) bool {
		_, isGenerator := c.Item(key.Value).(*Generator)
		if !isGenerator {
			reference[*Currency](c, key, "currency or generator")
		}
		return isGenerator
	}, node.positive)
}

func (c contentParser) parseReward(n node, owner Item) amounts {
	at := &place{owner: owner.base().ID, readsAnything: true}
	return c.parseAmounts(n, at, func(key node) bool {
		switch item, _ := reference[Item](c, key, "item"); item.(type) {
		case *Timer, *Goal, *Offer:
			key.forbidf("a reward cannot name a timer, a goal or an offer")
		case *Generator, *Upgrade, *Boost, *Table:
			return true
		case *Currency:
		}
		return false
	}, node.amount)
}
