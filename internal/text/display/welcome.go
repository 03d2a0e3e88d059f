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
	list("Used up", r.Consumed.Short())
	list("Made", r.Made.Short())
	list("Bought by timers", r.Bought.Short())
	list("Gained", less(r.Gained, r.Bought).Short())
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
	for _, id := range slices.Sorted(maps.Keys(r.RanOut)) {
		say("%s ran out %s ago.", id, Span(r.To-r.RanOut[id]))
	}
	for _, id := range slices.Sorted(maps.Keys(r.Halted)) {
		say("%s halted %s ago.", id, Span(r.To-r.Halted[id]))
	}
	if r.OutOfTries {
		say("The timers reached their limit after %s.", Count(r.Tries, "action"))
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
	return r.EarnedAway, less(r.Earned, r.EarnedAway)
}

func less(whole, part amount.Map) (rest amount.Map) {
	for id, n := range whole {
		rest.Add(id, n.Sub(part[id]))
	}
	return rest
}

func describeGrant(grant event.Grant) string {
	text := "The backend gave " + Amounts(grant.Gained)
	switch {
	case grant.Type == event.Revoked:
		text = "The backend took " + Amounts(grant.Lost)
	case grant.Type == event.Gifted:
		text = "A gift of " + Amounts(grant.Gained)
	case grant.Prize != nil:
		text = fmt.Sprintf("Rank %d on %s won %s", grant.Prize.Rank, grant.Prize.Board, Amounts(grant.Gained))
	}
	if grant.Reason != "" {
		text += fmt.Sprintf(": %q", grant.Reason)
	}
	return text
}
