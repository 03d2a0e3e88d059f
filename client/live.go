package client

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Live is one message about a player. One of Event, Tick and Notice is set.
type Live struct {
	Event  *event.Event
	Tick   *wire.Tick
	Notice *wire.Notice
	// Gap says that events before this one were missed. Read the state again.
	Gap bool
	// JSON is the message as it came.
	JSON json.RawMessage
}

// Watch returns the player's live messages from now on. The channel is closed
// when the context ends or the connection is closed. An event that arrives
// twice or too late is left out.
func (l line) Watch(ctx context.Context) (<-chan Live, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	sub, err := l.nc.SubscribeSync(protocol.Subjects(l.game).Live(l.player))
	if err != nil {
		return nil, err
	}
	if err := l.nc.Flush(); err != nil {
		return nil, errors.Join(err, sub.Unsubscribe())
	}
	messages := make(chan Live)
	go func() {
		defer close(messages)
		defer sub.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
		var version int64
		for {
			msg, err := sub.NextMsgWithContext(ctx)
			if errors.Is(err, nats.ErrSlowConsumer) { // shows as a gap
				continue
			} else if err != nil {
				return
			}
			live, ok := decodeLive(msg.Data)
			if e := live.Event; !ok || e != nil && e.Version <= version {
				continue
			} else if e != nil {
				live.Gap, version = version > 0 && e.Version > version+1, e.Version
			}
			select {
			case messages <- live:
			case <-ctx.Done():
				return
			}
		}
	}()
	return messages, nil
}

func decodeLive(data []byte) (live Live, ok bool) {
	var e event.Event
	err := json.Unmarshal(data, &e)
	switch live.JSON = data; e.Type {
	case "tick":
		err = json.Unmarshal(data, &live.Tick)
	case "notice":
		err = json.Unmarshal(data, &live.Notice)
	default:
		live.Event = &e
	}
	return live, err == nil
}
