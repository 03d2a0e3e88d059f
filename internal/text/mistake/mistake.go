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
	File string
	// Parts takes the place of File for a text that is several files, one after another.
	Parts []Part
	found []mistake
}

// Part is a file, and how many lines come before it.
type Part struct {
	File  string
	After int
}

// Empty returns a new list for the same text.
func (l *List) Empty() *List { return &List{File: l.File, Parts: l.Parts} }

// Locate returns the file that a line of the text is in, and its line there.
func (l *List) Locate(line int) (string, int) {
	for _, part := range slices.Backward(l.Parts) {
		if line > part.After {
			return part.File, line - part.After
		}
	}
	return l.File, line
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
		file, line := l.Locate(m.line)
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", file, line, m.column, m.cause)
	}
	if l.Full() {
		file, _ := l.Locate(1)
		lines = append(lines, fmt.Sprintf("%s: stopped after %d mistakes", file, maxReported))
	}
	return errors.New(strings.Join(lines, "\n"))
}
