package calendar

import "time"

// Days are those of a time zone. Each begins so many milliseconds after local midnight.
type Days struct {
	Zone   *time.Location
	Starts int64
}

// Next returns the first beginning of a wanted day after a time. A date is given as its midnight in UTC.
func (d Days) Next(at int64, isWanted func(date time.Time) bool) int64 {
	const day = 24 * time.Hour
	starts := time.Duration(d.Starts) * time.Millisecond
	today := wallClock(time.UnixMilli(at).In(d.Zone)).Add(-starts).Truncate(day)
	for date := today.Add(day); ; date = date.Add(day) {
		if !isWanted(date) {
			continue
		}
		if begins := d.instantOf(date.Add(starts)).UnixMilli(); begins > at {
			return begins
		}
	}
}

// wallClock returns the time in UTC that reads as t does in its zone.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf returns when the zone's clocks show a time or, if they skip it, when they do that.
func (d Days) instantOf(wall time.Time) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, d.Zone)
	zoneStarts, zoneEnds := t.ZoneBounds()
	switch wallClock(t).Compare(wall) {
	case -1:
		return zoneEnds
	case 1:
		return zoneStarts
	}
	return t
}
