package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

type simulateCommand struct {
	Game    string `arg:"" help:"The game file."`
	Script  string `arg:"" optional:"" help:"JSON Lines of requests that each have an \"at\", or - for standard input."`
	JSON    bool   `help:"Print JSON with every digit: for a script, one reply a line."`
	Seed    uint64 `default:"1" help:"Decides the draws and drops. The same seed gives the same ones."`
	Variant string `placeholder:"ID" help:"Play this variant of the experiment (default: control)."`

	Bot    bool   `group:"With no script" help:"Let a bot play, and show when it first reaches each item, goal and prestige."`
	Days   *int64 `group:"With no script" placeholder:"30" help:"For how many days it plays."`
	Visits *int64 `group:"With no script" placeholder:"3" help:"Its visits a day, evenly spaced."`
	Length string `group:"With no script" placeholder:"5m" help:"How long a visit lasts."`
	Start  string `group:"With no script" placeholder:"TIME" help:"When it begins (default: when the game's first scheduled event does)."`
}

// Validate is called by the parser of the command line.
func (c simulateCommand) Validate() error {
	switch {
	case c.Bot == (c.Script != ""):
		return errors.New("give either a script or --bot")
	case !c.Bot && (c.Days != nil || c.Visits != nil || c.Length != "" || c.Start != ""):
		return errors.New("--days, --visits, --length and --start need --bot")
	}
	_, err := c.routine()
	return err
}

func (c simulateCommand) routine() (r bots.Routine, err error) {
	r.Days, r.Visits = *cmp.Or(c.Days, new(int64(30))), *cmp.Or(c.Visits, new(int64(3)))
	if r.Length, err = duration.Parse(cmp.Or(c.Length, "5m")); err != nil {
		return r, fmt.Errorf("--length: %w", err)
	}
	if c.Start != "" {
		if r.Start, err = duration.ParseTime(c.Start, time.Now().UnixMilli()); err != nil {
			return r, fmt.Errorf("--start: %w", err)
		}
	}
	return r, r.Check()
}

func (c simulateCommand) Run(ctx context.Context) error {
	if c.Bot {
		return c.playBot(ctx)
	}
	return c.playScript()
}

// load returns the game with every player in one variant, so that no id decides which is played.
func (c simulateCommand) load() (*game.Game, error) {
	g, err := game.Load(c.Game)
	switch {
	case err != nil || c.Variant == "" && g.Experiment == nil:
		return g, err
	case g.Variant(cmp.Or(c.Variant, game.Control)) == nil:
		return nil, fmt.Errorf("--variant: %s has no variant %q", c.Game, c.Variant)
	}
	for _, v := range g.Experiment.Variants {
		if v.Share = (amount.Amount{}); v.ID == c.Variant {
			v.Share = amount.New(1)
		}
	}
	return g.Variant(cmp.Or(c.Variant, game.Control)), nil
}

func (c simulateCommand) playBot(ctx context.Context) error {
	g, gameErr := c.load()
	routine, err := c.routine()
	if err := errors.Join(gameErr, err); err != nil {
		return err
	}
	if c.Start == "" {
		routine.Start = bots.DefaultStart(g)
	}
	routine.Seed = c.Seed
	progress, err := bots.Simulate(ctx, g, routine)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(progress)
	}
	return progress.Print(os.Stdout)
}

func (c simulateCommand) playScript() error {
	source := os.Stdin
	if c.Script != "-" {
		var err error
		if source, err = os.Open(c.Script); err != nil {
			return err
		}
		defer source.Close()
	}
	g, gameErr := c.load()
	steps, misspelt, scriptErr := script.Parse(c.Script, source)
	// With --json, a request that a worker would refuse is a reply and not a failure.
	if gameErr != nil || scriptErr != nil || misspelt != nil && !c.JSON {
		return errors.Join(gameErr, scriptErr, misspelt)
	}
	if misspelt != nil {
		fmt.Fprintln(os.Stderr, misspelt)
	}
	out, simulation := bufio.NewWriter(os.Stdout), script.NewSimulation(g)
	simulation.Rules.Seed = strconv.FormatUint(c.Seed, 10)
	if c.JSON {
		return errors.Join(simulation.PrintJSON(out, steps), out.Flush())
	}
	return errors.Join(simulation.PrintTable(out, steps), out.Flush())
}
