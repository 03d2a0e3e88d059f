package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/term"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/analytics/export"
	"github.com/idlewell/idlewell/internal/analytics/report"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

type analyticsCommands struct {
	Replay      replayCommand      `cmd:"" group:"Ask the log" help:"Write events as JSON lines, CSV or Parquet."`
	Report      reportCommand      `cmd:"" group:"Ask the log" help:"Show players, retention, sessions and the economy."`
	Leaderboard leaderboardCommand `cmd:"" group:"Ask the log" help:"Rank players by lifetime earnings."`
	Bots        botsCommand        `cmd:"" group:"Ask the log" help:"Fill a test game with plausible players."`
}

// windowBound is a flag's time in Unix milliseconds, or 0.
type windowBound int64

func (b *windowBound) UnmarshalText(text []byte) error {
	ms, err := duration.ParseTime(string(text), time.Now().UnixMilli())
	*b = windowBound(max(ms, 1))
	return err
}

type timeWindow struct {
	Since windowBound `placeholder:"TIME" help:"Only events from this time on: 2026-12-25, RFC 3339, Unix ms or \"2h ago\"."`
	Until windowBound `placeholder:"TIME" help:"Only events before this time."`
}

func (w timeWindow) Validate() error {
	if w.Until != 0 && w.Since >= w.Until {
		return errors.New("--since must be before --until")
	}
	return nil
}

// passedOver counts the records that a command could not read.
type passedOver int

func (n *passedOver) report(err error) {
	*n++
	fmt.Fprintln(os.Stderr, err)
}

func (n *passedOver) err() error {
	if *n == 0 {
		return nil
	}
	return fmt.Errorf("the output is incomplete; unreadable records: %d", *n)
}

type replayCommand struct {
	remote
	timeWindow
	Player  string       `placeholder:"ID" help:"Only this player."`
	Type    []event.Type `placeholder:"TYPE" help:"Only events of these types."`
	After   string       `placeholder:"CURSOR" xor:"start" help:"Start after the event with this cursor."`
	Durable string       `placeholder:"NAME" xor:"start" help:"Go on from where the last replay of this name stopped."`
	Follow  bool         `short:"f" help:"Stay, and write new events as they are stored."`
	Format  *string      `enum:"json,csv,parquet" placeholder:"json|csv|parquet" help:"The default is by the ending of --output, or else json."`
	Output  string       `short:"o" placeholder:"FILE" help:"Write here, not to standard output."`
}

func (c replayCommand) Validate() error {
	switch {
	case c.Durable != "" && c.Until != 0:
		return errors.New("--durable would pass the events after --until for good; use one of them")
	case c.JSON && c.format() != export.JSON:
		return fmt.Errorf("--json does not go with the format %s", c.format())
	case c.format() == export.Parquet && c.Output == "" && term.IsTerminal(int(os.Stdout.Fd())):
		return errors.New("a Parquet file is not for a terminal; name one with --output")
	}
	return cmp.Or(export.CheckTypes(c.Type), c.timeWindow.Validate())
}

func (c replayCommand) format() export.Format {
	if c.Format != nil {
		return export.Format(*c.Format)
	}
	byEnding := map[string]export.Format{".csv": export.CSV, ".parquet": export.Parquet}
	return cmp.Or(byEnding[filepath.Ext(c.Output)], export.JSON)
}

func (c replayCommand) create() (*os.File, error) {
	file, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%s exists, and is left as it is; name another file", c.Output)
	}
	return file, err
}

func (c replayCommand) Run(ctx context.Context) error {
	if c.Follow {
		c.remote = c.following()
	}
	return c.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) (err error) {
		var unreadable passedOver
		options := export.Options{
			Format: c.format(), Player: c.Player, Types: c.Type, Since: int64(c.Since), Until: int64(c.Until),
			After: c.After, Durable: c.Durable, Follow: c.Follow, Unreadable: unreadable.report,
		}
		if c.Output != "" {
			options.Meter = progress.Start("replaying", "events")
			defer options.Meter.Stop()
		}
		x, err := export.Prepare(ctx, js, log, options)
		if err != nil {
			return err
		}
		out := os.Stdout
		if c.Output != "" {
			if out, err = c.create(); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, out.Close()) }()
		}
		if err = x.Run(ctx, out); c.Follow && errors.Is(err, context.Canceled) {
			err = nil // it is the only way to end
		}
		return errors.Join(err, unreadable.err())
	})
}

