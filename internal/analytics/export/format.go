package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/idlewell/idlewell/eventlog/event"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	JSON    Format = "json"
	CSV     Format = "csv"
	Parquet Format = "parquet"
)

// A Parquet row group, which is held in memory, ends at so many rows or bytes of text.
const groupRows, groupBytes = 50_000, 16 << 20

type line struct {
	Player string `json:"player"`
	*event.Event
	Cursor string `json:"cursor"`
}

// encoder writes to a buffer. In a format of lines, it holds nothing back itself.
type encoder interface {
	encode(line) error
	close() error
}

func newEncoder(format Format, out *bufio.Writer) encoder {
	switch format {
	case CSV:
		w := csv.NewWriter(out) // which adopts out as its own buffer
		var header []string
		for _, field := range parquet.SchemaOf(row{}).Fields() {
			header = append(header, field.Name())
		}
		_ = w.Write(header) // the buffer keeps the error for its flush
		return csvEncoder{w}
	case Parquet:
		return &parquetEncoder{w: parquet.NewGenericWriter[row](out, parquet.Compression(&parquet.Snappy),
			parquet.MaxRowsPerRowGroup(groupRows))}
	default:
		return jsonEncoder{json.NewEncoder(out)}
	}
}

type jsonEncoder struct{ w *json.Encoder }

func (j jsonEncoder) encode(l line) error { return j.w.Encode(l) }
func (jsonEncoder) close() error          { return nil }

// row is an event in a table. What is nested stays JSON, so the columns are the
// same for every game, and amounts stay strings: no decimal type holds 1e3000.
type row struct {
	Player    string `parquet:"player,dict"`
	Type      string `parquet:"type,dict"`
	Version   int64  `parquet:"version"`
	At        int64  `parquet:"at,timestamp(millisecond)"`
	Instance  string `parquet:"instance,optional,dict"`
	Content   string `parquet:"content,optional,dict"`
	Item      string `parquet:"item,optional,dict"`
	Count     string `parquet:"count,optional"`
	Duration  int64  `parquet:"duration,optional"`
	Warp      int64  `parquet:"warp,optional"`
	Doubled   bool   `parquet:"doubled,optional"`
	Until     int64  `parquet:"until,optional,timestamp(millisecond)"`
	From      string `parquet:"from,optional"`
	To        string `parquet:"to,optional"`
	Revision  int64  `parquet:"revision,optional"`
	Produced  string `parquet:"produced,optional"`
	Spilled   string `parquet:"spilled,optional"`
	Spent     string `parquet:"spent,optional"`
	Gained    string `parquet:"gained,optional"`
	Lost      string `parquet:"lost,optional"`
	Items     string `parquet:"items,optional"`
	Taken     string `parquet:"taken,optional"`
	Shortfall string `parquet:"shortfall,optional"`
	Windfall  string `parquet:"windfall,optional"`
	Report    string `parquet:"report,optional"`
	Callback  string `parquet:"callback,optional"`
	Reason    string `parquet:"reason,optional"`
	Cursor    string `parquet:"cursor"`
}

// newRow also returns the bytes in those columns that have no small bound.
func newRow(l line) (r row, size int) {
	nested := func(present bool, value any) string {
		if !present {
			return ""
		}
		text, _ := json.Marshal(value) // it was read from JSON
		size += len(text)
		return string(text)
	}
	r = row{
		Player: l.Player, Type: string(l.Type), Version: l.Version, At: l.At, Instance: l.Instance, Content: l.Content,
		Item: l.Item, Duration: l.Duration, From: l.From, To: l.To, Revision: int64(l.Revision), Reason: l.Reason,
		Cursor: l.Cursor,
		Warp:   l.Warp, Doubled: l.Doubled, Until: l.Until,
		Produced: nested(l.Produced != nil, l.Produced), Spilled: nested(l.Spilled != nil, l.Spilled),
		Spent: nested(l.Spent != nil, l.Spent), Gained: nested(l.Gained != nil, l.Gained),
		Lost:  nested(l.Lost != nil, l.Lost),
		Items: nested(l.Items != nil, l.Items), Taken: nested(l.Taken != nil, l.Taken),
		Shortfall: nested(l.Shortfall != nil, l.Shortfall),
		Windfall:  nested(l.Windfall != nil, l.Windfall),
		Report:    nested(l.Report != nil, l.Report), Callback: nested(l.Callback != nil, l.Callback),
	}
	if !l.Count.IsZero() {
		r.Count = l.Count.String()
	}
	return r, size + len(r.Count) + len(r.Reason)
}

type parquetEncoder struct {
	w     *parquet.GenericWriter[row]
	rows  []row
	bytes int
}

func (p *parquetEncoder) encode(l line) error {
	const rowsPerWrite = 256
	r, size := newRow(l)
	p.rows, p.bytes = append(p.rows, r), p.bytes+size
	if len(p.rows) < rowsPerWrite && p.bytes < groupBytes {
		return nil
	}
	_, err := p.w.Write(p.rows)
	p.rows = p.rows[:0]
	if err != nil || p.bytes < groupBytes {
		return err
	}
	p.bytes = 0
	return p.w.Flush()
}

func (p *parquetEncoder) close() error {
	if _, err := p.w.Write(p.rows); err != nil {
		return err
	}
	return p.w.Close()
}

type csvEncoder struct{ w *csv.Writer }

func (c csvEncoder) encode(l line) error {
	number := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	timestamp := func(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04:05.000") }
	r, _ := newRow(l)
	var doubled, until string
	if r.Doubled {
		doubled = "true"
	}
	if r.Until != 0 {
		until = timestamp(r.Until)
	}
	return c.w.Write([]string{
		asText(r.Player), r.Type, number(r.Version), timestamp(r.At),
		asText(r.Instance), asText(r.Content), asText(r.Item), asText(r.Count), number(r.Duration),
		number(r.Warp), doubled, until, asText(r.From), asText(r.To), number(r.Revision),
		r.Produced, r.Spilled, r.Spent, r.Gained, r.Lost, r.Items, r.Taken, r.Shortfall, r.Windfall, r.Report,
		r.Callback, asText(r.Reason), r.Cursor,
	})
}

func (c csvEncoder) close() error {
	c.w.Flush()
	return c.w.Error()
}

// notText matches what a spreadsheet may take for a formula, a number, a truth value or a date.
var notText = regexp.MustCompile(
	`(?i)^(?:\PL|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/. ]*\d)`)

// asText puts an apostrophe before such a cell. One that starts with an
// apostrophe gets another, so taking one off always gives the text back.
func asText(cell string) string {
	if cell != "" && notText.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
