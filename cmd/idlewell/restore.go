package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/progress"
)

type restoreCommand struct {
	File       string   `arg:"" help:"A file that idlewell backup wrote."`
	Increments []string `arg:"" optional:"" help:"The increments that follow it, in any order."`
	Until      *string  `placeholder:"TIME" help:"Leave out what happened after this time: RFC 3339, a date, Unix ms, or \"2h ago\"."`
	Streams    int      `placeholder:"N" help:"Spread a game that is new here over N streams (default: as in the backup)."`
	Replicas   int      `placeholder:"N" help:"Keep N copies of a game that is new here (default: 1)."`
	limitFlag
	consent
	remote
}

// restoration is what has been checked, and is to be restored.
type restoration struct {
	// Summary is the last backup's, with the records and the damage of all.
	backup.Summary
	chain  backup.Chain
	cutoff *backup.Cutoff
	// to is the time that the game goes back to.
	to int64
}

func (c restoreCommand) Run(ctx context.Context) error {
	collectRarely()
	var files []backupFile
	for _, name := range append([]string{c.File}, c.Increments...) {
		file, err := openBackup(ctx, name)
		if err != nil {
			return err
		}
		defer file.Close()
		files = append(files, file)
	}
	r, err := c.plan(ctx, files)
	if err != nil {
		return err
	}
	if c.Game != "" && c.Game != r.Game {
		return fmt.Errorf("%s is a backup of %s, not of %s", c.File, r.Game, c.Game)
	}
	return c.orGame(r.Game).withConn(ctx, func(ctx context.Context, js jetstream.JetStream, _ string) error {
		return c.restore(ctx, js, r)
	})
}

func (c restoreCommand) plan(ctx context.Context, files []backupFile) (r restoration, err error) {
	slices.SortStableFunc(files, func(a, b backupFile) int { return cmp.Compare(a.Taken, b.Taken) })
	var earlier *backup.Summary
	for _, file := range files {
		if err := file.CheckFollows(earlier); err != nil {
			return r, fmt.Errorf("%s: %w", file.Name(), err)
		}
		records, damage := r.Records+file.Records, slices.Concat(r.Damage, file.Damage)
		r.Summary, r.chain, r.to = *file.Summary, append(r.chain, file), file.Taken
		r.Records, r.Damage, earlier = records, damage, file.Summary
	}
	if c.Until == nil {
		return r, nil
	}
	if r.to, err = duration.ParseTime(*c.Until, time.Now().UnixMilli()); err == nil {
		r.cutoff, err = backup.NewCutoff(earlier, r.to)
	}
	if err != nil {
		return r, fmt.Errorf("--until: %w", err)
	}
	if err := r.preview(ctx, earlier); err != nil {
		return r, err
	}
	for _, file := range files {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return r, err
		}
	}
	return r, nil
}

// preview says what the cutoff leaves out, and takes that off the summary.
func (r *restoration) preview(ctx context.Context, last *backup.Summary) error {
	trial, err := backup.NewCutoff(last, r.to)
	if err != nil {
		return err
	}
	loss, err := trial.Preview(ctx, r.chain, func(record *eventlog.Record) {
		fmt.Fprintf(os.Stderr, "This undoes, for %s: %s\n", record.Player, record.Request)
	})
	if err != nil {
		return err
	}
	for _, file := range loss.Rules {
		fmt.Fprintf(os.Stderr, "This drops the rules %s, which apply from %s.\n", file.Hash, display.Time(file.At))
	}
	fmt.Fprintf(os.Stderr, "This keeps %d of %s.\n", r.Records-loss.Records, display.Count(r.Records, "record"))
	r.Records -= loss.Records
	r.Revisions -= len(loss.Rules)
	return nil
}

func (c restoreCommand) restore(ctx context.Context, js jetstream.JetStream, r restoration) error {
	layout := eventlog.Layout{Streams: c.Streams, Replicas: c.Replicas, MaxBytes: int64(c.MaxBytes)}
	loss := "All that it holds now is lost."
	if old, err := eventlog.Open(ctx, js, r.Game); errors.Is(err, eventlog.ErrNoGame) {
		layout.Streams, loss = cmp.Or(c.Streams, r.Streams), "It is new on this server."
	} else if err != nil {
		return err
	} else {
		warnOfArchive(ctx, old)
	}
	warnOfDamage(&r.Summary)
	if err := c.ask(ctx, "Restore %s to how it was at %s? %s", r.Game, display.Time(r.to), loss); err != nil {
		return err
	}
	log, err := eventlog.Create(ctx, js, r.Game, layout)
	if errors.Is(err, eventlog.ErrDamaged) { // a stream is gone, and the restore makes it again
		log, err = eventlog.Open(ctx, js, r.Game)
	}
	if err != nil {
		return err
	}
	meter := progress.Start("restoring", "records")
	err = backup.Restore(ctx, liveops.Game{JS: js, Log: log}, r.chain, r.cutoff, meter)
	meter.Stop()
	if err != nil {
		return err
	}
	return c.say(r.Summary, "Restored %s. `idlewell rebuild` makes first loads quick.", contents(&r.Summary))
}
