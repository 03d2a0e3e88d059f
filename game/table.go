package game

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game/amount"
)

const (
	maxEntries = 1000
	maxWithin  = 1_000_000
)

var maxWeight = amount.New(1e12)

// Table is an item that nobody has. Each draw from it gives the reward of one of its entries.
type Table struct {
	Base
	Entries []TableEntry `json:"entries"`
}

// TableEntry is one outcome of a draw.
type TableEntry struct {
	Weight amount.Amount `json:"weight"`
	// Odds is its share of the weights, as a decimal of up to 18 places. Within makes it come more often.
	Odds string `json:"odds"`
	// Within is the draw on which it comes at the latest since it last came, or 0.
	Within         int64    `json:"within,omitempty"`
	Reward         Bundle   `json:"reward,omitempty"`
	RewardFormulas Formulas `json:"reward_formulas,omitempty"`
	Label
}

// Kind returns "table".
func (*Table) Kind() string { return "table" }

func isTable(item Item) bool {
	_, is := item.(*Table)
	return is
}

// parseTable reads a list of entries, or a mapping that has one besides the keys of any item.
func (c contentParser) parseTable(t *Table, n node) {
	if n.Kind == yaml.MappingNode {
		n = c.itemFields(t, n, "entries").required("entries")
	}
	entries := n.list()
	if len(entries) > maxEntries {
		n.failf("a table has at most %d entries; let an entry's reward name another table", maxEntries)
		return
	}
	var total amount.Amount
	for _, entry := range entries {
		parsed := c.parseTableEntry(t, entry)
		t.Entries, total = append(t.Entries, parsed), total.Add(parsed.Weight)
	}
	if total.IsZero() {
		c.keys[t].failf("the table %q needs an entry whose weight is above 0", t.ID)
		return
	}
	for i := range t.Entries {
		odds := new(big.Rat).SetFrac(t.Entries[i].Weight.Millionths(), total.Millionths())
		t.Entries[i].Odds = strings.TrimSuffix(strings.TrimRight(odds.FloatString(18), "0"), ".")
	}
	checkPity(t, entries)
}

func (c contentParser) parseTableEntry(t *Table, n node) TableEntry {
	f := n.fields("weight", "reward", "within", "name", "meta")
	reward := c.parseReward(f.optional("reward"), t)
	entry := TableEntry{
		Weight: f.optional("weight").amount(one), Label: parseLabel(f),
		Reward: reward.fixed, RewardFormulas: reward.formulas,
	}
	if entry.Weight.Cmp(maxWeight) > 0 {
		f.optional("weight").failf("a weight is at most 1e12")
	}
	if within := f.optional("within"); within.present() {
		entry.Within = within.upTo(maxWithin, maxWithin)
	}
	return entry
}

// checkPity makes sure that entries which are due at once can all come in time.
func checkPity(t *Table, entries []node) {
	var withPity int64
	for _, entry := range t.Entries {
		withPity += min(entry.Within, 1)
	}
	for i, entry := range t.Entries {
		if entry.Within > 0 && entry.Within < withPity {
			entries[i].forbidf("%d entries of this table have within, so each needs at least %[1]d, "+
				"or one could come late", withPity)
		}
	}
}

// given lists the ids of all that a table's entries name.
func (t *Table) given() (ids []string) {
	for _, entry := range t.Entries {
		ids = append(ids, named(entry.Reward, entry.RewardFormulas)...)
	}
	return ids
}

// named lists the ids of a cost or a reward that can be above 0.
func named(fixed Bundle, formulas Formulas) []string {
	return slices.Concat(slices.Sorted(maps.Keys(fixed.Map())), slices.Sorted(maps.Keys(formulas)))
}

// checkTableLoops makes sure that a draw ends.
func (c contentParser) checkTableLoops() {
	const open, done = 1, 2
	marks := map[*Table]int{}
	var visit func(*Table)
	visit = func(t *Table) {
		marks[t] = open
		for _, id := range t.given() {
			switch next, ok := c.items[id].(*Table); {
			case !ok || marks[next] == done:
			case marks[next] == open:
				c.keys[t].failf("the table %q leads back to itself through %q, so a draw might never end", id, t.ID)
			default:
				visit(next)
			}
		}
		marks[t] = done
	}
	for _, t := range c.Tables {
		if marks[t] == 0 {
			visit(t)
		}
	}
}
