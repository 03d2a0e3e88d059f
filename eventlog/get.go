package eventlog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// readTimeout bounds one request, so that a lost one does not use up the caller's time.
const readTimeout = 2 * time.Second

// stored is a message as the broker holds it.
type stored struct {
	Seq    uint64    `json:"seq"`
	Header []byte    `json:"hdrs"`
	Data   []byte    `json:"data"`
	Time   time.Time `json:"time"`
}

type getRequest struct {
	Seq      uint64 `json:"seq,omitempty"`
	LastFor  string `json:"last_by_subj,omitempty"`
	NextFor  string `json:"next_by_subj,omitempty"`
	Batch    int    `json:"batch,omitempty"`
	MaxBytes int    `json:"max_bytes,omitempty"`
}

func (l *Log) apiPrefix() string {
	return strings.TrimSuffix(cmp.Or(l.js.Options().APIPrefix, jetstream.DefaultAPIPrefix), ".") + "."
}

// askLeader gets a message, or nil, from the stream's leader. The client
// library would ask any replica, and a replica can lag behind an acknowledgement.
func (l *Log) askLeader(ctx context.Context, stream string, request getRequest) (*stored, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, _ := json.Marshal(request) // numbers and strings
	reply, err := l.js.Conn().RequestWithContext(ctx, l.apiPrefix()+"STREAM.MSG.GET."+stream, body)
	var response struct {
		Error   *jetstream.APIError `json:"error"`
		Message *stored             `json:"message"`
	}
	if err == nil {
		err = jsonv2.Unmarshal(reply.Data, &response)
	}
	if err == nil && response.Error != nil && response.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		err = response.Error
	}
	if err != nil {
		return nil, fmt.Errorf("reading stream %s: %w", stream, err)
	}
	return response.Message, nil
}

// askAnyReplica gets a batch of messages, as far as it comes before any fault.
//
// jetstreamext.GetBatch would do, but it makes a channel of 512 KiB for each
// call, which was half of the cost of loading a player with no snapshot.
func (l *Log) askAnyReplica(ctx context.Context, stream string, request getRequest) (batch []*stored) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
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
