package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/projector"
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
}

// Shift is how the earnings of a currency move, among players who earn it under either rules.
type Shift struct {
	Currency string `json:"currency"`
	Players  int    `json:"players"`
	// P10, Median and P90 are of the players' changes, in percent.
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

// life is a player under one set of rules.
type life struct {
	rules  game.Timeline
	names  renaming
	player *projector.Player
	earned amount.Map
}

type twin struct {
	before, after life
	// skipped and now follow the recorded player.
	skipped, now int64
	refused      map[Refusal]int
}

// WhatIf plays every recorded request under the rules in force at now and under
// other rules, each from the start, and compares the two. It writes nothing.
func (h *History) WhatIf(ctx context.Context, other *game.Game, now int64) (*Comparison, error) {
	if err := h.timeline.Admits(other); err != nil {
		return nil, err
	}
	present, err := h.timeline.Load(h.timeline.InForce(now))
	if err != nil {
		return nil, err
	}
	before, after := life{rules: game.Timeline{{Game: present}}}, life{rules: game.Timeline{{Game: other}}}
	before.names, after.names = renaming{}, renaming{}
	for revision := range h.timeline.InForce(now) {
		before.names.follow(h.timeline.Game(revision + 1))
	}
	maps.Copy(after.names, before.names)
	after.names.follow(other)
	twins, leftOut := map[string]*twin{}, map[string]bool{}
	for entry, err := range h.covered(ctx, h.Log.Replay(ctx, eventlog.ReplayOptions{})) {
		if err != nil {
			return nil, err
		}
		t := twins[entry.Player]
		if entry.State != nil {
			leftOut[entry.Player] = true
		}
		if entry.IsTombstone() || leftOut[entry.Player] {
			delete(twins, entry.Player)
			continue
		} else if t == nil {
			t = &twin{before: before, after: after}
			t.before.player = &projector.Player{ID: entry.Player}
			t.after.player = t.before.player
			twins[entry.Player] = t
		}
		if err := t.play(entry); err != nil {
			return nil, fmt.Errorf("player %s, sequence %d: %w", entry.Player, entry.Seq, err)
		}
	}
	comparison := compareTwins(twins)
	comparison.LeftOut = len(leftOut)
	comparison.Removals, err = h.Removals(ctx, present, other, now)
	return comparison, err
}

func (t *twin) play(entry *eventlog.Entry) error {
	before, request, err := t.before.play(entry, t.skipped)
	if err != nil {
		return err
	}
	after, _, err := t.after.play(entry, t.skipped)
	for i, action := range protocol.ActionsOf(request) {
		if refusal := refusalOf(after, i); refusal != nil && refusalOf(before, i) == nil {
			if t.refused == nil {
				t.refused = map[Refusal]int{}
			}
			t.refused[Refusal{Action: action.Action, Item: action.Item, Code: refusal.Code}]++
		}
	}
	last := &entry.Events[len(entry.Events)-1]
	t.skipped += skipOf(entry)
	t.now = last.At - t.skipped
	return err
}

// refusalOf returns why the i-th action of a request was refused, or nil.
func refusalOf(outcome catchup.Outcome, i int) *wire.Error {
	if reply, _, _ := outcome.Reply(wire.Request{}); i < len(reply.Results) { // only the read of the rules can fail
		return reply.Results[i].Error
	}
	if outcome.Refusal != nil && outcome.Refusal.Index != nil && *outcome.Refusal.Index != i {
		return nil
	}
	return outcome.Refusal
}

func (l *life) play(entry *eventlog.Entry, skipped int64) (catchup.Outcome, wire.Request, error) {
	// Both lives have the same luck. It is the player's own if they had a seed from the start.
	rules := catchup.Rules{Timeline: l.rules, Seed: l.player.ID}
	entry = l.names.translateResults(entry, l.player, l.rules[0].Game)
	outcome, request, err := redo(rules, l.player, entry, skipped, l.adapt)
	if outcome.Record != nil {
		l.player = outcome.Next
		l.count(outcome.Record.Events)
	}
	return outcome, request, err
}

// adapt has a request fit this life's rules.
func (l *life) adapt(request *wire.Request) {
	request.Rules, request.Receipt, request.Version = "", "", nil
	l.names.translate(request, l.player, l.rules[0].Game)
	for i := range request.Actions {
		l.adapt(&request.Actions[i])
	}
}

func (l *life) count(events []event.Event) {
	for i := range events {
		l.earned.AddAll(display.Produced(&events[i]))
	}
}

// finish counts the time after the last request that was accepted.
func (l *life) finish(now int64) {
	if l.player.Version == 0 {
		return
	}
	if record, next := catchup.Expire(catchup.Rules{Timeline: l.rules}, l.player, now); record != nil {
		l.player = next
		l.count(record.Events)
	}
	for in := range l.player.Active {
		for _, stretch := range catchup.Stretches(l.player, in.ID, now+l.player.Skipped) {
			l.earned.AddAll(stretch.Earned)
		}
	}
}

func compareTwins(twins map[string]*twin) *Comparison {
	c := &Comparison{Players: len(twins), Earnings: []Shift{}, Refused: []Refusal{}, Caveat: caveat}
	changes, refusals := map[string][]Change{}, map[Refusal]Refusal{}
	for _, id := range slices.Sorted(maps.Keys(twins)) {
		t := twins[id]
		t.before.finish(t.now)
		t.after.finish(t.now)
		t.before.earned = t.after.names.translateEarnings(t.before.earned, t.after.earned)
		var either amount.Map
		either.AddAll(t.before.earned)
		either.AddAll(t.after.earned)
		affected := len(t.refused) > 0
		for currency := range either {
			before, after := t.before.earned[currency], t.after.earned[currency]
			changes[currency] = append(changes[currency], Change{id, before, after, percent(before, after)})
			affected = affected || before.Cmp(after) != 0
		}
		if affected {
			c.Affected++
		}
		for kind, count := range t.refused {
			refusals[kind] = Refusal{
				kind.Action, kind.Item, kind.Code, refusals[kind].Count + count, refusals[kind].Players + 1,
			}
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(changes)) {
		c.Earnings = append(c.Earnings, shift(currency, changes[currency]))
	}
	c.Refused = slices.AppendSeq(c.Refused, maps.Values(refusals))
	slices.SortFunc(c.Refused, func(a, b Refusal) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	return c
}

func percent(before, after amount.Amount) float64 {
	if before.IsZero() {
		return 100
	}
	ratio, _ := new(big.Rat).SetFrac(after.Millionths(), before.Millionths()).Float64()
	return (min(ratio, 1e300) - 1) * 100
}

func shift(currency string, changes []Change) Shift {
	percents := make([]float64, len(changes))
	for i, change := range changes {
		percents[i] = change.Percent
	}
	s := Shift{
		Currency: currency, Players: len(changes), P10: measure.Percentile(percents, 10),
		Median: measure.Percentile(percents, 50), P90: measure.Percentile(percents, 90),
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Cmp(c.After) == 0 })
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Compare(math.Abs(b.Percent), math.Abs(a.Percent))
	})
	s.MostAffected = changes[:min(len(changes), mostAffected)]
	return s
}

// Print writes the comparison for people.
func (c *Comparison) Print(w io.Writer) error {
	t := display.Table(w)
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
