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
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/progress"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write, such as game.jsonl.gz. It must not exist."`
	remote
}

func (c backupCommand) Run(ctx context.Context) error {
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; name another file", c.File)
	}
	// It gets its name only once it is whole.
	file, err := os.CreateTemp(filepath.Dir(c.File), filepath.Base(c.File)+".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // after a success it is gone already
	defer file.Close()
	var summary *backup.Summary
	err = c.withLog(ctx, func(ctx context.Context, _ jetstream.JetStream, log *eventlog.Log) error {
		meter := progress.Start("copying", "records")
		defer meter.Stop()
		summary, err = backup.Write(ctx, log, file, meter)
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

type restoreCommand struct {
	File     string `arg:"" help:"A file that idlewell backup wrote."`
	Streams  int    `placeholder:"N" help:"Spread a game that is new here over N streams (default: as in the backup)."`
	Replicas int    `placeholder:"N" help:"Keep N copies of a game that is new here (default: 1)."`
	limitFlag
	consent
	remote
}

func (c restoreCommand) Run(ctx context.Context) error {
	collectRarely()
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	meter := progress.Start("checking", "records")
	summary, err := backup.Check(ctx, file, meter)
	meter.Stop()
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if c.Game != "" && c.Game != summary.Game {
		return fmt.Errorf("%s is a backup of %s, not of %s", c.File, summary.Game, c.Game)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return c.orGame(summary.Game).withConn(ctx, func(ctx context.Context, js jetstream.JetStream, _ string) error {
		return c.restore(ctx, js, summary, file)
	})
}

func (c restoreCommand) restore(
	ctx context.Context, js jetstream.JetStream, summary *backup.Summary, file io.Reader,
) error {
	layout := eventlog.Layout{Streams: c.Streams, Replicas: c.Replicas, MaxBytes: int64(c.MaxBytes)}
	loss := "All that it holds now is lost."
	if _, err := eventlog.Open(ctx, js, summary.Game); errors.Is(err, eventlog.ErrNoGame) {
		layout.Streams, loss = cmp.Or(c.Streams, summary.Streams), "It is new on this server."
	} else if err != nil {
		return err
	}
	warnOfDamage(summary)
	err := c.ask(ctx, "Restore %s to how it was at %s? %s", summary.Game, display.Time(summary.Taken), loss)
	if err != nil {
		return err
	}
	log, err := eventlog.Create(ctx, js, summary.Game, layout)
	if errors.Is(err, eventlog.ErrDamaged) { // a stream is gone, and the restore makes it again
		log, err = eventlog.Open(ctx, js, summary.Game)
	}
	if err != nil {
		return err
	}
	meter := progress.Start("restoring", "records")
	err = backup.Restore(ctx, liveops.Game{JS: js, Log: log}, file, meter)
	meter.Stop()
	if err != nil {
		return err
	}
	return c.say(summary, "Restored %s. `idlewell rebuild` makes first loads quick.", contents(summary))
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