type reportCommand struct {
	remote
	timeWindow
}

func (c reportCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(ctx context.Context, _ jetstream.JetStream, log *eventlog.Log) error {
		var unreadable passedOver
		figures, meter := report.New(int64(c.Since), int64(c.Until)), progress.Start("reading", "events")
		for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{}) {
			switch {
			case errors.Is(err, eventlog.ErrUnreadable):
				unreadable.report(err)
			case err != nil:
				meter.Stop()
				return err
			default:
				figures.Add(entry)
				meter.Add(len(entry.Events))
			}
		}
		meter.Stop()
		timeline, err := catchup.OpenTimeline(ctx, log, nil)
		if err != nil {
			return err
		}
		result, err := figures.Result(timeline)
		if err != nil {
			return err
		}
		return errors.Join(c.show(result, func() error { return result.Print(os.Stdout) }), unreadable.err())
	})
}

type leaderboardCommand struct {
	remote
	Instance string `placeholder:"ID" help:"Only this instance."`
	Currency string `placeholder:"ID" help:"Only this currency."`
	Top      int    `default:"10" placeholder:"N" help:"The places on each board (default: 10)."`
	Rebuild  bool   `help:"Fold the whole log again, not only what is new."`
}

func (c leaderboardCommand) Validate() error {
	if c.Top < 1 {
		return errors.New("--top must be at least 1")
	}
	return nil
}

func (c leaderboardCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		projection, meter := projector.Leaderboard(), progress.Start("folding", "events")
		projection.Progress = meter.Add
		fold := projection.Update
		if c.Rebuild {
			fold = projection.Rebuild
		}
		err := fold(ctx, js, log)
		meter.Stop()
		if err != nil {
			return err
		}
		boards, err := projector.Boards(ctx, js, log, c.Top)
		if err != nil {
			return err
		}
		boards = slices.DeleteFunc(boards, func(b projector.Board) bool {
			return cmp.Or(c.Instance, b.Instance) != b.Instance || cmp.Or(c.Currency, b.Currency) != b.Currency
		})
		return c.show(boards, func() error { return printBoards(boards) })
	})
}

func printBoards(boards []projector.Board) error {
	t := display.Table(os.Stdout)
	if len(boards) == 0 {
		fmt.Fprintln(t, "No earnings are logged for that yet.")
	}
	for _, board := range boards {
		fmt.Fprintf(t, "%s in %s\n", board.Currency, board.Instance)
		for i, leader := range board.Leaders {
			fmt.Fprintf(t, "  %d\t%s\t%s\n", i+1, leader.Player, leader.Earned.Short())
		}
	}
	return t.Flush()
}

type botsCommand struct {
	remote
	Players int    `default:"100" placeholder:"N" help:"How many bots (default: 100)."`
	Days    int    `default:"14" placeholder:"D" help:"How many days they play, from now on (default: 14). The server needs --allow-skip."`
	Seed    uint64 `default:"1" placeholder:"N" help:"Picks their ids and habits (default: 1)."`
}

func (c botsCommand) Validate() error {
	if c.Players < 1 || c.Days < 1 || c.Days > 3650 {
		return errors.New("--players must be at least 1, and --days from 1 to 3650")
	}
	return nil
}

func (c botsCommand) Run(ctx context.Context) error {
	return c.withConn(ctx, func(ctx context.Context, js jetstream.JetStream, game string) error {
		meter := progress.Start("playing", "events")
		result, err := bots.Run(ctx, client.New(js.Conn(), game), bots.Options{
			Players: c.Players, Days: c.Days, Seed: c.Seed, Meter: meter, AsPlayer: c.orGame(game).asPlayer,
		})
		meter.Stop()
		if err != nil {
			return err
		}
		return c.show(result, func() error {
			_, err := fmt.Printf("%s made %s.\n",
				display.Count(result.Players, "bot"), display.Count(result.Events, "event"))
			return err
		})
	})
}
