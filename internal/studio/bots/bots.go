// Package bots plays games. [Run] fills one with plausible players, through the
// real protocol, and [Simulate] shows how far one steady player gets, with no broker.
package bots

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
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
}

// Result counts what the bots did.
type Result struct {
	Players int   `json:"players"`
	Events  int64 `json:"events"`
}

// Run plays each bot from the present until it churns or the days are over.
func Run(ctx context.Context, c *client.Client, options Options) (Result, error) {
	_, file, err := c.Player("bot").Rules(ctx)
	if err != nil {
		return Result{}, err
	}
	contents, err := readContents(file)
	if err != nil {
		return Result{}, err
	}
	var events atomic.Int64
	crowd, playing := errgroup.WithContext(ctx)
	crowd.SetLimit(concurrency)
	for n := 1; n <= options.Players && playing.Err() == nil; n++ {
		crowd.Go(func() error {
			id := fmt.Sprintf("bot-%d-%d", options.Seed, n)
			b := &bot{
				player: c.Player(id), backend: c.Backend(id), contents: contents,
				random: rand.New(rand.NewPCG(options.Seed, uint64(n))),
				count:  func(n int) { events.Add(int64(n)); options.Meter.Add(n) },
			}
			return b.live(playing, options.Days)
		})
	}
	if err = crowd.Wait(); errors.Is(err, wire.ErrForbidden) {
		err = fmt.Errorf("bots need a server with --allow-skip: %w", err)
	} else if err == nil {
		err = ctx.Err()
	}
	return Result{options.Players, events.Load()}, err
}
