// Package backup copies a game to a file and back. The file is gzipped JSON
// Lines: a header, every record, the registry, every game file, and a trailer. It depends on
// no layout and no version of NATS. Snapshots are left out, as the log replaces them.
package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/progress"
)

const (
	// format 1 has no registry. A Part is always of partFormat.
	format, partFormat = 2, 1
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
	// Extent is nil with any damage.
	Extent *Extent `json:"extent,omitempty"`

	isPart bool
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

// Write copies a game that may be running. The copy has every action that was
// acknowledged before the call, and no half of a later one. Damage does not stop it.
func Write(ctx context.Context, log *eventlog.Log, to io.Writer, meter *progress.Meter) (*Summary, error) {
	status, err := log.Status(ctx, 0)
	if err != nil {
		return nil, err
	}
	summary := &Summary{Game: log.Game(), Taken: status.TimeStamp.UnixMilli(), Streams: log.Layout().Streams}
	copied, err := newTally(ctx, log)
	if err != nil {
		return nil, err
	}
	register, err := damage.Check(ctx, log, "")
	if err != nil {
		return nil, err
	}
	for _, loss := range damage.Distinct(register.Losses) {
		summary.Damage = append(summary.Damage, loss.String())
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
	lines := json.NewEncoder(zipped)
	if err := lines.Encode(line{Format: format}); err != nil {
		return nil, err
	}
	addEntry := func(e registry.Entry) error {
		summary.Entries++
		return lines.Encode(line{Entry: &e})
	}
	// A round is marked as paid after its prizes, so the marks are read before the records.
	if err := registry.Of(log).Each(ctx, registry.PaidMarks, addEntry); err != nil {
		return nil, err
	}
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{}) {
		if errors.Is(err, eventlog.ErrUnreadable) {
			if len(summary.Damage) < maxDamage {
				summary.Damage = append(summary.Damage, err.Error())
			}
			continue
		}
		if err == nil {
			err = lines.Encode(line{Record: &entry.Record})
		}
		if err != nil {
			return nil, err
		}
		summary.Records++
		copied.add(entry)
		meter.Add(1)
	}
	if len(summary.Damage) == 0 {
		hidden, err := copied.findHidden(ctx)
		if err != nil {
			return nil, err
		}
		for _, loss := range hidden {
			summary.Damage = append(summary.Damage, loss.String())
		}
	}
	if len(summary.Damage) == 0 {
		summary.Extent = copied.extent(register.Epoch)
	}
	// A claim is stored before its payment, so the rest of the registry is read after the records.
	err = registry.Of(log).Each(ctx, ">", func(e registry.Entry) error {
		if registry.IsPaidMark(e) {
			return nil
		}
		return addEntry(e)
	})
	if err != nil {
		return nil, err
	}
	// The timeline is read last, so that it has every revision that a record names.
	files, err := log.GameFiles(ctx, 0)
	for i := range files {
		err = errors.Join(err, lines.Encode(line{GameFile: &files[i]}))
	}
	summary.Revisions = len(files)
	return summary, errors.Join(err, lines.Encode(line{End: summary}), zipped.Close())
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
			summary.isPart = isPart
			return summary, files, nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, nil, errors.New("the backup is cut short")
		case err != nil:
			return nil, nil, fmt.Errorf("the backup is damaged at line %d: %w", number, err)
		case number == 1 && l.PartFormat == partFormat:
			isPart = true
		case number == 1 && (l.Format < 1 || l.Format > format):
			return nil, nil, fmt.Errorf("it is not a backup of format 1 or %d; a newer one needs a newer idlewell",
				format)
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
