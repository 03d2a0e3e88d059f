package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
)

func Example() {
	nc, stop := connectToLemonade()
	defer stop()
	ctx, lemonade := context.Background(), client.New(nc, "lemonade")

	ada := lemonade.Player("ada")
	if _, err := ada.Buy(ctx, "newspaper", 1); errors.Is(err, wire.ErrCannotAfford) {
		fmt.Println(err)
	}

	// However often the store reports an order, it pays once.
	for range 2 {
		reply := must(lemonade.Backend("ada").Grant(ctx, amount.Map{"cash": amount.New(100)},
			client.WithReceipt("order-881")))
		fmt.Println("duplicate:", reply.Duplicate)
	}
	fmt.Println(must(ada.Buy(ctx, "newspaper", 1)).State.Instances["main"].Balances["cash"])
	// Output:
	// cannot_afford: 1 newspaper cost 60 cash; the balance is 5
	// duplicate: false
	// duplicate: true
	// 45
}

func connectToLemonade() (*nats.Conn, func()) {
	data := must(os.MkdirTemp("", "example"))
	s := must(server.Start(context.Background(), server.Options{
		Worker: worker.Config{
			Game: must(game.Load("../examples/lemonade.yaml")), Logger: slog.New(slog.DiscardHandler),
		},
		Broker: broker.Options{Data: data, Listen: "127.0.0.1:0"},
	}))
	return s.Conn, func() { must(0, errors.Join(s.Stop(), os.RemoveAll(data))) }
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
