package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/bench"
)

type benchCommand struct {
	File    string        `arg:"" name:"game" default:"examples/lemonade.yaml" help:"The game file, which must have the ids of lemonade.yaml (default: examples/lemonade.yaml)."`
	Players []int         `default:"10000,100000" help:"The numbers of players."`
	Crowd   int           `default:"18000" help:"How many clients reconnect at once, in the group signin."`
	Rounds  int           `default:"5" help:"How often each side of a line is measured."`
	Round   time.Duration `default:"3s" help:"The least time that each side of a line of actions runs. It also goes through all players."`
	Only    []string      `help:"Run only these groups of lines: always (actions, latency), batches, http, lazy (actions, replay, memory, returns), cluster (three nodes), workers (CPU, bytes stored), catchup, examples (decisions in the games beside that file), history (a long past), greed (costly requests), signin (a crowd reconnects), import, boards (a rank among 100 times as many)."`
}

func (c benchCommand) Run(ctx context.Context) error {
	if c.Rounds < 1 || c.Crowd < 1 || c.Round <= 0 || len(c.Players) == 0 || slices.Min(c.Players) < 10 {
		return errors.New("--rounds, --round and --crowd must be above 0, and --players at least 10")
	}
	for _, name := range c.Only {
		if !slices.Contains(bench.Groups, name) {
			return fmt.Errorf("--only takes some of %v, not %q", bench.Groups, name)
		}
	}
	g, err := game.Load(c.File)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%w; give the path of the repository's examples/lemonade.yaml", err)
	} else if err != nil {
		return err
	}
	if g.ID != "lemonade" || len(g.Contents[0].Generators) == 0 {
		return fmt.Errorf("the benchmark plays examples/lemonade.yaml, and %s is another game", c.File)
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	options := bench.Options{
		Game: g, File: c.File, Program: program,
		Players: c.Players, Crowd: c.Crowd, Rounds: c.Rounds, Round: c.Round, Only: c.Only,
	}
	return bench.Run(ctx, options, os.Stdout)
}
