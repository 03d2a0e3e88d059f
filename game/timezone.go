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
