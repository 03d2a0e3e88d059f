package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// playerID is an argument that is checked before it can reach a subject.
type playerID string

func (p playerID) Validate() error { return ident.Check(string(p)) }

// study runs one question to the game's past, under a progress meter.
func study[T any](
	ctx context.Context, r remote, ask func(context.Context, *history.History, liveops.Game) (T, error),
) (answer T, err error) {
	err = r.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		h, err := history.Open(ctx, log)
		if err != nil {
			return err
		}
		h.Meter = progress.Start("reading", "records")
		defer h.Meter.Stop()
		answer, err = ask(ctx, h, liveops.Game{JS: js, Log: log})
		return err
	})
	return answer, err
}

type stateCommand struct {
	Player playerID `arg:"" help:"The player's id."`
	At     *string  `placeholder:"TIME" help:"A time on the player's clock: RFC 3339, a date, Unix ms, or \"2h ago\"."`
	sender
}

func (c stateCommand) Run(ctx context.Context) error {
	state, err := c.read(ctx)
	if err != nil {
		return err
	}
	return c.show(state, func() error { return display.State(os.Stdout, state) })
}

func (c stateCommand) read(ctx context.Context) (*wire.State, error) {
	if c.At == nil {
		reply, err := c.send(ctx, string(c.Player), c.Token == "", wire.Request{Action: wire.ReadState})
		if err != nil {
			return nil, err
		}
		return reply.State, nil
	}
	at, err := duration.ParseTime(*c.At, time.Now().UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	return study(ctx, c.remote, func(ctx context.Context, h *history.History, _ liveops.Game) (*wire.State, error) {
		return h.StateAt(ctx, string(c.Player), at)
	})
}

type explainCommand struct {
	Player   playerID `arg:"" help:"The player's id."`
	Instance string   `placeholder:"ID" help:"Look only at this instance."`
	Event    int64    `placeholder:"VERSION" help:"Explain the earlier absence that this event ended."`
	remote
}

func (c explainCommand) Run(ctx context.Context) error {
	absence, err := study(ctx, c.remote,
		func(ctx context.Context, h *history.History, _ liveops.Game) (*history.Absence, error) {
			return h.Explain(ctx, string(c.Player), c.Instance, c.Event, time.Now().UnixMilli())
		})
	if err != nil {
		return err
	}
	return c.show(absence, func() error { return absence.Print(os.Stdout) })
}

type whatifCommand struct {
	File   string     `arg:"" name:"game-file" help:"The other rules."`
	Sample percentage `placeholder:"N%" help:"Take only so many of the players, such as 5%. They are the same each time."`
	share
	remote
}

func (c whatifCommand) Run(ctx context.Context) error {
	other, err := game.Load(c.File)
	if err != nil {
		return err
	}
	comparison, err := study(ctx, c.orGame(other.ID),
		func(ctx context.Context, h *history.History, _ liveops.Game) (*history.Comparison, error) {
			h.Scope = byplayer.Scope{Partitions: c.Partitions.numbers, Sample: float64(c.Sample)}
			return h.WhatIf(ctx, other, time.Now().UnixMilli())
		})
	if err != nil {
		return err
	}
	return c.show(comparison, func() error { return comparison.Print(os.Stdout) })
}

type verifyCommand struct {
	share
	remote
}

func (c verifyCommand) Run(ctx context.Context) error {
	verdict, err := study(ctx, c.remote,
		func(ctx context.Context, h *history.History, g liveops.Game) (*history.Verdict, error) {
			h.Scope.Partitions = c.Partitions.numbers
			verdict, err := h.Verify(ctx)
			if err != nil || len(verdict.Losses) == 0 || c.Analytics {
				return verdict, err
			}
			if err := damage.Note(ctx, g.Log, verdict.Losses); err != nil {
				fmt.Fprintln(os.Stderr, "warning: the workers cannot be told of the loss:", err)
			}
			return verdict, nil
		})
	if err != nil {
		return err
	}
	if len(verdict.Differences) > 0 {
		err = errors.New(strings.Join(verdict.Differences, "\n"))
	}
	return errors.Join(err, c.show(verdict, func() error {
		if err == nil {
			fmt.Printf("ok: %s of %s, and %s, agree with the rules\n",
				display.Count(verdict.Events, "event"), c.players(verdict.Players),
				display.Count(verdict.Snapshots, "snapshot"))
		}
		return nil
	}))
}

type rebuildCommand struct {
	share
	remote
}

func (c rebuildCommand) Run(ctx context.Context) error {
	totals, err := study(ctx, c.remote,
		func(ctx context.Context, h *history.History, g liveops.Game) (history.Totals, error) {
			snapshots, err := g.Snapshots(ctx)
			if err != nil {
				return history.Totals{}, err
			}
			h.Scope.Partitions = c.Partitions.numbers
			return h.Rebuild(ctx, snapshots)
		})
	if err != nil {
		return err
	}
	return c.say(totals, "Rebuilt the snapshots of %s from %s.",
		c.players(totals.Players), display.Count(totals.Events, "event"))
}
