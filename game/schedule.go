package game

import (
	"errors"
	"strings"
	"time"

	"github.com/idlewell/idlewell/internal/text/duration"
)

// Schedule says when a content is open. Times are Unix milliseconds.
type Schedule struct {
	Start    int64 `json:"start"`
	Duration int64 `json:"duration"`
	// Every is 0 for a content that opens once.
	Every int64 `json:"every,omitempty"`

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
	if s.Every == 0 {
		return s.Start, s.Start + s.Duration, at < s.Start+s.Duration
	}
	// Daylight saving moves an occurrence by much less than Every, so begin one early.
	for n := max((at-s.Start)/s.Every-1, 0); ; n++ {
		if start = s.nth(n); at < min(start+s.Duration, s.nth(n+1)) {
			return start, min(start+s.Duration, s.nth(n+1)), true
		}
	}
}

func (s *Schedule) nth(n int64) int64 {
	if s.Every%duration.Day == 0 {
		return time.UnixMilli(s.Start).In(s.timezone).AddDate(0, 0, int(n*s.Every/duration.Day)).UnixMilli()
	}
	return s.Start + n*s.Every
}

func (c contentParser) parseSchedule(n node) *Schedule {
	f := n.fields("start", "duration", "every")
	s := &Schedule{Duration: f.required("duration").duration(1), Every: f.optional("every").optionalDuration(), timezone: c.game.Timezone}
	s.Start = scalar(f.required("start"), 0, func(text string) (int64, error) {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), s.timezone); err == nil && t.Year() < 2200 && t.Unix() >= -86_400 {
				return t.UnixMilli(), nil
			}
		}
		return 0, errors.New("write a time from 1970 to 2199, such as 2027-01-02T18:00 or 2027-01-02T18:00Z")
	})
	if s.Every > 0 && s.Every < s.Duration {
		f.optional("every").failf("every must be at least the duration")
	}
	return s
}
