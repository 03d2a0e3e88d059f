package main

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/examples"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/bench"
)

// usualBenchGame is built in, for a run outside the repository.
const usualBenchGame = "examples/lemonade.yaml"

type benchCommand struct {
	File    string        `arg:"" name:"game" default:"examples/lemonade.yaml" help:"The game file to play (default: the example lemonade.yaml, which is built in)."`
	Players []int         `default:"10000,100000" help:"The numbers of players."`
	Crowd   int           `default:"18000" help:"How many clients reconnect at once, in the group signin."`
	Rounds  int           `default:"5" help:"How often each side of a line is measured."`
	Round   time.Duration `default:"3s" help:"The least time that each side of a line of actions runs. It also goes through all players."`
	Only    []string      `help:"Run only these groups of lines: always (actions, latency), batches, http, lazy (actions, replay, memory, returns), expirations, cluster (three nodes), workers (CPU, bytes stored), catchup, examples (decisions in the example games), history (a long past), greed (costly requests), signin (a crowd reconnects), import, boards (a rank among 100 times as many)."`

	// NATS_URL is not read, as it may well name a live game's servers.
	NATS     string `name:"nats" placeholder:"URL" group:"Connection" help:"Put the load on these servers, under a throwaway game id (default: throwaway servers)."`
	Replicas int    `placeholder:"N" group:"Connection" help:"Keep N copies on those servers (default: 1)."`
	limitFlag
	credentials
}

func (c benchCommand) Validate() error {
	if c.NATS == "" && (c.Replicas != 0 || c.MaxBytes != 0) {
		return errors.New("--replicas and --max-bytes need --nats")
	}
	return nil
}

func (c benchCommand) Run(ctx context.Context) (err error) {
	if c.Rounds < 1 || c.Crowd < 1 || c.Round <= 0 || len(c.Players) == 0 || slices.Min(c.Players) < 10 {
		return errors.New("--rounds, --round and --crowd must be above 0, and --players at least 10")
	}
	options := bench.Options{
		Examples: examples.Games, Players: c.Players, Crowd: c.Crowd, Rounds: c.Rounds, Round: c.Round, Only: c.Only,
	}
	if options.Game, err = c.load(); err != nil {
		return err
	}
	if options.Program, err = os.Executable(); err != nil {
		return err
	}
	if c.NATS != "" {
		options.Cluster = &bench.Cluster{
			Dial: func() (*nats.Conn, error) { return c.dial(c.NATS) }, Domain: c.Domain,
			Layout: eventlog.Layout{Replicas: c.Replicas, MaxBytes: int64(c.MaxBytes)},
		}
	}
	collectWithHeadroom(ctx)
	return bench.Run(ctx, options, os.Stdout)
}

func (c benchCommand) load() (*game.Game, error) {
	g, err := game.Load(c.File)
	if c.File != usualBenchGame || !errors.Is(err, os.ErrNotExist) {
		return g, err
	}
	source, err := examples.Games.ReadFile(path.Base(usualBenchGame))
	if err != nil {
		return nil, err
	}
	return game.Parse(usualBenchGame, source)
}
