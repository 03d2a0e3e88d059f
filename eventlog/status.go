package eventlog

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/storage"
)

// Status asks the leader of one of the log's streams how it is.
func (l *Log) Status(ctx context.Context, stream int) (*jetstream.StreamInfo, error) {
	s, err := l.js.Stream(ctx, l.StreamName(stream))
	if err != nil {
		return nil, fmt.Errorf("stream %s: %w", l.StreamName(stream), err)
	}
	return s.CachedInfo(), nil
}

// Now returns the time on the broker's clock.
func (l *Log) Now(ctx context.Context) (time.Time, error) {
	status, err := l.Status(ctx, 0)
	if err != nil {
		return time.Time{}, err
	}
	return status.TimeStamp, nil
}

// End returns the sequence of a stream's last record, or 0.
func (l *Log) End(ctx context.Context, stream int) (uint64, error) {
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: l.subjects.Join("log", "*", "*")})
	if raw == nil {
		return 0, err
	}
	return raw.Seq, nil
}

// Stream returns the index of the stream that holds a player.
func (l *Log) Stream(player string) int { return l.Partition(player) % l.layout.Streams }

// Fence proves that a player's last record is at seq, or fails with ErrConflict.
//
// Last trusts whichever server believes that it leads, and one that was cut off
// or frozen believes so for some seconds too long. A fence is an empty write,
// on the same condition as an append, so a quorum vouches for it. Each replaces
// the ones before, outside the subjects of the records. The gaps that this
// leaves can hide a loss in the same half second, so prefer Confirm.
func (l *Log) Fence(ctx context.Context, player string, seq uint64) error {
	return l.fence(ctx, player, seq, nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}})
}

// Confirm is Fence with a write that replaces none, and so leaves no gap in the stream.
func (l *Log) Confirm(ctx context.Context, player string, seq uint64) error {
	return l.fence(ctx, player, seq, nil)
}

func (l *Log) fence(ctx context.Context, player string, seq uint64, extra nats.Header) error {
	stream, subject := l.place(player)
	for {
		header := expecting(seq)
		header.Set(jetstream.ExpectedLastSubjSeqSubjHeader, subject)
		maps.Copy(header, extra)
		_, err := l.publish(ctx, &nats.Msg{Subject: l.fenceSubject(stream), Header: header})
		end, isCut := l.endOfCut(ctx, player, seq, err)
		if !isCut {
			return err
		}
		seq = end
	}
}

func (l *Log) fenceSubject(stream int) string { return storage.FenceSubject(l.game, stream) }
