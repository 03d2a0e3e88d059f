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
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// simulated has the flags of a command that plays with no broker.
type simulated struct {
	Seed    uint64 `default:"1" help:"Decides the draws and drops. The same seed gives the same ones."`
	Variant string `placeholder:"ID" help:"Play this variant of the experiment (default: control)."`
}

func (c simulated) simulation(g *game.Game) *script.Simulation {
	simulation := script.NewSimulation(g)
	simulation.Rules.Seed = strconv.FormatUint(c.Seed, 10)
	return simulation
}

type simulateCommand struct {
	Game   string `arg:"" help:"The game file."`
	Script string `arg:"" optional:"" help:"JSON Lines of requests that each have an \"at\", or - for standard input."`
	JSON   bool   `help:"Print JSON with every digit: for a script, one reply a line."`
	simulated

	Bot     bool   `group:"With no script" help:"Let a bot play, and show when it first reaches each item, goal and prestige."`
	Routine string `group:"With no script" placeholder:"NAME" help:"Who it plays as: casual (default), keen or payer."`
	Days    *int64 `group:"With no script" placeholder:"30" help:"For how many days it plays."`
	Visits  *int64 `group:"With no script" placeholder:"3" help:"Its visits a day, evenly spaced."`
	Length  string `group:"With no script" placeholder:"5m" help:"How long a visit lasts."`
	Start   string `group:"With no script" placeholder:"TIME" help:"When it begins (default: when the game's first scheduled event does)."`
}

// Validate is called by the parser of the command line.
func (c simulateCommand) Validate() error {
	switch {
	case c.Bot == (c.Script != ""):
		return errors.New("give either a script or --bot")
	case !c.Bot && c.Routine != "":
		return errors.New("--routine needs --bot")
	case !c.Bot && (c.Days != nil || c.Visits != nil || c.Length != "" || c.Start != ""):
		return errors.New("--days, --visits, --length and --start need --bot")
	}
	_, err := c.routine()
	return err
}

func (c simulateCommand) routine() (r bots.Routine, err error) {
	if r, err = bots.NewRoutine(cmp.Or(c.Routine, "casual")); err != nil {
		return r, fmt.Errorf("--routine: %w", err)
	}
	r.Days, r.Visits = *cmp.Or(c.Days, &r.Days), *cmp.Or(c.Visits, &r.Visits)
	if r.Length, err = duration.Parse(cmp.Or(c.Length, duration.Format(r.Length))); err != nil {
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
	collectRarely()
	if c.Bot {
		return c.playBot(ctx)
	}
	return c.playScript(ctx)
}

func (c simulated) load(path string) (*game.Game, error) {
	g, err := game.Load(path)
	if err != nil {
		return nil, err
	}
	if c.Variant != "" && g.Variant(c.Variant) == nil {
		return nil, fmt.Errorf("--variant: %s has no variant %q", path, c.Variant)
	}
	return bots.InVariant(g, cmp.Or(c.Variant, game.Control)), nil
}

func (c simulateCommand) playBot(ctx context.Context) error {
	g, gameErr := c.load(c.Game)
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

// readScript returns what script.Parse does.
func readScript(path string) (steps []script.Step, misspelt, err error) {
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return nil, nil, err
		}
		defer source.Close()
	}
	return script.Parse(path, source)
}

func (c simulateCommand) playScript(ctx context.Context) error {
	g, gameErr := c.load(c.Game)
	steps, misspelt, scriptErr := readScript(c.Script)
	// With --json, a request that a worker would refuse is a reply and not a failure.
	if gameErr != nil || scriptErr != nil || misspelt != nil && !c.JSON {
		return errors.Join(gameErr, scriptErr, misspelt)
	}
	if misspelt != nil {
		fmt.Fprintln(os.Stderr, misspelt)
	}
	out, simulation := bufio.NewWriter(os.Stdout), c.simulation(g)
	if c.JSON {
		return errors.Join(simulation.PrintJSON(ctx, out, steps), out.Flush())
	}
	return errors.Join(simulation.PrintTable(ctx, out, steps), out.Flush())
}
