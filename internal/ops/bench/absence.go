package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// meanMicroseconds times so many calls.
func meanMicroseconds(calls int, call func() error) sample {
	return func() (float64, error) {
		began := time.Now()
		for range calls {
			if err := call(); err != nil {
				return 0, err
			}
		}
		return float64(time.Since(began)) / float64(time.Microsecond) / float64(calls), nil
	}
}

// catchUp uses a mid-game player who leaves with three boosts, all of which end within the hour.
// In a studio's game it uses the bot's.
func (r run) catchUp(ctx context.Context, _ int) error {
	if !r.isLemonade {
		v, err := newVeteran(ctx, r.Game)
		if err != nil {
			return err
		}
		return r.absences(ctx, v, r.Game.ID)
	}
	rules, p := catchup.Rules{Timeline: game.Timeline{{Game: r.Game}}}, &projector.Player{ID: "player"}
	for i, request := range []wire.Request{
		r.grants[0], {Action: wire.Buy, Item: "rush"},
		{Action: wire.Grant, Items: amount.Map{"rush": amount.New(1), "crowd": amount.New(1)}}, {Action: wire.Pause},
	} {
		outcome := catchup.Decide(rules, p, request, int64(i)*duration.Second)
		if outcome.Refusal != nil {
			return outcome.Refusal
		}
		p = outcome.Next
	}
	move := func(p *projector.Player, by int64) *projector.Player {
		return catchup.Decide(rules, p, wire.Request{Action: wire.ReadState}, p.At+by).Present
	}
	away := func(length int64) sample {
		return meanMicroseconds(2000, func() error { move(p, length); return ctx.Err() })
	}
	// Each round steps through its share of the day, and counts as a whole day at that pace.
	stepped, steps := p, int(duration.Day/100)/r.Rounds
	if _, err := r.compare(line{
		name: "catch-up of 24 hours with three boosts, times faster than steps of 100 ms", unit: " µs", atLeast: 10_000,
		speedup: true,
	},
		away(duration.Day), func() (float64, error) {
			each, err := meanMicroseconds(steps, func() error { stepped = move(stepped, 100); return ctx.Err() })()
			return each * float64(duration.Day/100), err
		}); err != nil {
		return err
	}
	caughtUp := move(p, stepped.At-p.At)
	if caughtUp.Instances[0].Balances["cash"].Cmp(stepped.Instances[0].Balances["cash"]) != 0 {
		return errors.New("stepping and catch-up disagree")
	}
	_, err := r.compare(line{name: "catch-up of ten years, against one hour", unit: " µs", atMost: 1.2},
		away(3650*duration.Day), away(duration.Hour))
	return err
}

// longHistory has each player return to a worker that caches only one other.
func (r run) longHistory(ctx context.Context, players int) error {
	return r.withRig(ctx, r.Game, 1, false, func(rig *rig) error {
		c := client.New(rig.js.Conn(), r.Game.ID)
		for player, events := range map[string]int{"old": 10 * players, "young": 100} {
			for _, grant := range r.grants {
				if _, err := c.Backend(player).Do(ctx, grant); err != nil {
					return err
				}
			}
			for range events - 2 {
				if _, err := c.Player(player).Resume(ctx, client.Quiet()); err != nil {
					return err
				}
			}
		}
		if err := errors.Join(rig.stopWorkers(ctx), rig.startWorker(ctx, worker.Config{CacheSize: 1})); err != nil {
			return err
		}
		returns := func(player string) sample {
			return func() (total float64, err error) {
				const times = 30
				for n := 0; n < times && err == nil; n++ {
					var took float64
					if _, err = c.Player("other").Resume(ctx, client.Quiet()); err == nil {
						took, err = meanMicroseconds(1, func() error {
							_, err := c.Player(player).Resume(ctx)
							return err
						})()
					}
					total += took / times
				}
				return total, err
			}
		}
		name := fmt.Sprintf("return of a player with %d events, against one with 100 to 200", 10*players)
		_, err := r.compare(line{name: name, unit: " µs", atMost: 1.5}, returns("old"), returns("young"))
		return err
	})
}
