package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// consent is the flag of a command that asks before it acts.
type consent struct {
	Yes bool `short:"y" help:"Do not ask."`
}

func (c consent) ask(ctx context.Context, format string, args ...any) error {
	if c.Yes {
		return nil
	}
	fmt.Fprintf(os.Stderr, format+" [y/N] ", args...)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed; --yes acts without asking")
}

type statusCommand struct {
	Check bool `help:"Exit with 1 if there is any problem."`
	remote
}

func (c statusCommand) Run(ctx context.Context) error {
	return c.withAnyLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		s := status.OfLog(ctx, log)
		err := untilRefused(ctx, js.Conn(), func(ctx context.Context) error { return s.AddProcesses(ctx, js.Conn()) })
		if errors.Is(err, nats.ErrPermissionViolation) {
			s.Problems = append(s.Problems, "these credentials may not see the processes; use operator.nk")
		} else if err != nil {
			return err
		}
		err = c.show(s, func() error { return s.Print(os.Stdout) })
		if err == nil && c.Check && len(s.Problems) > 0 {
			return fmt.Errorf("%s has %s", s.Game, display.Count(len(s.Problems), "problem"))
		}
		return err
	})
}

type publishCommand struct {
	File string  `arg:"" name:"game-file" help:"The new rules. An older file rolls back."`
	At   *string `placeholder:"TIME" help:"When they take effect: RFC 3339, Unix ms, or +2h (default: now)."`
	consent
	remote
}

func (c publishCommand) Run(ctx context.Context) error {
	rules, err := game.Load(c.File)
	if err != nil {
		return err
	}
	return c.orGame(rules.ID).withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		g := liveops.Game{JS: js, Log: log}
		at, err := c.time(ctx, log)
		if err != nil {
			return err
		}
		plan, err := g.PlanPublish(ctx, rules, at)
		if err != nil {
			return err
		}
		if plan.Empty() {
			plan.Revision = 0
			return c.say(plan, "These are the rules already; nothing was published.")
		}
		out := os.Stdout
		if c.JSON {
			out = os.Stderr
		}
		describePlan(out, plan)
		if err := c.ask(ctx, "Publish this to %s?", log.Game()); err != nil {
			return err
		}
		processes, err := g.Publish(ctx, plan)
		if err != nil {
			return err
		}
		return c.say(plan, "Revision %d (rules %s) applies from %s. Running processes that have it: all %d.",
			plan.Revision, plan.To, display.Time(plan.At), processes)
	})
}

func (c publishCommand) time(ctx context.Context, log *eventlog.Log) (int64, error) {
	if c.At == nil || *c.At == "now" {
		return 0, nil
	}
	now, err := log.Now(ctx)
	if err != nil {
		return 0, err
	}
	at, err := duration.ParseTime(*c.At, now.UnixMilli())
	if err != nil {
		return 0, fmt.Errorf("--at: %w", err)
	}
	return max(at, 1), nil
}

func describePlan(out io.Writer, plan *liveops.Plan) {
	for _, difference := range plan.Differences {
		fmt.Fprintln(out, difference)
	}
	for _, removal := range plan.Removals {
		fmt.Fprintln(out, removal)
	}
	for _, board := range plan.RemovedBoards {
		fmt.Fprintf(out, "This removes the board %s. A round that is open loses its scores and pays no prize.\n", board)
	}
	if plan.RollsBackTo != 0 {
		fmt.Fprintf(out, "This rolls back to the rules of revision %d. What was earned meanwhile stays.\n",
			plan.RollsBackTo)
	}
	for _, revision := range plan.Withdraws {
		fmt.Fprintf(out, "This withdraws revision %d, which was scheduled for later.\n", revision)
	}
}

type exportCommand struct {
	Player playerID `arg:"" help:"The player's id."`
	remote
}

func (c exportCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		export, err := liveops.Game{JS: js, Log: log}.Export(ctx, string(c.Player))
		if err != nil {
			return err
		}
		return printJSON(export)
	})
}

type eraseCommand struct {
	Player playerID `arg:"" help:"The player's id."`
	consent
	remote
}

func (c eraseCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		err := c.ask(ctx, "Erase player %s from %s for good? The id cannot be used again.", c.Player, log.Game())
		if err != nil {
			return err
		}
		if err := (liveops.Game{JS: js, Log: log}).Erase(ctx, string(c.Player)); err != nil {
			return err
		}
		return c.say(map[string]playerID{"erased": c.Player}, "Erased %s. Backups taken before now still hold them.",
			c.Player)
	})
}
