package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/outage"
)

const (
	consumerHeartbeat = time.Second
	// consumerSilence is how long a consumer may send nothing before it counts as lost.
	consumerSilence = 4 * consumerHeartbeat
	// consumerLifetime is how long the broker keeps a consumer whose reader has gone.
	consumerLifetime = 10 * time.Second
	consumerQueue    = 256
)

// The headers of the broker's messages about a push consumer.
const (
	statusHeader       = "Status"
	controlStatus      = "100"
	lastConsumerHeader = "Nats-Last-Consumer"
	stalledHeader      = "Nats-Consumer-Stalled"
)

// consumer is one push consumer on the broker. It gives messages in order and
// with no gap, and fails with outage.ErrInterrupted when it cannot.
//
// It never starts again by itself. The client library's ordered consumers do,
// but forget their start and their delivery policy. A pull consumer will not do
// either: under last-per-subject, nats-server 2.15 skips a message that finds
// no pull with room for it.
type consumer struct {
	log          *Log
	stream, name string
	subscription *nats.Subscription
	messages     chan *nats.Msg
	disconnected chan nats.Status
	closed       chan struct{}
	// received counts the stream's messages so far, which the broker numbers from 1.
	received uint64
	// taken counts all that has left the queue, heartbeats included.
	taken int
}

// openConsumer takes the filter and the start from config. It sets only what the relay for analytics passes on.
func (l *Log) openConsumer(ctx context.Context, stream int, config jetstream.ConsumerConfig) (*consumer, error) {
	nc := l.js.Conn()
	c := &consumer{
		log: l, stream: l.StreamName(stream),
		messages: make(chan *nats.Msg, consumerQueue), closed: make(chan struct{}),
	}
	var err error
	if c.subscription, err = nc.Subscribe(nc.NewInbox(), c.enqueue); err != nil {
		return nil, err
	}
	_ = c.subscription.SetPendingLimits(-1, -1) // flow control bounds what is pending
	c.disconnected = nc.StatusChanged(nats.RECONNECTING, nats.CLOSED)

	config.DeliverSubject = c.subscription.Subject
	config.AckPolicy = jetstream.AckNonePolicy
	config.FlowControl, config.IdleHeartbeat = true, consumerHeartbeat
	config.MemoryStorage, config.Replicas = true, 1
	config.InactiveThreshold = consumerLifetime
	created, err := l.js.CreatePushConsumer(ctx, c.stream, config)
	if err != nil {
		c.close()
		return nil, err
	}
	c.name = created.CachedInfo().Name
	return c, nil
}

func (c *consumer) enqueue(msg *nats.Msg) {
	select {
	case c.messages <- msg:
	case <-c.closed:
	}
}

// close waits for no answer. A consumer that is not deleted times out.
func (c *consumer) close() {
	nc := c.log.js.Conn()
	close(c.closed)
	nc.RemoveStatusListener(c.disconnected)
	_ = c.subscription.Unsubscribe()
	if c.name != "" && nc.IsConnected() {
		_ = nc.PublishRequest(c.log.apiPrefix()+"CONSUMER.DELETE."+c.stream+"."+c.name, nc.NewInbox(), nil)
	}
}

// next returns the stream's next message, or nil if the consumer's replica has no more for now.
func (c *consumer) next(ctx context.Context) (*stored, error) {
	for {
		msg, err := c.receive(ctx)
		if err != nil {
			return nil, err
		}
		c.taken++
		if msg.Subject == c.subscription.Subject {
			if isIdle, err := c.control(msg); isIdle || err != nil {
				return nil, err
			}
			continue
		}
		meta, err := msg.Metadata()
		if err != nil {
			return nil, err
		}
		c.received++
		if meta.Sequence.Consumer != c.received {
			return nil, interrupted("a message was lost on the way")
		}
		return &stored{Subject: msg.Subject, Seq: meta.Sequence.Stream, Data: msg.Data, Time: meta.Timestamp}, nil
	}
}

// receive counts only its own wait as silence, so a reader may be as slow as it likes.
func (c *consumer) receive(ctx context.Context) (*nats.Msg, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case msg := <-c.messages:
		return msg, nil
	default:
	}
	select {
	case msg := <-c.messages:
		return msg, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.disconnected:
		return nil, interrupted("the connection was lost")
	case <-time.After(consumerSilence):
		return nil, interrupted("the consumer has fallen silent")
	}
}

// control takes a heartbeat or a request of flow control. All messages before it have been read.
func (c *consumer) control(msg *nats.Msg) (isIdle bool, err error) {
	if status := msg.Header.Get(statusHeader); status != controlStatus {
		return false, interrupted("the consumer ended with status " + status)
	}
	if sent := msg.Header.Get(lastConsumerHeader); sent != "" && sent != fmt.Sprint(c.received) {
		return false, interrupted("a message was lost on the way")
	}
	// A heartbeat repeats a request that is still open.
	for _, request := range []string{msg.Reply, msg.Header.Get(stalledHeader)} {
		if request != "" {
			return false, c.log.js.Conn().Publish(request, nil)
		}
	}
	return true, nil
}

func interrupted(reason string) error { return fmt.Errorf("%w: %s", outage.ErrInterrupted, reason) }
