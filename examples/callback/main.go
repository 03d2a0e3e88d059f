// Command callback embeds the worker, and decides in Go what a campaign of
// lemonade.yaml brings in.
//
//	go run ./examples/callback nats://127.0.0.1:4222 examples/lemonade.yaml
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/timersvc"
)

// campaignEnded gives a gem for each lemonade stand that the player had as the campaign ended.
func campaignEnded(_ context.Context, _ timersvc.Tick, player *worker.Locator) error {
	return player.Reward("gems", player.Quantity("lemonade"))
}

func serve(ctx context.Context, url, file string) error {
	g, err := game.Load(file)
	if err != nil {
		return err
	}
	nc, err := nats.Connect(url, nats.MaxReconnects(-1))
	if err != nil {
		return err
	}
	defer nc.Close()
	w, err := worker.Start(ctx, nc, worker.Config{
		Game: g, AllowSkip: true, Callbacks: map[string]worker.Callback{"campaign": campaignEnded},
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return w.Stop(context.WithoutCancel(ctx))
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("usage: callback NATS_URL GAME_FILE")
	if len(os.Args) == 3 {
		err = serve(ctx, os.Args[1], os.Args[2])
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
