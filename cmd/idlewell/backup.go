package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/progress"
)

type backupCommand struct {
	File  string `arg:"" help:"The file to write, such as game.jsonl.gz. It must not exist."`
	After string `placeholder:"FILE" help:"Write an increment, with only the records that this earlier backup lacks."`
	remote
}

func (c backupCommand) Run(ctx context.Context) error {
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; name another file", c.File)
	}
	var earlier *backup.Summary
	if c.After != "" {
		previous, err := openBackup(ctx, c.After)
		if err != nil {
			return err
		}
		defer previous.Close()
		earlier = previous.Summary
	}
	// It gets its name only once it is whole.
	file, err := os.CreateTemp(filepath.Dir(c.File), filepath.Base(c.File)+".partial")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
	}
	defer os.Remove(file.Name()) //nolint:errcheck // after a success it is gone already
	defer file.Close()
	var summary *backup.Summary
	err = c.withLog(ctx, func(ctx context.Context, _ jetstream.JetStream, log *eventlog.Log) error {
		meter := progress.Start("copying", "records")
		defer meter.Stop()
		summary, err = backup.WriteAfter(ctx, log, earlier, file, meter)
		return err
	})
	if err := cmp.Or(err, file.Sync()); err != nil {
		return err
	}
	// Windows cannot rename a file that is open.
	if err := file.Close(); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), c.File); err != nil {
		return err
	}
	warnOfDamage(summary)
	return c.say(summary, "Wrote %s to %s.", contents(summary), c.File)
}

// backupFile is one that has been read once, and has proved whole.
type backupFile struct {
	*os.File
	*backup.Summary
}

func openBackup(ctx context.Context, name string) (backupFile, error) {
	file, err := os.Open(name)
	if err != nil {
		return backupFile{}, err
	}
	meter := progress.Start("checking", "records")
	defer meter.Stop()
	summary, err := backup.Check(ctx, file, meter)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return backupFile{}, errors.Join(fmt.Errorf("%s: %w", name, err), file.Close())
	}
	return backupFile{file, summary}, nil
}

func contents(s *backup.Summary) string {
	return fmt.Sprintf("%s and %s of %s",
		display.Count(s.Records, "record"), display.Count(s.Revisions, "revision"), s.Game)
}

func warnOfDamage(s *backup.Summary) {
	for _, damage := range s.Damage {
		fmt.Fprintln(os.Stderr, "warning: the backup is of a damaged log:", damage)
	}
}
