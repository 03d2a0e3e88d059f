// Package mistake collects what is wrong with a file, so that its author hears
// of everything at once.
package mistake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxReported keeps the answer to a file that is wrong throughout quick and readable.
const maxReported = 200

type mistake struct {
	line, column int
	cause        string
}

// List holds the mistakes of the file that it names.
type List struct {
	File  string
	found []mistake
}

// Add notes a mistake once, however often an alias leads back to it.
func (l *List) Add(line, column int, cause string) {
	if m := (mistake{max(line, 1), max(column, 1), cause}); !l.Full() && !slices.Contains(l.found, m) {
		l.found = append(l.found, m)
	}
}

// Full reports whether further mistakes would go unreported.
func (l *List) Full() bool { return len(l.found) >= maxReported }

// IsOnLine reports whether a line has a mistake.
func (l *List) IsOnLine(line int) bool {
	return slices.ContainsFunc(l.found, func(m mistake) bool { return m.line == line })
}

// Err returns nil, or an error of one FILE:LINE:COLUMN line per mistake, in the
// order of the file.
func (l *List) Err() error {
	if len(l.found) == 0 {
		return nil
	}
	slices.SortStableFunc(l.found, func(a, b mistake) int { return cmp.Or(a.line-b.line, a.column-b.column) })
	lines := make([]string, len(l.found))
	for i, m := range l.found {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", l.File, m.line, m.column, m.cause)
	}
	if l.Full() {
		lines = append(lines, fmt.Sprintf("%s: stopped after %d mistakes", l.File, maxReported))
	}
	return errors.New(strings.Join(lines, "\n"))
}
