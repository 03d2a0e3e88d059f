package game

import (
	"errors"
	"time"

	"github.com/idlewell/idlewell/internal/text/calendar"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Period is a day, a week or a month of the game's calendar.
type Period string

// The periods. A week begins on Monday, and a month on the 1st.
const (
	PeriodDay   Period = "day"
	PeriodWeek  Period = "week"
	PeriodMonth Period = "month"
)

// parsePeriod gives "" for a key that is absent.
func parsePeriod(n node) Period {
	if !n.present() {
		return ""
	}
	return choice(n, PeriodDay, PeriodWeek, PeriodMonth)
}

func parseDayStarts(n node) int64 {
	return scalar(n, 0, func(text string) (int64, error) {
		clock, err := time.Parse("15:04", text)
		if err != nil {
			return 0, errors.New(`write a time from "00:00" to "23:59"`)
		}
		return int64(clock.Hour())*duration.Hour + int64(clock.Minute())*duration.Minute, nil
	})
}

// NextDay returns when the day after a time begins.
func (g *Game) NextDay(at int64) int64 { return g.Next(PeriodDay, at) }

// Next returns when the period after that of a time begins.
func (g *Game) Next(period Period, at int64) int64 {
	days := calendar.Days{Zone: g.Timezone, Starts: g.DayStarts}
	return days.Next(at, func(date time.Time) bool {
		return period == PeriodDay || period == PeriodWeek && date.Weekday() == time.Monday ||
			period == PeriodMonth && date.Day() == 1
	})
}
