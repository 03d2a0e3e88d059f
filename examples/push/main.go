// Command push turns expirations into push notifications. It reads the log
// through durable consumers, so it misses none while it is down.
//
//	go run ./examples/push nats://127.0.0.1:4222 lemonade
package main

import (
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

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
)

// texts holds what to say when a boost or timer of lemonade.yaml ends.
var texts = map[string]string{
	"rush":     "The rush is over.",
	"ad":       "Your profits are no longer doubled.",
	"campaign": "Your campaign has drawn a crowd!",
}

// notification may be delivered twice after a crash. Key is then the same, so
// give it to the push service as the collapse id.
type notification struct{ Key, Player, Text string }

// notifications returns what a record calls for. One that has a request calls
// for nothing: the player was there to see it, or the backend caused it.
func notifications(record *eventlog.Record) (all []notification) {
	for _, e := range record.Events {
		expired := e.Type == event.BoostExpired || e.Type == event.TimerExpired
		if text, wanted := texts[e.Item]; expired && wanted && record.Request == nil {
			all = append(all, notification{fmt.Sprint(record.Player, "-", e.Version), record.Player, text})
		}
	}
	return all
}

func handle(msg jetstream.Msg, send func(notification) error) error {
	var record eventlog.Record
	if err := json.Unmarshal(msg.Data(), &record); err != nil {
		return errors.Join(err, msg.Term())
	}
	for _, n := range notifications(&record) {
		if err := send(n); err != nil {
			return errors.Join(err, msg.NakWithDelay(time.Second))
		}
	}
	return msg.Ack()
}

// subscribe starts a consumer on each of the game's streams. They run until the connection is closed.
func subscribe(ctx context.Context, nc *nats.Conn, game string, send func(notification) error) error {
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	events, err := eventlog.Open(ctx, js, game)
	if err != nil {
		return err
	}
	for stream := range events.Layout().Streams {
		consumer, err := js.CreateOrUpdateConsumer(ctx, events.StreamName(stream), jetstream.ConsumerConfig{
			Durable: "push", FilterSubject: "idlewell." + game + ".log.>", DeliverPolicy: jetstream.DeliverNewPolicy,
		})
		if err != nil {
			return err
		}
		if _, err := consumer.Consume(func(msg jetstream.Msg) {
			if err := handle(msg, send); err != nil {
				log.Printf("%s: %v", msg.Subject(), err)
			}
		}); err != nil {
			return err
		}
	}
	return nil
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
