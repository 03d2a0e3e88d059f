// Command arena embeds the worker, and adds the custom action "fight" to arena.yaml. On a server with --auth, give it
// the operator's key too.
//
//	go run ./examples/arena nats://127.0.0.1:4222 examples/arena/arena.yaml [operator.nk]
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
)

func connect(url, key string) (*nats.Conn, error) {
	if key == "" {
		return nats.Connect(url, nats.MaxReconnects(-1))
	}
	credentials, err := nats.NkeyOptionFromSeed(key)
	if err != nil {
		return nil, err
	}
	return nats.Connect(url, nats.MaxReconnects(-1), credentials)
}

func serve(ctx context.Context, url, file, key string) error {
	g, err := game.Load(file)
	if err != nil {
		return err
	}
	nc, err := connect(url, key)
	if err != nil {
		return err
	}
	defer nc.Close()
	w, err := worker.Start(ctx, nc, worker.Config{
		Game: g, AllowSkip: true, SignIn: key != "", Actions: map[string]worker.Action{"fight": fight},
	})
	if err != nil {
		return err
	}
	log.Printf("serving %s", g.ID)
	<-ctx.Done()
	return w.Stop(context.WithoutCancel(ctx))
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("usage: arena NATS_URL GAME_FILE [OPERATOR_KEY]")
	switch args := os.Args[1:]; len(args) {
	case 2:
		err = serve(ctx, args[0], args[1], "")
	case 3:
		err = serve(ctx, args[0], args[1], args[2])
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
