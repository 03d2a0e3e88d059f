package game

import (
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/calendar"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Schedule says when a content is open. Times are Unix milliseconds.
type Schedule struct {
	Start    int64 `json:"start"`
	Duration int64 `json:"duration"`
	// Every is 0 for a content that opens once.
	Every int64 `json:"every,omitempty"`
	// DurationMonths and EveryMonths are set for a length in calendar months.
	// Duration or Every is then only a guide, of 30 days a month.
	DurationMonths int64 `json:"duration_months,omitempty"`
	EveryMonths    int64 `json:"every_months,omitempty"`

	timezone *time.Location
}

// Final is a reward, in shared currencies, at the end of a limited-time event.
type Final struct {
	Condition
	Reward Bundle `json:"reward"`
}

// Occurrence returns the occurrence that is open at a time, or else the next.
// ok is false if there is none to come.
func (s *Schedule) Occurrence(at int64) (start, end int64, ok bool) {
	return calendar.Recurrence{
		Start:    s.Start,
		Duration: calendar.Length{Months: s.DurationMonths, Milliseconds: s.Duration},
		Every:    calendar.Length{Months: s.EveryMonths, Milliseconds: s.Every},
		Zone:     s.timezone,
	}.Occurrence(at)
}

func (c contentParser) parseSchedule(n node) *Schedule {
	f := n.fields("start", "duration", "every")
	s := &Schedule{timezone: c.game.Timezone}
	s.Start = scalar(f.required("start"), 0, func(text string) (int64, error) {
		t, ok := duration.ParseDate(text, s.timezone)
		if !ok || t.Year() >= 2200 || t.Unix() < -86_400 {
			return 0, errors.New("write a time from 1970 to 2199, such as 2027-01-02T18:00 or 2027-01-02T18:00Z")
		}
		return t.UnixMilli(), nil
	})
	s.Duration, s.DurationMonths = parseLength(f.required("duration"))
	s.Every, s.EveryMonths = parseLength(f.optional("every"))
	if s.Every > 0 && s.Every < s.Duration {
		f.optional("every").forbidf("every must be at least the duration")
	}
	return s
}

var months = regexp.MustCompile(`^\s*([0-9]+) ?mo\s*$`)

// parseLength reads a duration, or a number of months.
func parseLength(n node) (milliseconds, inMonths int64) {
	const maxMonths = 1200
	if !n.present() || !months.MatchString(n.Value) {
		return n.optionalDuration(), 0
	}
	count, err := strconv.ParseInt(months.FindStringSubmatch(n.Value)[1], 10, 64)
	if err != nil || count < 1 || count > maxMonths {
		n.failf("%s must be from 1mo to %dmo", n.key, maxMonths)
		return 0, 0
	}
	return count * 30 * duration.Day, count
}

func (c contentParser) parseFinal(n node) {
	for _, entry := range n.list() {
		f := entry.fields("earned", "count", "reward")
		reward := parseBundle(f.required("reward"), func(p pair) amount.Amount {
			if currency, ok := reference[*Currency](c, p.key, "currency"); ok && !currency.Shared {
				p.key.forbidf("%q ends with the event; a final reward is in shared currencies", currency.ID)
			}
			return p.value.amount(one)
		})
		c.Final = append(c.Final, Final{c.parseCondition(f), reward})
		if c.Schedule == nil {
			entry.forbidf("final rewards need a schedule, whose end gives them")
		}
	}
}
