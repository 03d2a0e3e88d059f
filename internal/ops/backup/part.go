package backup

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"

	"github.com/idlewell/idlewell/eventlog"
)

// Part is a backup of only the players whom a repair is about to write again. It cannot be restored.
type Part struct {
	Game string
	// Taken is the time on the broker's clock, in Unix milliseconds.
	Taken     int64
	Records   []*eventlog.Record
	GameFiles []eventlog.GameFile
	// Replaced holds the records that the repair takes out of the log. They are there for people to read.
	Replaced []*eventlog.Record
}

// CheckCanSave fails if a new file cannot be made at a path. It leaves none there.
func CheckCanSave(path string) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(path))
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Save writes a new file, and returns once it is on the disk.
func (p *Part) Save(path string) error {
	all := []line{{PartFormat: partFormat}}
	for _, record := range p.Records {
		all = append(all, line{Record: record})
	}
	for _, record := range p.Replaced {
		all = append(all, line{Replaced: record})
	}
	for i := range p.GameFiles {
		all = append(all, line{GameFile: &p.GameFiles[i]})
	}
	end := &Summary{Game: p.Game, Taken: p.Taken, Records: len(p.Records), Revisions: len(p.GameFiles)}
	all = append(all, line{End: end})

	file, err := create(path)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	lines := json.NewEncoder(zipped)
	for i := 0; i < len(all) && err == nil; i++ {
		err = lines.Encode(all[i])
	}
	if err := errors.Join(err, zipped.Close(), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
