package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

const (
	fillerBatch = 500
	// maxSkip bounds the fillers of one SkipTo, at about 60 MB.
	maxSkip = 1_000_000
)

// Probe proves that a log stream takes a write of LeastRoom bytes, by making one outside the subjects of the records.
func Probe(ctx context.Context, js jetstream.JetStream, game string, stream int) error {
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	_, err := js.Publish(ctx, FenceSubject(game, stream), fmt.Appendf(nil, "{%*s}", LeastRoom-200, ""))
	return err
}

// SkipTo writes empty messages until a log stream has reached a sequence. After a lost tail, that keeps
// a reader who had gone further from passing over new records. It does nothing if the way is too long.
func SkipTo(ctx context.Context, js jetstream.JetStream, game string, stream int, seq uint64) error {
	for {
		info, err := jsapi.Info(ctx, js, LogStream(game, stream), jsapi.Details{})
		if err != nil || info.State.LastSeq >= seq || seq-info.State.LastSeq > maxSkip {
			return err
		}
		fillers := make([]*nats.Msg, min(seq-info.State.LastSeq, fillerBatch))
		for i := range fillers {
			fillers[i] = nats.NewMsg(FenceSubject(game, stream))
		}
		flow := jetstreamext.BatchFlowControl{AckTimeout: jsapi.Timeout}
		if _, err := jetstreamext.PublishMsgBatch(ctx, js, fillers, flow); err != nil {
			return err
		}
	}
}

// IsConflict reports whether a conditional write was refused as another came first, or is in flight.
func IsConflict(err error) bool {
	const codeWriteInFlight = 10164
	refusal, isRefusal := errors.AsType[*jetstream.APIError](err)
	return isRefusal &&
		(refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == codeWriteInFlight)
}
