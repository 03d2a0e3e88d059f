// Package calendar has the time zones, and works out what recurs in one.
package calendar

import (
	"cmp"
	"time"

	"github.com/idlewell/idlewell/internal/text/duration"
)

// Length is a number of calendar months or, if that is 0, of milliseconds.
type Length struct{ Months, Milliseconds int64 }

// Recurrence is a time that begins at Start, in Unix milliseconds, lasts for Duration, and comes again Every so often
// unless that is zero. Months and whole days keep the local time of day.
type Recurrence struct {
	Start           int64
	Duration, Every Length
	Zone            *time.Location
	// HasFixedDays has each day of Duration be 24 hours.
	HasFixedDays bool
}

// Occurrence returns the occurrence that is open at a time, or else the next. ok is false if there is none to come.
func (r Recurrence) Occurrence(at int64) (start, end int64, ok bool) {
	if r.Every == (Length{}) {
		return r.Start, r.end(0), at < r.end(0)
	}
	longest := r.Every.Milliseconds
	if r.Every.Months > 0 {
		longest = r.Every.Months * 31 * duration.Day
	}
	// Daylight saving moves an occurrence by much less than Every, so begin one early.
	for n := max((at-r.Start)/longest-1, 0); ; n++ {
		end = min(r.end(n), r.start(n+1))
		if at < end {
			return r.start(n), end, true
		}
	}
}

func (r Recurrence) start(n int64) int64 { return r.add(r.Start, r.Every, n) }

func (r Recurrence) end(n int64) int64 {
	switch {
	case r.Duration.Months > 0 && r.Every.Months > 0: // from the first start, which may be a day that some months lack
		return r.add(r.Start, Length{Months: n*r.Every.Months + r.Duration.Months}, 1)
	case r.Duration.Months == 0 && r.HasFixedDays:
		return r.start(n) + r.Duration.Milliseconds
	}
	return r.add(r.start(n), r.Duration, 1)
}

func (r Recurrence) add(from int64, length Length, times int64) int64 {
	local := time.UnixMilli(from).In(cmp.Or(r.Zone, time.UTC))
	switch {
	case length.Months > 0:
		return addMonths(local, int(times*length.Months)).UnixMilli()
	case length.Milliseconds > 0 && length.Milliseconds%duration.Day == 0:
		return local.AddDate(0, 0, int(times*length.Milliseconds/duration.Day)).UnixMilli()
	}
	return from + times*length.Milliseconds
}

// addMonths gives the month's last day in place of one that it lacks.
func addMonths(t time.Time, months int) time.Time {
	lastDay := time.Date(t.Year(), t.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return t.AddDate(0, months, min(lastDay-t.Day(), 0))
}
