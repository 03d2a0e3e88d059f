package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// age is how old a record must be to be archived.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	ms, err := duration.Parse(string(text))
	*a = age(time.Duration(ms) * time.Millisecond)
	return err
}

// archiveURL is a folder or a bucket, as marks hold it.
type archiveURL string

func (u *archiveURL) UnmarshalText(text []byte) error {
	url, err := archive.Locate(string(text))
	*u = archiveURL(url)
	return err
}

type archiveCommand struct {
	To        archiveURL `required:"" placeholder:"URL" help:"A folder, or s3://BUCKET/PREFIX."`
	OlderThan age        `required:"" placeholder:"DURATION" help:"How long records stay in the log, such as 30d."`
	Move      bool       `help:"Take --to, a whole copy of the archive, as its place from now on."`
	remote
}

func (c archiveCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(ctx context.Context, _ jetstream.JetStream, log *eventlog.Log) error {
		meter := progress.Start("archiving", "messages")
		totals, err := archiver.Run(ctx, log, archiver.Options{
			To: string(c.To), OlderThan: time.Duration(c.OlderThan), Move: c.Move, Meter: meter,
		})
		meter.Stop()
		if err != nil {
			return err
		}
		return c.say(totals, "%s", c.describe(totals))
	})
}

func (c archiveCommand) describe(totals archiver.Totals) string {
	text := "No record is old enough to archive."
	if totals.Records > 0 {
		text = fmt.Sprintf("Archived %s in %s (%s) at %s.", display.Count(totals.Records, "record"),
			display.Count(totals.Files, "file"), humanize.Bytes(uint64(totals.Bytes)), c.To)
	}
	if totals.Checkpoints > 0 {
		text += fmt.Sprintf(" Stored %s.", display.Count(totals.Checkpoints, "checkpoint"))
	}
	if totals.Erased > 0 {
		text += fmt.Sprintf(" Finished %s.", display.Count(totals.Erased, "erasure"))
	}
	return text
}

// warnOfArchive names the folders that a restore leaves behind.
func warnOfArchive(ctx context.Context, log *eventlog.Log) {
	for index := range log.Layout().Streams {
		// A stream that does not answer is what a restore is for.
		mark, _ := archive.Of(log, index).Mark(ctx)
		if mark.Head != "" {
			fmt.Fprintf(os.Stderr, "Its archive is no longer used afterwards, and no erasure reaches it: %s/%s\n",
				mark.URL, mark.Folder)
		}
	}
}
