// Package bots plays games. [Run] fills one with plausible players, through the
// real protocol, and [Simulate] shows how far one steady player gets, with no broker.
package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// concurrency is how many bots play at once.
const concurrency = 128

// Options describes a crowd.
type Options struct {
	Players, Days int
	// Seed picks the bots' ids, bot-SEED-N, and their habits.
	Seed  uint64
	Meter *progress.Meter
	// AfterPeriod, if set, is called once all bots have played each of so many equal Periods.
	Periods     int
	AfterPeriod func() error
	// AsPlayer, if set, runs play on a connection of that player's own, which a server with sign-in demands.
	AsPlayer asPlayer
}

type (
	playFunc = func(context.Context, *client.Player) error
	asPlayer = func(ctx context.Context, id string, play playFunc) error
)

// Result counts what the bots did.
type Result struct {
	Players int   `json:"players"`
	Events  int64 `json:"events"`
}

// Run plays each bot from the present until it churns or the days are over.
func Run(ctx context.Context, c *client.Client, options Options) (Result, error) {
	if options.AsPlayer == nil {
		options.AsPlayer = func(ctx context.Context, id string, play playFunc) error {
			return play(ctx, c.Player(id))
		}
	}
	_, file, err := c.Backend("bot").Rules(ctx)
	if err != nil {
		return Result{}, err
	}
	contents, err := readContents(file)
	if err != nil {
		return Result{}, err
	}
	var events atomic.Int64
	span, periods := int64(options.Days)*duration.Day, int64(max(options.Periods, 1))
	crowd := make([]*bot, options.Players)
	for i := range crowd {
		id := fmt.Sprintf("bot-%d-%d", options.Seed, i+1)
		crowd[i] = &bot{
			id: id, backend: c.Backend(id), contents: contents,
			random: rand.New(rand.NewPCG(options.Seed, uint64(i+1))),
			count:  func(n int) { events.Add(int64(n)); options.Meter.Add(n) },
		}
		crowd[i].arrive(span)
	}
	for period := int64(1); period <= periods && err == nil; period++ {
		err = playUntil(ctx, options.AsPlayer, crowd, span*period/periods)
		if err == nil && options.AfterPeriod != nil {
			err = options.AfterPeriod()
		}
	}
	if errors.Is(err, wire.ErrForbidden) {
		err = fmt.Errorf("bots need a server with --allow-skip: %w", err)
	}
	return Result{options.Players, events.Load()}, err
}

func playUntil(ctx context.Context, connect asPlayer, crowd []*bot, until int64) error {
	group, playing := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i := 0; i < len(crowd) && playing.Err() == nil; i++ {
		group.Go(func() error {
			return connect(playing, crowd[i].id, func(ctx context.Context, player *client.Player) error {
				return crowd[i].live(ctx, player, until)
			})
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
