// Package duration reads and writes lengths of time as whole milliseconds.
package duration

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
)

// Lengths in milliseconds.
const (
	Second int64 = 1000
	Minute       = 60 * Second
	Hour         = 60 * Minute
	Day          = 24 * Hour
	// Max is the longest duration of a game file, a script or a request.
	Max = 36_500 * Day
)

var (
	units = []struct {
		name   string
		length int64
	}{{"d", Day}, {"h", Hour}, {"m", Minute}, {"s", Second}, {"ms", 1}}
	term = regexp.MustCompile(`^([0-9][0-9_.]*) ?(ms|s|m|h|d) *`)
)

// Parse reads 600ms, 90s, 1h30m, 1.5h or 7d.
func Parse(text string) (int64, error) {
	if _, err := amount.Parse(text); err == nil {
		return 0, fmt.Errorf("%.40q needs a unit: ms, s, m, h or d", text)
	}
	if strings.Contains(text, ",") {
		return 0, fmt.Errorf("%.40q has a comma: write 1.5s for a fraction, and 1500ms for thousands", text)
	}
	var total amount.Amount
	for rest := strings.TrimSpace(text); ; {
		parts := term.FindStringSubmatch(rest)
		if parts == nil {
			return 0, fmt.Errorf("%.40q is not a duration such as 600ms, 90s, 1h30m or 7d", text)
		}
		n, err := amount.Parse(parts[1])
		if err != nil {
			return 0, err
		}
		for _, unit := range units {
			if unit.name == parts[2] {
				total = total.Add(n.Times(big.NewInt(unit.length)))
			}
		}
		rest = rest[len(parts[0]):]
		if rest == "" {
			return milliseconds(total, text)
		}
	}
}

// ParseWire reads a duration in a request or a script, where a bare number is
// milliseconds.
func ParseWire(text string) (int64, error) {
	if n, err := amount.Parse(text); err == nil {
		return milliseconds(n, text)
	}
	return Parse(text)
}

func milliseconds(n amount.Amount, text string) (int64, error) {
	if !n.IsWhole() {
		return 0, fmt.Errorf("%.40q is not a whole number of milliseconds", text)
	}
	ms := n.UnitsUpTo(Max + 1)
	if ms > Max {
		return 0, fmt.Errorf("%.40q is above the limit of 36500d", text)
	}
	return ms, nil
}

// Format writes ms, which must not be negative, in the form that Parse reads.
func Format(ms int64) string {
	if ms == 0 {
		return "0s"
	}
	var text strings.Builder
	for _, unit := range units {
		if ms >= unit.length {
			text.WriteString(strconv.FormatInt(ms/unit.length, 10) + unit.name)
			ms %= unit.length
		}
	}
	return text.String()
}

// CheckMultiple returns an error that names the nearest multiples of tick,
// unless ms is one.
func CheckMultiple(ms, tick int64) error {
	if ms%tick == 0 {
		return nil
	}
	below := max(ms-ms%tick, tick)
	return fmt.Errorf("%s is not a multiple of the tick (%s); the nearest are %s and %s",
		Format(ms), Format(tick), Format(below), Format(below+tick))
}
