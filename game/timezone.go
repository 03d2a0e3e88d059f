package game

import (
	"fmt"
	"time"
	_ "time/tzdata" // so that a timezone works on a machine that has no database of them
)

func parseTimezone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%.40q is not the name of a time zone, such as UTC or America/New_York", name)
	}
	return zone, nil
}

// NextDay returns when the day after a time begins.
func (g *Game) NextDay(at int64) int64 {
	now := time.UnixMilli(at).In(g.Timezone)
	next := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, g.Timezone)
	if next.Day() == now.Day() { // the clocks skip midnight, so the day begins as they do
		_, next = next.ZoneBounds()
	}
	return next.UnixMilli()
}
