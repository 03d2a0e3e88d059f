package main

import (
	"context"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/status"
)

type statusCommand struct{ remote }

func (c statusCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(js jetstream.JetStream, log *eventlog.Log) error {
		s, err := status.Gather(ctx, js.Conn(), log)
		if err != nil {
			return err
		}
		return c.show(s, func() error { return s.Print(os.Stdout) })
	})
}
