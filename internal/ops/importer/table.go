package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// column is a field of a JSON line and, for those that map ids, one of them. A bare id stands for items.id.
type column struct{ field, id string }

var (
	plainColumns = []string{"player", "last_seen", "goals"}
	mapColumns   = []string{"items", "earned", "bought", "prestiged", "data"}
)

func (f File) eachOfTable(text io.Reader, visit func(*row) bool) error {
	bounded := &boundedReader{Reader: text, left: 2 * maxLine}
	input := bufio.NewReader(bounded)
	table := csv.NewReader(input)
	table.Comma, table.FieldsPerRecord, table.ReuseRecord = separator(input), -1, true
	table.TrimLeadingSpace = table.Comma != '\t'
	var columns []column
	for line := 0; ; {
		cells, err := table.Read()
		bounded.left = maxLine
		syntax, isSyntax := errors.AsType[*csv.ParseError](err)
		r := new(row)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongLine):
			visit(&row{line: line + 1, faults: []fault{{1, err.Error() + ", or a quote is never closed"}}})
			return nil
		case isSyntax:
			r.line = syntax.StartLine
			r.failf(syntax.Column, "%v", syntax.Err)
		case err != nil:
			return err
		case strings.TrimSpace(strings.Join(cells, "")) == "":
			continue
		case columns == nil:
			if columns = f.readHeader(r, table, cells); len(r.faults) == 0 {
				continue
			}
		default:
			readCells(r, table, columns, cells)
		}
		if line = r.line; !visit(r) || columns == nil {
			return nil
		}
	}
}

// boundedReader keeps a quote that is never closed from taking the rest of the file into memory.
type boundedReader struct {
	io.Reader
	left int
}

func (b *boundedReader) Read(into []byte) (int, error) {
	if b.left <= 0 {
		return 0, errLongLine
	}
	n, err := b.Reader.Read(into)
	b.left -= n
	return n, err
}

// separator returns that of the header, whose names can have none. Spreadsheets choose it by the country.
func separator(input *bufio.Reader) rune {
	start, _ := input.Peek(input.Size()) // a short file has less
	header, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if at := bytes.IndexAny(header, ",;\t"); at >= 0 {
		return rune(header[at])
	}
	return ','
}

// readHeader returns nil if it has a fault.
func (f File) readHeader(r *row, table *csv.Reader, names []string) (columns []column) {
	for i, name := range names {
		var at int
		r.line, at = table.FieldPos(i)
		c, err := f.readColumn(strings.TrimSpace(name))
		if err != nil {
			r.failf(at, "the column %.70q: %v", name, err)
		} else if c != (column{}) && slices.Contains(columns, c) {
			r.failf(at, "the column %.70q is given twice", name)
		}
		columns = append(columns, c)
	}
	if !slices.Contains(columns, column{field: "player"}) {
		r.faults = []fault{{1, `the first line must name the columns, one of which is "player"`}}
	}
	if len(r.faults) > 0 {
		return nil
	}
	return columns
}

func (f File) readColumn(name string) (column, error) {
	if lower := strings.ToLower(name); name == "" || slices.Contains(plainColumns, lower) {
		return column{field: lower}, nil
	}
	field, id, isDotted := strings.Cut(name, ".")
	if field = strings.ToLower(field); !isDotted || !slices.Contains(mapColumns, field) {
		field, id = "items", name
	}
	if id = f.spell(field, id); field == "data" {
		return column{field, id}, ident.Check(id)
	}
	var refusal *wire.Error
	for _, g := range f.rules.WithVariants() {
		if refusal = rules.CheckSaved(g, id); refusal == nil {
			return column{field, id}, nil
		}
	}
	return column{}, errors.New(refusal.Message + ident.Suggest(name, slices.Values(plainColumns)))
}

// spell returns an id as the game file has it, where a header differs from just one of those in its case alone.
func (f File) spell(field, id string) string {
	var known []string
	if field == "data" {
		for _, key := range f.rules.Data {
			known = append(known, key.ID)
		}
	} else {
		known = slices.Collect(f.rules.Contents[0].ItemIDs())
		for _, content := range f.rules.Contents {
			for item := range content.ItemIDs() {
				known = append(known, content.ID+"."+item)
			}
		}
	}
	alike := slices.DeleteFunc(known, func(other string) bool { return !strings.EqualFold(other, id) })
	if len(alike) == 1 {
		return alike[0]
	}
	return id
}

func readCells(r *row, table *csv.Reader, columns []column, cells []string) {
	r.save = new(wire.Save)
	r.line, _ = table.FieldPos(0)
	// A spreadsheet may end a line with empty cells that have no column.
	paired := min(len(columns), len(cells))
	lacksCells := slices.ContainsFunc(columns[paired:], func(c column) bool { return c.field != "" })
	if lacksCells || strings.TrimSpace(strings.Join(cells[paired:], "")) != "" {
		r.failf(1, "the line has %d cells, and the header %d", len(cells), len(columns))
		return
	}
	for i, c := range columns[:paired] {
		if text := strings.TrimSpace(cells[i]); text != "" {
			if err := c.read(r, text); err != nil {
				_, at := table.FieldPos(i)
				r.failf(at, "%v", err)
			}
		}
	}
}

func (c column) read(r *row, text string) (err error) {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8; save the file as CSV UTF-8")
	}
	save := r.save
	switch c.field {
	case "":
		return errors.New("this cell's column has no name")
	case "player":
		if r.player = text; slices.Contains([]string{"total", "totals", "sum"}, strings.ToLower(text)) {
			return errors.New("this looks like a row of totals; remove it, or import that player from JSON Lines")
		}
	case "last_seen":
		if save.LastSeen, err = protocol.ParseLastSeen(text); err != nil {
			return fmt.Errorf("last_seen: %w", err)
		}
	case "goals":
		save.Goals = strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == ',' || c == ';' })
	case "data":
		if save.Data == nil {
			save.Data = map[string]json.RawMessage{}
		}
		save.Data[c.id], err = protocol.DataValue(c.id, protocol.TypedValue(c.id, text))
	default:
		amounts := map[string]*amount.Map{
			"items": &save.Items, "earned": &save.Earned, "bought": &save.Bought, "prestiged": &save.Prestiged,
		}[c.field]
		if *amounts == nil {
			*amounts = amount.Map{}
		}
		if (*amounts)[c.id], err = amount.Parse(text); err != nil {
			return fmt.Errorf("%s: %w", c.id, err)
		}
	}
	return err
}
