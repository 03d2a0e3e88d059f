package projector_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

func ExampleLeaderboard() {
	ctx := context.Background()
	js, stop := playedGame(ctx)
	defer stop()
	log := must(eventlog.Open(ctx, js, "mine"))

	must(0, projector.Leaderboard().Update(ctx, js, log))
	for _, board := range must(projector.Boards(ctx, js, log, 2)) {
		fmt.Println(board.Instance, board.Currency, board.Leaders)
	}
	// Output: main gold [{bob 50} {ada 30}]
}

func ExampleProjection() {
	ctx := context.Background()
	js, stop := playedGame(ctx)
	defer stop()
	log := must(eventlog.Open(ctx, js, "mine"))

	pauses := projector.Projection[int]{Name: "pauses", Version: 1, Fold: func(n *int, e *event.Event) {
		if e.Type == event.Paused {
			*n++
		}
	}}
	must(0, pauses.Update(ctx, js, log))
	fmt.Println(must(pauses.Get(ctx, js, log, "ada")))
	// Output: 1
}

// playedGame serves a game that pays 10 gold a day, where three players have been away.
func playedGame(ctx context.Context) (_ jetstream.JetStream, stop func()) {
	const file = `{game: mine, contents: {main: {currencies: {gold: {}}, ` +
		`generators: {shaft: {start: 1, cycle: 1d, pays: {gold: 10}}}}}}`
	data := must(os.MkdirTemp("", "example"))
	s := must(server.Start(ctx, server.Options{
		Worker: worker.Config{
			Game: must(game.Parse("mine", []byte(file))), AllowSkip: true, Logger: slog.New(slog.DiscardHandler),
		},
		Broker: broker.Options{Data: data, Listen: "127.0.0.1:0"},
	}))
	c := client.New(s.Conn, "mine")
	for player, days := range map[string]int64{"ada": 3, "bob": 5, "cy": 1} {
		must(c.Player(player).Pause(ctx))
		must(c.Backend(player).Do(ctx, wire.Request{Action: wire.Skip, Duration: days * duration.Day}))
	}
	return must(jetstream.New(s.Conn)), func() { must(0, errors.Join(s.Stop(), os.RemoveAll(data))) }
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
