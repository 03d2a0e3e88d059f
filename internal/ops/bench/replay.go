package bench

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/analytics/export"
)

func (r run) replay(ctx context.Context, s scene) error {
	status, err := s.log.Status(ctx, 0)
	if err != nil {
		return err
	}
	perSecond := func(read func() error) sample {
		return func() (float64, error) {
			began := time.Now()
			err := read()
			return float64(status.State.Msgs) / time.Since(began).Seconds(), err
		}
	}
	_, err = r.compare(line{
		name: "replay to JSON lines, against a bare ordered consumer", unit: " records/s", atLeast: 0.5,
	},
		perSecond(func() error {
			x, err := export.Prepare(ctx, s.js, s.log, export.Options{Format: export.JSON})
			if err != nil {
				return err
			}
			return x.Run(ctx, io.Discard)
		}),
		perSecond(func() error {
			js, err := s.js.Conn().JetStream()
			if err != nil {
				return err
			}
			left, done := status.State.Msgs, make(chan struct{})
			sub, err := js.Subscribe("", func(*nats.Msg) {
				left--
				if left == 0 {
					close(done)
				}
			}, nats.BindStream(status.Config.Name), nats.OrderedConsumer())
			if err != nil {
				return err
			}
			select {
			case <-done:
			case <-ctx.Done():
			}
			return errors.Join(ctx.Err(), sub.Unsubscribe())
		}))
	return err
}
