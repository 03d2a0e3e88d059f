// Package sheet reads a table of items, as a spreadsheet saves it, into the YAML that it stands for.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/text/mistake"
)

// headerLine matches a line that has the cell "id". Its group is the separator, which spreadsheets choose by country.
var headerLine = regexp.MustCompile(`(?i)(?:^|([,;\t])) *"? *id *"? *(?:([,;\t])|$)`)

// cell is a value, and where it begins.
type cell struct {
	text         string
	line, column int
}

func (c cell) node(kind yaml.Kind) *yaml.Node {
	return &yaml.Node{Kind: kind, Line: c.line, Column: c.column}
}

func (c cell) scalar(text string) *yaml.Node {
	n := c.node(yaml.ScalarNode)
	n.Value = text
	return n
}

type reader struct {
	mistakes *mistake.List
	columns  []column
	numbers  notation
}

func (r *reader) failf(at cell, format string, args ...any) {
	r.mistakes.Add(at.line, at.column, fmt.Sprintf(format, args...))
}

// Read returns a mapping with an item for each row, whose nodes have their places in the text. Lines end in LF.
// Whatever stands above the header is a title.
func Read(text string, mistakes *mistake.List) *yaml.Node {
	r := &reader{mistakes: mistakes}
	items := &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}
	rows, separator := r.split(strings.Split(text, "\n"))
	if len(rows) == 0 {
		return items
	}
	r.readHeader(rows[0])
	if mistakes.Err() != nil {
		return items
	}
	rows = slices.DeleteFunc(rows[1:], r.isComment)
	r.numbers = r.notationOf(rows, separator)
	for _, row := range rows {
		if id, item := r.readRow(row); item != nil {
			items.Content = append(items.Content, id, item)
		}
	}
	if count := len(items.Content); count > 0 {
		r.checkIsNoTotal(items.Content[count-2])
	}
	return items
}

// split returns the header and the rows below it, but for those that are empty.
func (r *reader) split(lines []string) (rows [][]cell, separator rune) {
	above := slices.IndexFunc(lines, headerLine.MatchString)
	if above < 0 {
		r.failf(cell{}, `a table needs a line that names its columns, one of which is "id"`)
		return nil, 0
	}
	around := headerLine.FindStringSubmatch(lines[above])
	separator = rune((around[1] + around[2] + ",")[0])
	table := csv.NewReader(strings.NewReader(strings.Join(lines[above:], "\n")))
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = separator, -1, separator != '\t'
	place := func(line, offset int) cell {
		text := lines[min(above+line, len(lines))-1]
		return cell{line: above + line, column: utf8.RuneCountInString(text[:min(offset-1, len(text))]) + 1}
	}
	for {
		texts, err := table.Read()
		if errors.Is(err, io.EOF) {
			return rows, separator
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			r.failf(place(syntax.StartLine, 1), "%v; a cell with a quote is put in quotes, and doubles it", syntax.Err)
			return nil, 0
		}
		row := make([]cell, len(texts))
		for i, text := range texts {
			row[i] = place(table.FieldPos(i))
			row[i].text = strings.TrimSpace(text)
			if !utf8.ValidString(text) {
				r.failf(row[i], "the text is not UTF-8; save the file as CSV UTF-8")
			}
		}
		if slices.ContainsFunc(row, isFilled) {
			rows = append(rows, row)
		}
	}
}

// errorValue matches what a spreadsheet shows for a formula that fails, such as #REF! or #N/A.
var errorValue = regexp.MustCompile(`^#([A-Z/0]+[!?]|N/A)$`)

// isComment holds if the id begins with #, or there is none and the first cell does.
func (r *reader) isComment(row []cell) bool {
	first := row[0]
	if at := slices.IndexFunc(r.columns, column.isID); at >= 0 && at < len(row) && isFilled(row[at]) {
		first = row[at]
	}
	return strings.HasPrefix(first.text, "#") && !errorValue.MatchString(first.text)
}

func isFilled(c cell) bool { return c.text != "" }

func (r *reader) readRow(row []cell) (id, item *yaml.Node) {
	item = row[0].node(yaml.MappingNode)
	if len(row) < len(r.columns) && slices.ContainsFunc(r.columns[len(row):], column.isUsed) {
		r.failf(row[0], "the line has %d cells, and the header %d", len(row), len(r.columns))
		return nil, nil
	}
	for i, c := range row {
		switch {
		case !isFilled(c):
		case i >= len(r.columns) || r.columns[i].text == "":
			r.failf(c, "this cell's column has no name; a cell with a separator in it needs quotes")
		case r.columns[i].isID():
			id = c.scalar(c.text)
		case r.columns[i].isUsed():
			r.put(item, r.columns[i], c)
		}
	}
	if id == nil {
		if len(item.Content) > 0 { // or else it has only notes
			r.failf(row[0], "the line has no id")
		}
		return nil, nil
	}
	closeLists(item)
	return id, item
}

func (r *reader) checkIsNoTotal(id *yaml.Node) {
	if slices.Contains([]string{"total", "totals", "sum"}, strings.ToLower(id.Value)) {
		r.mistakes.Add(id.Line, id.Column, "this looks like a row of totals; begin its id with #, or move the item up")
	}
}
