// Package display writes events and states for people to read.
package display

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Table aligns the tab-separated cells that are written to it, until it is flushed.
func Table(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// Time writes Unix milliseconds in UTC.
func Time(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04:05Z") }

// Span writes a length of time, to the second once it is above a minute.
func Span(ms int64) string {
	if ms > duration.Minute {
		ms -= ms % duration.Second
	}
	return duration.Format(max(ms, 0))
}

// Count writes a number of things whose plural ends in s.
func Count[N int | int64 | uint64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Amounts lists amounts, or says that there are none.
func Amounts(m amount.Map) string {
	if len(m) == 0 {
		return "nothing"
	}
	return m.Short()
}

// Event says in a few words what happened, leaving out Produced and Report.
func Event(e *event.Event) string {
	words := []string{strings.ReplaceAll(string(e.Type), "_", " ")}
	switch e.Type {
	case event.Bought, event.Sold:
		words = append(words, e.Count.Short(), e.Item)
	case event.Redeemed:
		words = append(words, e.Item)
		if !e.Count.IsZero() {
			words = append(words, "×"+e.Count.Short())
		}
	case event.GoalActivated:
		words = []string{"goal", e.Item, "is active"}
	case event.GoalReset:
		words = []string{"goal", e.Item, "starts over"}
	case event.BoostExpired, event.TimerExpired:
		words = []string{e.Item, "ended"}
		if e.Count.Cmp(amount.New(1)) > 0 {
			words = append(words, "×"+e.Count.Short())
		}
	case event.GoalReached:
		words = []string{"goal", e.Item, "reached"}
	case event.Paused:
		if e.Elsewhere {
			words = []string{"paused, but still playing on another device"}
		}
	case event.Halted:
		words = []string{e.Item, "halted"}
	case event.Restored:
		words = []string{"lost, and made good from a snapshot"}
	case event.Ended:
		words = []string{"the event ended"}
	case event.Skipped:
		words = append(words, duration.Format(e.Duration))
	case event.RulesChanged:
		words = append(words, "to", e.To)
	case event.Renamed:
		return e.From + " is now " + e.Item
	case event.Installed:
		words = append(words, e.Content)
	case event.DataSet, event.DataWritten:
		words = append(words, strings.Join(slices.Sorted(maps.Keys(e.Data)), ", "))
	case event.Scored, event.Seated:
		words = []string{describeStanding(e)}
	case event.RoundBegan:
		words = []string{"a round of", e.Name, "began"}
	default:
		words = append(words, cmp.Or(e.Item, e.Name))
	}
	text := strings.TrimSpace(strings.Join(words, " "))
	if e.By != "" {
		text += " by " + e.By
	}
	if (e.Type == event.Installed || e.Type == event.Rescheduled) && e.Until != 0 {
		text += "; until " + Time(e.Until)
	}
	if p := e.Purchase; p != nil {
		text += fmt.Sprintf("; %d × %q from %s", p.Quantity, p.Product, p.Store)
	}
	if e.Variant != "" {
		text += "; variant " + e.Variant + " of " + e.Experiment
	}
	if e.Prize != nil {
		text += fmt.Sprintf("; the prize for rank %d on %s", e.Prize.Rank, e.Prize.Board)
	}
	if e.Call != nil && e.Call.Result != nil {
		text += "; result " + printable(e.Call.Result)
	}
	if e.Doubled {
		text += "; doubled the last absence"
	}
	if e.Warp > 0 {
		text += "; ran " + duration.Format(e.Warp) + " at once"
	}
	for _, table := range slices.Sorted(maps.Keys(e.Drawn)) {
		text += "; " + Count(len(e.Drawn[table]), "draw") + " from " + table
	}
	for _, part := range []struct {
		verb    string
		amounts amount.Map
	}{
		{"spent", e.Spent}, {"lost", e.Lost}, {"gained", e.Gained}, {"earned", e.Earned}, {"got", e.Items},
		{"took", e.Taken}, {"short of", e.Shortfall},
	} {
		if len(part.amounts) > 0 {
			text += "; " + part.verb + " " + part.amounts.Short()
		}
	}
	if e.Callback != nil && e.Callback.Failed != "" {
		text += "; its callback failed: " + e.Callback.Failed
	}
	if e.Reason != "" {
		text += fmt.Sprintf("; reason %q", e.Reason)
	}
	return text
}

func describeStanding(e *event.Event) string {
	standing := cmp.Or(e.Standing, new(event.Standing))
	if e.Type == event.Seated {
		return fmt.Sprintf("seated in group %d of %s", standing.Group, e.Name)
	}
	return fmt.Sprintf("scored %s on %s", standing.Score.Short(), e.Name)
}

// printable escapes what JSON leaves as it is, and a terminal would obey.
func printable(text []byte) string {
	var escaped strings.Builder
	for _, r := range string(text) {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Produced sums up what all instances produced before an event.
func Produced(e *event.Event) amount.Map { return overAll(e.Produced) }

// Consumed sums up what they used.
func Consumed(e *event.Event) amount.Map { return overAll(e.Consumed) }

func overAll(byInstance map[string]amount.Map) (total amount.Map) {
	for _, amounts := range byInstance {
		total.AddAll(amounts)
	}
	return total
}

// Turnover lists what was earned and, if anything, what was used up.
func Turnover(earned, consumed amount.Map) string {
	if len(consumed) == 0 {
		return earned.Short()
	}
	return strings.TrimPrefix(earned.Short()+"; used "+consumed.Short(), "; ")
}

// EventLine writes an event in full on one line.
func EventLine(e *event.Event) string {
	text := fmt.Sprintf("%s  #%d  %s", Time(e.At), e.Version, Event(e))
	if e.Instance != "" {
		text += "  [" + e.Instance + "]"
	}
	if produced := Produced(e); len(produced) > 0 {
		text += "  +" + produced.Short()
	}
	if consumed := Consumed(e); len(consumed) > 0 {
		text += "  -" + consumed.Short()
	}
	if welcome := Welcome(e.Report); welcome != "" {
		text += "\n" + welcome
	}
	return text
}

// Forecast tells how long after now an item will be as forecast.
func Forecast(item string, f *wire.Forecast, now int64) string {
	switch {
	case f.At == nil:
		return fmt.Sprintf("%s is not %s within 100 years", item, f.When)
	case *f.At <= now:
		return fmt.Sprintf("%s is %s now", item, f.When)
	}
	return fmt.Sprintf("%s is %s in %s", item, f.When, Span(*f.At-now))
}

// ForecastDate tells when, on the player's clock, an item will be as forecast.
func ForecastDate(item string, f *wire.Forecast) string {
	if f.At == nil {
		return Forecast(item, f, 0)
	}
	return fmt.Sprintf("%s is %s at %s", item, f.When, Time(*f.At))
}

// Balances lists all of a player's balances on one line.
func Balances(s *wire.State) string {
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(s.Instances)) {
		if balances := s.Instances[id].Balances; len(balances) > 0 && len(s.Instances) > 1 {
			parts = append(parts, id+": "+balances.Short())
		} else if len(balances) > 0 {
			parts = append(parts, balances.Short())
		}
	}
	if len(s.Balances) > 0 {
		parts = append(parts, s.Balances.Short())
	}
	return strings.Join(parts, " | ")
}
