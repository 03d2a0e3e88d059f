package duration

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads an instant as Unix milliseconds: RFC 3339, a date with or
// without a time of day in UTC, Unix milliseconds, "now", "+2h" or "2h ago".
func ParseTime(text string, now int64) (int64, error) {
	text = strings.TrimSpace(text)
	if length, found := strings.CutPrefix(text, "+"); found {
		ms, err := Parse(length)
		return now + ms, err
	}
	if length, found := strings.CutSuffix(text, "ago"); found {
		ms, err := Parse(length)
		return now - ms, err
	}
	if text == "now" {
		return now, nil
	}
	// Fewer digits would be a year, a date or Unix seconds, and there is no telling which.
	if ms, err := strconv.ParseInt(text, 10, 64); err == nil && ms >= 1e11 && ms < 1e14 {
		return ms, nil
	}
	if t, ok := ParseDate(text, time.UTC); ok {
		return t.UnixMilli(), nil
	}
	return 0, fmt.Errorf(
		`%.40q is not a time such as 2026-12-25T09:30:00Z, 2026-12-25, 1798191000000 (Unix ms), "2h ago" or +2h`, text)
}

// ParseDate reads a date, with or without a time of day. It is in the zone unless it has an offset.
func ParseDate(text string, zone *time.Location) (t time.Time, ok bool) {
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
		"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", // as strftime and PostgreSQL write an offset
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return t, true
		}
	}
	return t, false
}
