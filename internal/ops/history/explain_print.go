package history

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/text/display"
)

// Print writes the absence for people.
func (a *Absence) Print(w io.Writer) error {
	ending := "returned " + display.Time(a.To)
	if a.Version == 0 {
		ending = "still away"
	}
	t := display.Table(w)
	fmt.Fprintf(t, "%s in %s: last active %s, %s. Away for %s.\n\n",
		a.Player, a.Instance, display.Time(a.From), ending, display.Span(a.To-a.AwaySince))
	fmt.Fprintln(t, "AFTER\tFOR\tPLAYER\tBOOSTS\tEARNED\tAN HOUR, ABOUT\tRUNNING\tAND THEN")
	for _, step := range a.Steps {
		presence, boosts, then := "present", []string{}, []string{}
		if step.Capped {
			presence = "past the cap"
		} else if step.Away {
			presence = "away"
		}
		for _, id := range slices.Sorted(maps.Keys(step.Boosts)) {
			boosts = append(boosts, strings.TrimSuffix(fmt.Sprintf("%s×%d", id, step.Boosts[id]), "×1"))
		}
		for _, id := range step.Filled {
			then = append(then, id+" is full")
		}
		for _, id := range step.RanOut {
			then = append(then, id+" runs out")
		}
		running := cmp.Or(strings.Join(step.Running, ", "), "-")
		if len(step.Full) > 0 {
			running += " (no room for " + strings.Join(step.Full, ", ") + ")"
		}
		for i := range step.Then {
			then = append(then, display.Event(&step.Then[i]))
		}
		fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			display.Span(step.From-a.From), display.Span(step.To-step.From), presence,
			strings.Join(boosts, ", "), cmp.Or(display.Turnover(step.Earned, step.Consumed), "nothing"),
			cmp.Or(step.PerHour.Short(), "-"), running, strings.Join(then, "; "))
	}
	fmt.Fprintf(t, "\nEarned in all: %s.\n", display.Amounts(a.Earned))
	if len(a.Consumed) > 0 {
		fmt.Fprintf(t, "Used up in all: %s.\n", a.Consumed.Short())
	}
	return t.Flush()
}
