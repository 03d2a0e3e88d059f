package game

import (
	"fmt"
	"time"

	"github.com/idlewell/idlewell/internal/text/calendar"
)

func parseTimezone(n node) *time.Location {
	return scalar(n, time.UTC, func(name string) (*time.Location, error) {
		zone, err := calendar.LoadZone(name)
		if err != nil && n.isStored { // the first release took any zone that the machine had
			zone, err = time.LoadLocation(name)
		}
		if err != nil {
			return nil, fmt.Errorf("%.40q is not the name of a time zone, such as UTC or America/New_York", name)
		}
		return zone, nil
	})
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
