// Command push sends the game file's notices to players who are away. It reads them through a durable consumer, so it
// misses none while it is down.
//
//	go run ./examples/push nats://127.0.0.1:4222 arena
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client/wire"
)

// notification may be delivered twice after a crash. Key is then the same, so
// give it to the push service as the collapse id.
type notification struct{ Key, Player, Text string }

func handle(msg jetstream.Msg, send func(notification) error) error {
	var push wire.Push
	if err := json.Unmarshal(msg.Data(), &push); err != nil {
		return errors.Join(err, msg.Term())
	}
	// A studio may choose the text by push.Notice, and by a language in push.Data.
	key := fmt.Sprintf("%s.%s.%s.%d", push.Player, push.Instance, push.Notice, push.Since)
	if err := send(notification{key, push.Player, cmp.Or(push.Text, push.Notice)}); err != nil {
		return errors.Join(err, msg.NakWithDelay(time.Second))
	}
	return msg.Ack()
}

// subscribe starts a consumer, which runs until the connection is closed. Several senders share its messages.
func subscribe(ctx context.Context, nc *nats.Conn, game string, send func(notification) error) error {
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	consumer, err := js.CreateOrUpdateConsumer(ctx, "IDLEWELL_NOTICES_"+game, jetstream.ConsumerConfig{
		Durable: "push", DeliverPolicy: jetstream.DeliverNewPolicy,
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("no game %q with notices has been served here", game)
	} else if err != nil {
		return err
	}
	_, err = consumer.Consume(func(msg jetstream.Msg) {
		if err := handle(msg, send); err != nil {
			log.Printf("%s: %v", msg.Subject(), err)
		}
	})
	return err
}

func run(ctx context.Context, url, game string) error {
	nc, err := nats.Connect(url, nats.MaxReconnects(-1))
	if err != nil {
		return err
	}
	defer nc.Close()
	// A studio calls its push service here.
	if err := subscribe(ctx, nc, game, func(n notification) error {
		return json.NewEncoder(os.Stdout).Encode(n)
	}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("usage: push NATS_URL GAME_ID")
	if len(os.Args) == 3 {
		err = run(ctx, os.Args[1], os.Args[2])
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
