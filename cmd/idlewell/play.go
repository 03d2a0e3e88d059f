package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/display"
)

// sender holds the flags of a command that sends one request.
type sender struct {
	Timeout time.Duration `default:"10s" help:"How long to retry."`
	remote
}

func (s sender) send(
	ctx context.Context, player string, backend bool, request wire.Request,
) (reply *wire.Reply, err error) {
	err = s.withConn(ctx, func(ctx context.Context, js jetstream.JetStream, game string) error {
		ctx, cancel := context.WithTimeout(ctx, s.Timeout)
		defer cancel()
		if backend {
			reply, err = client.New(js.Conn(), game).Backend(player).Do(ctx, request)
			return err
		}
		return s.orGame(game).asPlayer(ctx, player, func(ctx context.Context, p *client.Player) error {
			reply, err = p.Do(ctx, request)
			return err
		})
	})
	return reply, err
}

// action holds what act and admin share.
type action struct {
	Instance *string `placeholder:"ID" help:"The instance (default: the first content's)."`
	ID       *string `name:"id" help:"The request's id. Sending it again changes nothing."`
	Rules    *string `placeholder:"HASH" help:"Refuse if the player's rules are others."`
	When     *string `placeholder:"affordable|full|reached" help:"What a forecast waits for (default: by the kind of item)."`
	Present  bool    `help:"Forecast for a player who never goes away."`
	sender
}

func (a action) run(ctx context.Context, player string, backend bool, words []string, fields map[string]*string) error {
	fields["instance"], fields["id"], fields["rules"], fields["when"] = a.Instance, a.ID, a.Rules, a.When
	request, err := protocol.ParseWords(words, fields)
	if err != nil {
		return err
	}
	if a.Present && request.Action != wire.ReadForecast {
		return errors.New("--present is only for forecast")
	}
	request.Present = request.Present || a.Present
	reply, err := a.send(ctx, player, backend, request)
	isFirst := func(e event.Event) bool { return e.Version == 1 }
	if backend && err == nil && !reply.Duplicate && slices.ContainsFunc(protocol.EventsOf(reply), isFirst) {
		fmt.Fprintf(os.Stderr, "There was no player %q, so this has created one.\n", player)
	}
	switch {
	case reply != nil && a.JSON:
		return errors.Join(err, printJSON(reply))
	case err != nil:
		return err
	case reply.Game != nil:
		return printJSON(reply.Game)
	case reply.Board != nil:
		return display.Board(os.Stdout, reply.Board)
	case reply.Forecast != nil:
		fmt.Println(display.ForecastDate(request.Item, reply.Forecast))
		return nil
	case request.Action == wire.ReadState:
		return display.State(os.Stdout, reply.State)
	case reply.Duplicate && len(reply.Events)+len(reply.Results) == 0:
		fmt.Println("A repeat, which changed nothing.")
	case reply.Duplicate:
		fmt.Println("A repeat, which changed nothing. The first time:")
	}
	printEvents(reply.Events)
	refusals := printResults(reply.Results)
	if reply.State != nil {
		fmt.Println("Balances:", display.Balances(reply.State))
	}
	return refusals
}

func printEvents(events []event.Event) {
	for i := range events {
		fmt.Println(display.EventLine(&events[i]))
	}
}

// printResults prints what the actions of a batch did, and returns their refusals.
func printResults(results []wire.Result) (refusals error) {
	for i, result := range results {
		printEvents(result.Events)
		if result.Duplicate {
			fmt.Printf("actions[%d] is a repeat, which changed nothing.\n", i)
		}
		if result.Error != nil {
			refusals = errors.Join(refusals, fmt.Errorf("actions[%d]: %w", i, result.Error))
		}
	}
	return refusals
}

type actCommand struct {
	Player string   `arg:"" help:"The player's id."`
	Action []string `arg:"" help:"resume | pause | buy ITEM [COUNT|max] | sell ITEM [COUNT|max] | start ITEM | stop ITEM | collect ITEM | prestige | redeem OFFER [COUNT|max] | finish TIMER | call NAME [ARGS] | set KEY=VALUE... | board BOARD [BACK] | forecast ITEM [COUNT] | rules | a request in JSON"`
	action
}

func (c actCommand) Run(ctx context.Context) error {
	return c.run(ctx, c.Player, false, c.Action, map[string]*string{})
}

type adminCommand struct {
	Player      string   `arg:"" help:"The player's id."`
	Action      []string `arg:"" help:"grant ITEM=AMOUNT... | revoke ITEM=AMOUNT... | award OFFER | forecast ITEM [COUNT] | open CONTENT INSTANCE | close INSTANCE | skip DURATION | ban | unban | write KEY=VALUE... | pin VARIANT | a request in JSON"`
	Receipt     *string  `help:"Make a grant, an award or a revoke happen once in the player's life."`
	Transaction *string  `help:"Make a grant or an award happen once in the whole game."`
	Cost        *string  `placeholder:"ITEM=AMOUNT,..." help:"What a grant takes in the same event."`
	Version     *string  `placeholder:"N" help:"Refuse if the player's version is another."`
	Reason      *string  `help:"A note that is kept in the event."`
	action
}

func (c adminCommand) Run(ctx context.Context) error {
	fields := map[string]*string{
		"receipt": c.Receipt, "transaction": c.Transaction, "reason": c.Reason, "cost": c.Cost, "version": c.Version,
	}
	return c.run(ctx, c.Player, true, c.Action, fields)
}

type watchCommand struct {
	Player string `arg:"" help:"The player's id."`
	remote
}

func (c watchCommand) Run(ctx context.Context) error {
	return c.following().withConn(ctx, c.watch)
}

func (c watchCommand) watch(ctx context.Context, js jetstream.JetStream, game string) error {
	messages, err := client.New(js.Conn(), game).Player(c.Player).Watch(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Watching %s in %s. Ctrl-C stops.\n", c.Player, game)
	for live := range messages {
		if live.Gap {
			fmt.Fprintln(os.Stderr, "Some events were missed.")
		}
		switch {
		case c.JSON:
			fmt.Printf("%s\n", live.JSON)
		case live.Event != nil:
			fmt.Println(display.EventLine(live.Event))
		case live.Tick != nil:
			fmt.Printf("%s  tick of %s, %s in  [%s]\n",
				display.Time(live.Tick.At), live.Tick.Item, display.Span(live.Tick.Elapsed), live.Tick.Instance)
		case live.Notice != nil:
			fmt.Printf("%s  notice of %s: %s  [%s]\n",
				display.Time(live.Notice.At), live.Notice.Item, live.Notice.Data, live.Notice.Instance)
		}
	}
	if ctx.Err() == nil {
		return errors.New("the connection to NATS was lost")
	}
	return nil
}
