package history

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/internal/text/display"
)

const (
	mostAffected = 5
	caveat       = "These are the same actions at the same times. " +
		"Under other rules, players would also have acted differently."
)

// Comparison is the result of WhatIf.
type Comparison struct {
	Players  int       `json:"players"`
	Affected int       `json:"affected_players"`
	Earnings []Shift   `json:"earnings"`
	Refused  []Refusal `json:"refused"`
	Caveat   string    `json:"caveat"`
	// LeftOut counts the players whose requests are not all known, as a repair has put a snapshot in their place.
	LeftOut  int       `json:"left_out,omitempty"`
	Removals []Removal `json:"removals,omitempty"`
	byplayer.Scope
}

// Shift is how the earnings of a currency move, among players who earn it under either rules.
type Shift struct {
	Currency string `json:"currency"`
	Players  int    `json:"players"`
	// P10, Median and P90 are of the players' changes, in percent, and right to four digits.
	// Earning something in place of nothing counts as +100.
	P10          float64  `json:"p10_percent"`
	Median       float64  `json:"median_percent"`
	P90          float64  `json:"p90_percent"`
	MostAffected []Change `json:"most_affected"`
}

// Change is one player's earnings under the present rules and the new.
type Change struct {
	Player  string        `json:"player"`
	Before  amount.Amount `json:"before"`
	After   amount.Amount `json:"after"`
	Percent float64       `json:"percent"`
}

// Refusal counts the requests of a kind that only the new rules refuse.
type Refusal struct {
	Action  wire.Action `json:"action"`
	Item    string      `json:"item"`
	Code    wire.Code   `json:"code"`
	Count   int         `json:"count"`
	Players int         `json:"players"`
}

// tally sums up twins. The order in which they come changes nothing.
type tally struct {
	players, affected int
	earnings          map[string]*changes
	// refusals is by kind, which is a Refusal with no counts.
	refusals map[Refusal]Refusal
}

// changes is what is kept of those in one currency.
type changes struct {
	percents measure.Histogram
	// largest has the most affected first.
	largest []Change
}

func (t *tally) add(player string, before, after amount.Map, refused map[Refusal]int) {
	var either amount.Map
	either.AddAll(before)
	either.AddAll(after)
	isAffected := len(refused) > 0
	for currency := range either {
		if t.earnings[currency] == nil {
			t.earnings[currency] = new(changes)
		}
		change := Change{player, before[currency], after[currency], percent(before[currency], after[currency])}
		t.earnings[currency].add(change)
		isAffected = isAffected || change.Before.Cmp(change.After) != 0
	}
	t.players++
	if isAffected {
		t.affected++
	}
	for kind, count := range refused {
		sum := cmp.Or(t.refusals[kind], kind)
		sum.Count += count
		sum.Players++
		t.refusals[kind] = sum
	}
}

func (c *changes) add(change Change) {
	c.percents.Add(change.Percent)
	if change.Before.Cmp(change.After) == 0 {
		return
	}
	c.largest = append(c.largest, change)
	slices.SortFunc(c.largest, func(a, b Change) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Percent), math.Abs(a.Percent)), strings.Compare(a.Player, b.Player))
	})
	c.largest = c.largest[:min(len(c.largest), mostAffected)]
}

func percent(before, after amount.Amount) float64 {
	if before.IsZero() {
		return 100
	}
	ratio, _ := new(big.Rat).SetFrac(after.Millionths(), before.Millionths()).Float64()
	return (min(ratio, 1e300) - 1) * 100
}

func (t *tally) comparison() *Comparison {
	c := &Comparison{Players: t.players, Affected: t.affected, Earnings: []Shift{}, Caveat: caveat}
	for _, currency := range slices.Sorted(maps.Keys(t.earnings)) {
		percents := &t.earnings[currency].percents
		c.Earnings = append(c.Earnings, Shift{
			Currency: currency, Players: percents.Count(),
			P10: percents.Percentile(10), Median: percents.Percentile(50), P90: percents.Percentile(90),
			MostAffected: append([]Change{}, t.earnings[currency].largest...),
		})
	}
	c.Refused = slices.AppendSeq([]Refusal{}, maps.Values(t.refusals))
	slices.SortFunc(c.Refused, func(a, b Refusal) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	return c
}

// Print writes the comparison for people.
func (c *Comparison) Print(w io.Writer) error {
	t := display.Table(w)
	if c.Sample > 0 {
		fmt.Fprintf(t, "All counts are of a sample of %.4g%% of the players.\n", 100*c.Sample)
	}
	if c.Sample > 0 && c.Players == 0 {
		fmt.Fprintln(t, "It has no player, so take a larger one.")
		return t.Flush()
	}
	if len(c.Partitions) > 0 {
		fmt.Fprintf(t, "All counts are of only %s.\n", display.Count(len(c.Partitions), "partition"))
	}
	if c.LeftOut > 0 {
		fmt.Fprintf(t, "This leaves out %s, of whom a repair could not find every request.\n",
			display.Count(c.LeftOut, "player"))
	}
	for _, removal := range c.Removals {
		fmt.Fprintln(t, removal)
	}
	if c.Affected == 0 && slices.ContainsFunc(c.Removals, func(r Removal) bool { return r.Owners > 0 }) {
		fmt.Fprintf(t, "No earnings change, and nothing is refused.\n%s\n", c.Caveat)
		return t.Flush()
	}
	if c.Affected == 0 {
		fmt.Fprintf(t, "No change: this affects none of %s.\n%s\n", display.Count(c.Players, "player"), c.Caveat)
		return t.Flush()
	}
	fmt.Fprintf(t, "This affects %d of %s.\n\nEARNINGS\tPLAYERS\tP10\tMEDIAN\tP90\n",
		c.Affected, display.Count(c.Players, "player"))
	for _, s := range c.Earnings {
		fmt.Fprintf(t, "%s\t%d\t%+.4g%%\t%+.4g%%\t%+.4g%%\n", s.Currency, s.Players, s.P10, s.Median, s.P90)
	}
	fmt.Fprint(t, "\nMOST AFFECTED\tEARNS\tBEFORE\tAFTER\tCHANGE\n")
	for _, s := range c.Earnings {
		for _, change := range s.MostAffected {
			fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%+.4g%%\n",
				change.Player, s.Currency, change.Before.Short(), change.After.Short(), change.Percent)
		}
	}
	if len(c.Refused) > 0 {
		fmt.Fprint(t, "\nWOULD BE REFUSED\tAS\tTIMES\tPLAYERS\n")
	}
	for _, r := range c.Refused {
		fmt.Fprintf(t, "%s %s\t%s\t%d\t%d\n", r.Action, r.Item, r.Code, r.Count, r.Players)
	}
	fmt.Fprintf(t, "\n%s\n", c.Caveat)
	return t.Flush()
}
