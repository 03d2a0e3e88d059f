package jsapi

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	scanHeartbeat = 100 * time.Millisecond
	// idleBeats is how many heartbeats in a row end a scan short of its last
	// sequence. By then a replica that only lagged has caught up.
	idleBeats = 10
	// scanSilence is how long a consumer may say nothing at all.
	scanSilence = 15 * time.Second
	// placements is how often a consumer is made, in the hope of one replica.
	// The broker picks at random, so one of five is missed less than once in a billion times.
	placements = 100
)

// Range names the messages of a scan.
type Range struct {
	Stream string
	// Replica is the server whose copy is read, or "" for any.
	Replica string
	// Subject may have wildcards, and "" is all.
	Subject string
	// First and Last are sequences.
	First, Last uint64
	// HeadersOnly spares sending the bodies. The broker still checks their checksums.
	HeadersOnly bool
}

// Scan yields, in order, the messages that one replica can read. Unlike an
// ordered consumer it never moves to another replica, and it ends even if the
// last messages cannot be read. After an error it yields no more.
func Scan(ctx context.Context, js jetstream.JetStream, r Range) iter.Seq2[*nats.Msg, error] {
	return func(yield func(*nats.Msg, error) bool) {
		if max(r.First, 1) > r.Last {
			return
		}
		if err := scan(ctx, js, r, yield); err != nil {
			yield(nil, fmt.Errorf("scanning stream %s: %w", r.Stream, err))
		}
	}
}

// Seq returns the stream sequence of a message that Scan yielded.
func Seq(msg *nats.Msg) uint64 {
	meta, _ := msg.Metadata() // Scan has read it once
	return meta.Sequence.Stream
}

func scan(ctx context.Context, js jetstream.JetStream, r Range, yield func(*nats.Msg, error) bool) error {
	sub, stop, err := subscribeTo(ctx, js, r)
	if err != nil {
		return err
	}
	defer stop()
	var received uint64
	for idle := 0; idle < idleBeats; {
		msg, err := next(ctx, sub)
		if err != nil {
			return err
		}
		if msg.Header.Get("Status") != "" && len(msg.Data) == 0 {
			isIdle, err := answerControl(js.Conn(), msg, received)
			if err != nil {
				return err
			}
			if isIdle {
				idle++
			}
			continue
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		received++
		idle = 0
		if meta.Sequence.Consumer != received {
			return ErrDropped
		}
		if meta.Sequence.Stream > r.Last || !yield(msg, nil) || meta.Sequence.Stream == r.Last {
			return nil
		}
	}
	return nil
}

// ErrDropped ends a scan that has missed messages.
var ErrDropped = errors.New("the connection dropped some messages")

func next(ctx context.Context, sub *nats.Subscription) (*nats.Msg, error) {
	if pending, _, _ := sub.Pending(); pending == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, scanSilence)
		defer cancel()
	}
	return sub.NextMsgWithContext(ctx)
}

// answerControl handles a request of flow control or a heartbeat, and reports
// whether it says that the consumer has nothing more to send.
func answerControl(nc *nats.Conn, msg *nats.Msg, received uint64) (isIdle bool, err error) {
	if msg.Reply != "" {
		return false, nc.Publish(msg.Reply, nil)
	}
	if stalled := msg.Header.Get("Nats-Consumer-Stalled"); stalled != "" {
		return false, nc.Publish(stalled, nil)
	}
	if msg.Header.Get("Nats-Last-Consumer") != strconv.FormatUint(received, 10) {
		return false, ErrDropped
	}
	return true, nil
}

// subscribeTo makes consumers until one is placed on the replica.
func subscribeTo(ctx context.Context, js jetstream.JetStream, r Range) (_ *nats.Subscription, stop func(), err error) {
	for range placements {
		config := jetstream.ConsumerConfig{
			Name: uuid.NewString(), DeliverSubject: js.Conn().NewInbox(), FilterSubject: r.Subject,
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: max(r.First, 1),
			AckPolicy: jetstream.AckNonePolicy, FlowControl: true, IdleHeartbeat: scanHeartbeat,
			HeadersOnly: r.HeadersOnly, MemoryStorage: true, Replicas: 1, InactiveThreshold: 5 * time.Second,
		}
		var server string
		server, err = createConsumer(ctx, js, r.Stream, config)
		if errors.Is(err, context.DeadlineExceeded) && r.Replica != "" && ctx.Err() == nil {
			continue // it was placed on a server that is down
		}
		if err != nil {
			return nil, nil, err
		}
		if r.Replica != "" && server != r.Replica {
			deleteConsumer(js, r.Stream, config.Name)
			continue
		}
		// A push consumer sends nothing until someone listens.
		sub, err := js.Conn().SubscribeSync(config.DeliverSubject)
		if err != nil {
			return nil, nil, err
		}
		return sub, func() {
			_ = sub.Unsubscribe() // it fails only on a closed connection
			deleteConsumer(js, r.Stream, config.Name)
		}, sub.SetPendingLimits(-1, -1) // flow control bounds what is pending
	}
	return nil, nil, fmt.Errorf("replica %s takes no consumer", r.Replica)
}

// createConsumer returns the name of the server that the consumer is on.
func createConsumer(
	ctx context.Context, js jetstream.JetStream, stream string, config jetstream.ConsumerConfig,
) (string, error) {
	var response struct {
		Error   *jetstream.APIError `json:"error"`
		Cluster struct {
			Leader string `json:"leader"`
		} `json:"cluster"`
	}
	body := struct {
		Stream string                   `json:"stream_name"`
		Config jetstream.ConsumerConfig `json:"config"`
	}{stream, config}
	err := request(ctx, js, "CONSUMER.CREATE."+stream+"."+config.Name, body, &response)
	if err == nil && response.Error != nil {
		err = response.Error
	}
	return response.Cluster.Leader, err
}

// deleteConsumer does not wait for the answer, as a consumer that stays soon times out.
func deleteConsumer(js jetstream.JetStream, stream, name string) {
	_ = js.Conn().PublishRequest(Prefix(js)+"CONSUMER.DELETE."+stream+"."+name, js.Conn().NewInbox(), nil)
}
