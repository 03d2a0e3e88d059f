package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/progress"
)

type repairCommand struct {
	Backup  []string `type:"existingfile" sep:"none" placeholder:"FILE" help:"A backup to take lost records from. It may be repeated."`
	Salvage []string `type:"existingdir" sep:"none" placeholder:"DIR" help:"A copy of a NATS server's store to take lost records from. It may be repeated."`
	Rules   []string `type:"existingfile" sep:"none" placeholder:"FILE" help:"The game file of a lost revision. It may be repeated."`
	Data    string   `type:"existingdir" placeholder:"DIR" help:"The data folder of an embedded server that is stopped, or does not start."`
	Accept  bool     `help:"Let go of what cannot be put back, and serve its players again."`
	DryRun  bool     `help:"List what would be done, and change nothing."`
	Keep    string   `placeholder:"FILE" help:"Where the repaired players' records are saved first (default: repair-GAME-TIME.jsonl.gz)."`
	consent
	remote
}

// repairResult is what --json prints.
type repairResult struct {
	*repair.Plan
	Complete bool     `json:"complete"`
	Repaired []string `json:"repaired"`
	Kept     string   `json:"kept,omitempty"`
}

func (c repairCommand) Run(ctx context.Context) (err error) {
	sources := repair.Sources{Backups: c.Backup, Folders: c.Salvage}
	for _, path := range c.Rules {
		rules, err := game.LoadStored(path)
		if err != nil {
			return err
		}
		sources.Rules = append(sources.Rules, rules)
		c.remote = c.orGame(rules.ID)
	}
	if c.Data != "" {
		b, err := c.startBroker()
		switch {
		case errors.Is(err, broker.ErrInUse): // its server runs, and is reached as usual
		case err != nil:
			return err
		default:
			defer func() { err = errors.Join(err, b.Stop()) }()
			sources.Stopped = c.Data
			c.remote = remote{NATS: b.URL(), Game: c.Game, JSON: c.JSON}
		}
	}
	return c.withConn(ctx, func(ctx context.Context, js jetstream.JetStream, id string) error {
		log, err := repair.Open(ctx, js, id)
		if err != nil {
			return err
		}
		meter := progress.Start("reading", "messages")
		plan, err := repair.Prepare(ctx, liveops.Game{JS: js, Log: log}, sources, meter)
		meter.Stop()
		if err != nil {
			return err
		}
		return c.carryOut(ctx, id, plan)
	})
}

func (c repairCommand) startBroker() (*broker.Broker, error) {
	if _, err := os.Stat(filepath.Join(c.Data, "jetstream")); err != nil {
		return nil, fmt.Errorf(
			"%s is not a data folder; if all of it is lost, start `idlewell serve` and run `idlewell restore`", c.Data)
	}
	return broker.Start(broker.Options{
		Data: c.Data, Listen: "127.0.0.1:0", Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
	})
}

func (c repairCommand) carryOut(ctx context.Context, id string, plan *repair.Plan) error {
	result := &repairResult{Plan: plan, Complete: plan.IsComplete(), Repaired: []string{}}
	if c.JSON {
		plan.Print(os.Stderr)
	} else {
		plan.Print(os.Stdout)
	}
	if plan.IsEmpty() {
		return c.say(result, "Nothing of %s is lost.", id)
	}
	if c.DryRun || !c.Accept && !plan.HasCertainWork() {
		return errors.Join(c.say(result, "Nothing was changed."), c.shortfall(plan))
	}
	question := "Repair %s? Its workers stop meanwhile."
	if c.Accept && !plan.IsComplete() {
		question = "Repair %s, and let go for good of what cannot be put back? Its workers stop meanwhile."
	}
	if err := c.ask(ctx, question, id); err != nil {
		return err
	}
	keep := cmp.Or(c.Keep, fmt.Sprintf("repair-%s-%s.jsonl.gz", id, time.Now().UTC().Format("20060102T150405.000Z")))
	fmt.Fprintf(os.Stderr, "If this is cut short, run it again and add --backup %s, if that file is there.\n", keep)
	repaired, err := plan.Apply(ctx, repair.Options{Accept: c.Accept, Keep: keep})
	if err != nil {
		return err
	}
	for _, player := range repaired {
		result.Repaired = append(result.Repaired, player.ID)
	}
	result.Kept = keep
	for _, stream := range plan.Outgrown {
		fmt.Fprintf(os.Stderr, "warning: stream %s has outgrown its limit; give `serve` a higher --max-bytes\n", stream)
	}
	return errors.Join(c.say(result, "Repaired %s of %s. Their records are also in %s.",
		display.Count(len(repaired), "player"), id, keep), c.shortfall(plan))
}

// shortfall is the error for a loss that is neither put back nor accepted.
func (c repairCommand) shortfall(plan *repair.Plan) error {
	if plan.IsComplete() || c.Accept {
		return nil
	}
	return errors.New("not all can be put back, and the players who may lack anything are not served; " +
		"give a later --backup, or let the rest go with --accept")
}
