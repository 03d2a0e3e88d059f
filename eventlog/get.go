package eventlog

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

type (
	stored     = jsapi.Message
	getRequest = jsapi.Query
)

func (l *Log) apiPrefix() string { return jsapi.Prefix(l.js) }

// askLeader gets a message, or nil, from the stream's leader.
func (l *Log) askLeader(ctx context.Context, stream string, request getRequest) (*stored, error) {
	return jsapi.Get(ctx, l.js, stream, request)
}

// askAnyReplica gets a batch of messages, as far as it comes before any fault.
//
// jetstreamext.GetBatch would do, but it makes a channel of 512 KiB for each
// call, which was half of the cost of loading a player with no snapshot.
func (l *Log) askAnyReplica(ctx context.Context, stream string, request getRequest) (batch []*stored) {
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	// With room for all replies none is dropped, so the batch has no gaps.
	nc, replies := l.js.Conn(), make(chan *nats.Msg, request.Batch+1)
	sub, err := nc.ChanSubscribe(nc.NewInbox(), replies)
	if err != nil {
		return nil
	}
	defer sub.Unsubscribe()          //nolint:errcheck // it fails only on a closed connection
	body, _ := json.Marshal(request) // numbers and strings
	if nc.PublishRequest(l.apiPrefix()+"DIRECT.GET."+stream, sub.Subject, body) != nil {
		return nil
	}
	for {
		select {
		case <-ctx.Done():
			return batch
		case msg := <-replies:
			// The end of the batch, like any refusal, has no sequence.
			seq, seqErr := strconv.ParseUint(msg.Header.Get(jetstream.SequenceHeader), 10, 64)
			at, timeErr := time.Parse(time.RFC3339Nano, msg.Header.Get(jetstream.TimeStampHeaer))
			if seqErr != nil || timeErr != nil {
				return batch
			}
			batch = append(batch, &stored{Seq: seq, Data: msg.Data, Time: at})
		}
	}
}
