package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/internal/text/display"
)

// share is the flag of a command that reads every player, and can be spread over machines.
type share struct {
	Partitions partitionList `placeholder:"LIST" help:"Take only the players of these partitions, such as 0-15 or 0,7,32-63."`
}

// players counts some, and says so if they are not all.
func (s share) players(count int) string {
	text := display.Count(count, "player")
	if partitions := len(s.Partitions.numbers); partitions > 0 {
		text += " in " + display.Count(partitions, "partition")
	}
	return text
}

// partitionList is numbers and ranges, separated by commas.
type partitionList struct{ numbers []int }

func (l *partitionList) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(string(text), ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 16)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 16)
		if firstErr != nil || lastErr != nil || first > last {
			return fmt.Errorf("%.40q is no partition or range of them; write a list such as 0-15 or 0,7,32-63", part)
		}
		for number := first; number <= last; number++ {
			l.numbers = append(l.numbers, int(number))
		}
		slices.Sort(l.numbers)
		l.numbers = slices.Compact(l.numbers)
	}
	return nil
}

// percentage is a fraction above 0. It needs its sign, as 0.5 could mean a half or half a percent.
type percentage float64

func (p *percentage) UnmarshalText(text []byte) error {
	number, hasSign := strings.CutSuffix(string(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isInRange := percent > 0 && percent <= 100; !hasSign || err != nil || !isInRange {
		return fmt.Errorf("%.40q is no share of the players; write one such as 5%% or 0.1%%, up to 100%%", text)
	}
	*p = percentage(percent / 100)
	return nil
}
