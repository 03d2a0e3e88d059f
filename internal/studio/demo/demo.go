// Package demo plays an absence on a throwaway server, and tells what happens.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/studio/starter"
	"github.com/idlewell/idlewell/internal/text/display"
)

const absence = 10 * time.Hour

// Run plays the demo, and leaves nothing behind.
func Run(ctx context.Context, out io.Writer) (err error) {
	g, err := game.Parse("the starter game", starter.File)
	if err != nil {
		return err
	}
	data, err := os.MkdirTemp("", "idlewell-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()
	s, err := server.Start(ctx, server.Options{
		Worker: worker.Config{Game: g, AllowSkip: true, Logger: slog.New(slog.DiscardHandler)},
		Broker: broker.Options{Data: data, Listen: "127.0.0.1:0"},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	nc, err := nats.Connect(s.NATS)
	if err != nil {
		return err
	}
	defer nc.Close()
	fmt.Fprintf(out, "A throwaway server runs the starter game at %s.\n\n", s.NATS)
	return play(ctx, out, client.New(nc, g.ID))
}

func play(ctx context.Context, out io.Writer, c *client.Client) error {
	player := c.Player("ada")
	fmt.Fprintln(out, "Ada plays. Rain doubles payouts for 4h and wind triples speed for 1h; away, she earns half.")
	var left int64
	for _, request := range []wire.Request{
		{Action: wire.Buy, Item: "well", Count: "2"},
		{Action: wire.Buy, Item: "rain"},
		{Action: wire.Buy, Item: "wind"},
		{Action: wire.Start, Item: "dig"},
		{Action: wire.Pause},
	} {
		reply, err := player.Do(ctx, request)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "  "+display.Event(&reply.Events[len(reply.Events)-1]))
		left = reply.State.At
	}
	skipped, err := c.Backend("ada").Skip(ctx, absence)
	if err != nil {
		return err
	}
	resumed, err := player.Resume(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%s pass. The catch-up takes one step for each thing that ended:\n",
		display.Span(absence.Milliseconds()))
	if err := printSteps(out, left, append(skipped.Events, resumed.Events...)); err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%s\nShe now has %s.\n\nMake a game of your own: idlewell init && idlewell serve\n",
		display.Welcome(client.Report(resumed)), display.Balances(resumed.State))
	return nil
}

func printSteps(out io.Writer, left int64, events []event.Event) error {
	table := display.Table(out)
	fmt.Fprintln(table, "  AFTER\tTHE STEP PAID\tAND THEN")
	for i := range events {
		e := &events[i]
		minutes := time.Duration(e.At-left) * time.Millisecond
		fmt.Fprintf(table, "  %s\t%s\t%s\n", display.Span(minutes.Round(time.Minute).Milliseconds()),
			display.Amounts(display.Produced(e)), display.Event(e))
	}
	return table.Flush()
}
