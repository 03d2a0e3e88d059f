package display

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// Welcome tells of an absence, or is "" if the report is of none.
func Welcome(r *event.Report) string {
	if r == nil || r.AwaySince == nil {
		return ""
	}
	away := Span(r.To - *r.AwaySince)
	sentences := []string{"Welcome back!"}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	list := func(heading, entries string) {
		if entries != "" {
			say("%s: %s.", heading, entries)
		}
	}

	if r.EarnedAway == nil && r.From < *r.AwaySince && len(r.Earned) > 0 {
		say("Away for %s. Earned in the last %s: %s.", away, Span(r.To-r.From), r.Earned.Short())
	} else {
		whileAway, before := splitEarnings(r)
		say("Away for %s, earned %s.", away, Amounts(whileAway))
		list("Earned before leaving", before.Short())
	}
	list("Made", r.Made.Short())
	list("Gained", r.Gained.Short())
	list("Lost", r.Lost.Short())
	list("Goals reached", strings.Join(r.Goals, ", "))
	expired := maps.Clone(r.Expired)
	for _, id := range r.Idle {
		delete(expired, id)
	}
	list("Ended meanwhile", expired.Short())
	list("Events that ended", strings.Join(r.Ended, ", "))
	for _, grant := range r.Grants {
		say("%s.", describeGrant(grant))
	}
	for _, id := range slices.Sorted(maps.Keys(r.Filled)) {
		say("%s was full %s ago.", id, Span(r.To-r.Filled[id]))
	}
	if r.CappedSince != nil {
		say("The offline cap stopped the generators %s ago.", Span(r.To-*r.CappedSince))
	}
	return strings.Join(sentences, " ")
}

// splitEarnings takes all as earned while away in a report of the first release, which does not say.
func splitEarnings(r *event.Report) (whileAway, before amount.Map) {
	if r.EarnedAway == nil {
		return r.Earned, nil
	}
	for id, earned := range r.Earned {
		before.Add(id, earned.Sub(r.EarnedAway[id]))
	}
	return r.EarnedAway, before
}

func describeGrant(grant event.Grant) string {
	text := "The backend gave " + Amounts(grant.Gained)
	if grant.Type == event.Revoked {
		text = "The backend took " + Amounts(grant.Lost)
	}
	if grant.Reason != "" {
		text += fmt.Sprintf(": %q", grant.Reason)
	}
	return text
}
