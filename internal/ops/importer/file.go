// Package importer creates players from a file that another backend has written, as JSON Lines or CSV.
package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

// maxLine bounds a line of either form. What it says must also fit in one request.
const maxLine = 64 << 10

var errLongLine = errors.New("the line is above the limit of 64 KiB")

// row is one player of the file, or what is wrong with a line.
type row struct {
	line   int
	player string
	save   *wire.Save
	faults []fault
}

type fault struct {
	column int
	cause  string
}

func (r *row) failf(column int, format string, args ...any) {
	r.faults = append(r.faults, fault{column, fmt.Sprintf(format, args...)})
}

func (r *row) request() wire.Request {
	return wire.Request{Action: wire.Import, Save: r.save, Quiet: true}
}

// File is a file of players. It is read again for each step, so that none holds it in memory.
type File struct {
	// Name is what mistakes call it, and says which form it has.
	Name string
	path string
	// rules are those in force at now.
	rules *game.Game
	now   int64
	// idsAtOnce bounds the memory of the search for repeated players. A longer file is read again for each so many.
	idsAtOnce int
}

// Open returns a file to import into a game. It reads none of it yet.
func Open(ctx context.Context, log *eventlog.Log, path string) (file File, err error) {
	h, err := history.Open(ctx, log)
	if err != nil {
		return file, err
	}
	now, err := log.Now(ctx)
	if err != nil {
		return file, err
	}
	file = File{Name: path, path: path, now: now.UnixMilli(), idsAtOnce: 1_000_000}
	file.rules, err = h.Timeline().Load(h.Timeline().InForce(file.now))
	return file, err
}

// each visits the rows in order, until a visit returns false.
func (f File) each(visit func(*row) bool) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s must be a plain file, as it is read more than once", f.Name)
	}
	// A spreadsheet starts the file with a mark, which may say that it is UTF-16.
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(text.Size()) // a short file has less
	if first, _, _ := bytes.Cut(start, []byte("\n")); bytes.ContainsRune(bytes.TrimSpace(first), '\r') {
		visit(&row{line: 1, faults: []fault{{1, "the lines end in CR alone; save the file with LF or CRLF"}}})
		return nil
	}
	if slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(f.Name))) {
		return f.eachOfTable(text, visit)
	}
	return eachOfLines(text, visit)
}

func eachOfLines(text io.Reader, visit func(*row) bool) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")) // as in files that were joined
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		r := readLine(line)
		r.line = number
		if number == 1 && r.player == "" && bytes.TrimSpace(line)[0] != '{' {
			r.failf(1, "write one JSON object on each line, with no list around them; a table's name must end in .csv")
			r.faults = r.faults[len(r.faults)-1:]
			visit(r)
			return nil
		}
		if !visit(r) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		visit(&row{line: number, faults: []fault{{1, errLongLine.Error()}}})
		return nil
	}
	return lines.Err()
}

func readLine(line []byte) *row {
	r := new(row)
	members, end, syntax := protocol.ReadObject(line)
	if syntax != nil {
		if offset, cause := mistake.TypingFault(line); cause != "" {
			syntax = &protocol.Fault{Offset: offset, Cause: cause}
		} else if bytes.TrimSpace(line)[0] != '{' {
			syntax.Cause = `expected a JSON object such as {"player": "ada", "items": {"cash": 500}}`
		}
		r.failf(syntax.Offset+1, "%s", syntax.Cause)
		return r
	}
	if len(bytes.TrimSpace(line[end:])) > 0 {
		r.failf(end+1, "text follows the JSON object; write one player on each line, with no comma after it")
	}
	if at := slices.IndexFunc(members, func(m protocol.Member) bool { return m.Key == "player" }); at >= 0 {
		if string(members[at].Value) != "null" {
			r.player = members[at].Scalar()
		}
		members = slices.Delete(members, at, at+1)
	}
	var faults []protocol.Fault
	r.save, faults = protocol.SaveFrom(members)
	for _, fault := range faults {
		r.failf(fault.Offset+1, "%s", fault.Cause)
	}
	return r
}
