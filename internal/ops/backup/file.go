// Package backup copies a game to a file and back. The file is gzipped JSON
// Lines: a header, every record, the registry, every game file, and a trailer. It depends on
// no layout and no version of NATS. Snapshots are left out, as the log replaces them.
package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/progress"
)

const (
	// Format 1 has no registry. An increment has a format of its own, so that no earlier release takes it for all
	// of a game. A Part counts its formats apart.
	wholeFormat, incrementFormat, partFormat = 2, 3, 1
	// maxDamage bounds the lines of a summary's Damage.
	maxDamage = 100
)

// Summary says what a backup holds.
type Summary struct {
	Game string `json:"game"`
	// Taken is when it began, in Unix milliseconds.
	Taken     int64 `json:"taken"`
	Streams   int   `json:"streams"`
	Records   int   `json:"records"`
	Revisions int   `json:"revisions"`
	// Entries counts those of the registry.
	Entries int `json:"entries,omitempty"`
	// Damage says what the log was known to lack, and which of its records could not be read and are left out.
	Damage []string `json:"damage,omitempty"`
	// Extent is nil with any damage, and in an increment.
	Extent *Extent `json:"extent,omitempty"`
	// Reached is where an increment goes on. Follows is that of the backup before, and nil unless this is one.
	Reached *Mark `json:"reached,omitempty"`
	Follows *Mark `json:"follows,omitempty"`

	isPart bool
	files  []eventlog.GameFile
}

// line has Format or PartFormat in the first, and then exactly one other field.
type line struct {
	Format   int                `json:"idlewell_backup,omitempty"`
	Record   *eventlog.Record   `json:"record,omitempty"`
	GameFile *eventlog.GameFile `json:"game_file,omitempty"`
	Entry    *registry.Entry    `json:"entry,omitempty"`
	End      *Summary           `json:"end,omitempty"`
	// These are only in a Part.
	PartFormat int              `json:"idlewell_repair,omitempty"`
	Replaced   *eventlog.Record `json:"replaced,omitempty"`
}

// read gives each record and each entry to a function, and returns the rest once the file has proved whole.
func read(
	from io.Reader, record func(*eventlog.Record) error, entry func(registry.Entry) error,
) (summary *Summary, files []eventlog.GameFile, err error) {
	unzipped, err := gzip.NewReader(bufio.NewReader(from))
	if err != nil {
		return nil, nil, fmt.Errorf("it is not a backup: %w", err)
	}
	lines := jsontext.NewDecoder(unzipped, jsontext.AllowDuplicateNames(true)) // which spares the search for them
	records, entries, isPart := 0, 0, false
	for number := 1; ; number++ {
		var l line
		switch err := jsonv2.UnmarshalDecode(lines, &l); {
		case errors.Is(err, io.EOF) && summary != nil && summary.Records == records && summary.Entries == entries &&
			summary.Revisions == len(files):
			summary.isPart, summary.files = isPart, files
			return summary, files, nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, nil, errors.New("the backup is cut short")
		case err != nil:
			return nil, nil, fmt.Errorf("the backup is damaged at line %d: %w", number, err)
		case number == 1 && l.PartFormat == partFormat:
			isPart = true
		case number == 1 && (l.Format < 1 || l.Format > incrementFormat):
			return nil, nil, fmt.Errorf("it is not a backup of formats 1 to %d; a newer one needs a newer idlewell",
				incrementFormat)
		case l.Entry != nil:
			entries++
			if err := entry(*l.Entry); err != nil {
				return nil, nil, err
			}
		case l.Record != nil:
			records++
			if ident.Check(l.Record.Player) != nil || len(l.Record.Events) == 0 {
				return nil, nil, fmt.Errorf("the backup is damaged at line %d: a record has no player or no events",
					number)
			} else if err := record(l.Record); err != nil {
				return nil, nil, err
			}
		case l.GameFile != nil:
			files = append(files, *l.GameFile)
		default:
			summary = l.End
		}
	}
}

// Read visits the records of a backup or a Part. They count only if there is no error.
func Read(from io.Reader, visit func(*eventlog.Record)) (*Summary, []eventlog.GameFile, error) {
	return read(from, func(record *eventlog.Record) error {
		visit(record)
		return nil
	}, ignoreEntry)
}

func ignoreEntry(registry.Entry) error { return nil }

// Check reads a whole backup, and says what it holds.
func Check(ctx context.Context, from io.Reader, meter *progress.Meter) (*Summary, error) {
	summary, files, err := read(from, func(*eventlog.Record) error {
		meter.Add(1)
		return ctx.Err()
	}, ignoreEntry)
	if err == nil && summary.isPart {
		return nil, errors.New("it holds only the players of one repair; give it to `idlewell repair --backup`")
	}
	if err == nil && len(files) == 0 {
		err = errors.New("the backup has no rules")
	}
	for i, file := range files {
		_, parseErr := game.ParseStored(fmt.Sprint("revision ", i+1), file.Source)
		err = errors.Join(err, parseErr)
	}
	return summary, err
}
