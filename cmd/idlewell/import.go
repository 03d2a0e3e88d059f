package main

import (
	"context"
	"fmt"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/importer"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/progress"
)

type importCommand struct {
	File   string `arg:"" help:"JSON Lines, or a table whose name ends in .csv or .tsv."`
	DryRun bool   `help:"Check the file and count who would be created. Writes nothing."`
	consent
	remote
}

func (c importCommand) Run(ctx context.Context) error {
	collectRarely()
	return c.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		file, players, err := c.check(ctx, log)
		if err != nil {
			return err
		}
		if c.DryRun {
			return c.preview(ctx, file, log)
		}
		if err := c.ask(ctx, "Import %s into %s?", display.Count(players, "player"), log.Game()); err != nil {
			return err
		}
		meter := progress.Start("importing", fmt.Sprintf("of %d players", players))
		totals, err := file.Import(ctx, client.New(js.Conn(), log.Game()), meter)
		meter.Stop()
		if err != nil {
			return fmt.Errorf("%w\nAt least %d of %d are done. Run it again to go on",
				err, totals.New+totals.Existing, players)
		}
		return c.say(totals, "Imported %s. Left as they were: %d.",
			display.Count(totals.New, "player"), totals.Existing)
	})
}

func (c importCommand) check(ctx context.Context, log *eventlog.Log) (file importer.File, players int, err error) {
	if file, err = importer.Open(ctx, log, c.File); err != nil {
		return file, 0, err
	}
	meter := progress.Start("checking", "players")
	defer meter.Stop()
	players, err = file.Check(ctx, os.Stderr, meter)
	return file, players, err
}

func (c importCommand) preview(ctx context.Context, file importer.File, log *eventlog.Log) error {
	meter := progress.Start("looking up", "players")
	totals, err := file.Preview(ctx, log, meter)
	meter.Stop()
	if err != nil {
		return err
	}
	return c.say(totals, "The file is sound. It would import %s. Left as they are: %d.",
		display.Count(totals.New, "player"), totals.Existing)
}
