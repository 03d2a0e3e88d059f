package eventlog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	// maxMessageSize is a stock server's limit, so that a log can move to any server.
	maxMessageSize = 1 << 20
	headerRoom     = 1 << 10
)

var (
	// ErrConflict means that the subject has moved on, or has a write in flight.
	// That write may be the caller's own, sent twice.
	ErrConflict = errors.New("another write came first")
	// ErrFull means that the stream, the account or the disk has no room.
	ErrFull = errors.New("the broker has no room")
)

// AnySequence lets Append store a tombstone whatever the player's last record, for one that cannot be read.
const AnySequence = math.MaxUint64

// Append stores a record if the player's last is at sequence after, which is 0
// for a new player, and returns the new last sequence.
//
// A tombstone replaces all of the player's records in the same write. A bare
// purge would set the sequence back to 0, and let a delayed first write in.
//
// No error proves that the record was not stored. Read the player's records
// again and look for it.
func (l *Log) Append(ctx context.Context, record *Record, after uint64) (uint64, error) {
	return l.append(ctx, record, after, true)
}

// AppendAlone is Append, but shares its write with no other. That is quicker on
// a single server that does not sync each write, and slower on any other.
func (l *Log) AppendAlone(ctx context.Context, record *Record, after uint64) (uint64, error) {
	return l.append(ctx, record, after, false)
}

// encode returns the bodies of a record's messages, each of which the broker can take.
func (l *Log) encode(record *Record) ([][]byte, error) {
	if err := ident.Check(record.Player); err != nil {
		return nil, err
	}
	return encode(*record, int(min(l.js.Conn().MaxPayload(), maxMessageSize))-headerRoom)
}

func (l *Log) append(ctx context.Context, record *Record, after uint64, shared bool) (uint64, error) {
	bodies, err := l.encode(record)
	if err != nil {
		return 0, err
	}
	stream, subject := l.place(record.Player)
	for {
		messages := make([]*nats.Msg, len(bodies))
		for i, body := range bodies {
			messages[i] = &nats.Msg{Subject: subject, Data: body}
		}
		messages[0].Header = expecting(after)
		var seq uint64
		switch {
		case record.IsTombstone() && record.Checkpoint == nil:
			seq, err = l.publishTombstone(ctx, stream, messages[0])
		case shared && len(messages) == 1:
			seq, err = l.publishGrouped(ctx, stream, messages[0])
		default:
			seq, err = l.publish(ctx, messages...)
		}
		end, isCut := l.endOfCut(ctx, record.Player, after, err)
		if !isCut {
			return seq, err
		}
		after = end
	}
}

func (l *Log) publishTombstone(ctx context.Context, stream int, message *nats.Msg) (uint64, error) {
	replaced, err := jsapi.Count(ctx, l.js, l.StreamName(stream), message.Subject)
	if err != nil {
		return 0, err
	}
	message.Header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	message.Header.Set(storage.ReplacesHeader, strconv.FormatUint(replaced, 10))
	return l.publish(ctx, message)
}

// endOfCut reports whether a write was refused only because a cut record lies
// after the player's last whole one, and if so where it ends.
func (l *Log) endOfCut(ctx context.Context, player string, after uint64, refusal error) (end uint64, isCut bool) {
	if !errors.Is(refusal, ErrConflict) {
		return 0, false
	}
	stream, subject := l.place(player)
	// After any fault the refusal stands.
	last, _ := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: subject})
	for part := last; part != nil && part.Seq > after; {
		m, err := decode(part.Data)
		if err != nil || !m.Continued {
			break
		}
		part, err = l.beforeCut(ctx, stream, part)
		if err == nil && (part == nil && after == 0 || part != nil && part.Seq == after) {
			return last.Seq, true
		}
	}
	return 0, false
}

func expecting(lastSeq uint64) nats.Header {
	if lastSeq == AnySequence {
		return nats.Header{}
	}
	return nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(lastSeq, 10)}}
}

// publish stores all of the messages or none, and returns the sequence of the last.
//
// A cluster can acknowledge a write a moment before it stops counting it as in
// flight. That refusal stores nothing, so the write is simply sent again.
func (l *Log) publish(ctx context.Context, messages ...*nats.Msg) (uint64, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		seq, err := l.publishOnce(ctx, messages)
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		if !refused || refusal.ErrorCode != codeWriteInFlight || pause > time.Second/2 {
			return seq, err
		}
		time.Sleep(pause)
	}
}

func (l *Log) publishOnce(ctx context.Context, messages []*nats.Msg) (uint64, error) {
	if len(messages) == 1 {
		// It is sent again only if no stream heard it, as just after an election.
		ack, err := l.js.PublishMsg(ctx, messages[0], jetstream.WithRetryAttempts(10),
			jetstream.WithRetryWait(100*time.Millisecond))
		if err != nil {
			return 0, classify(err)
		}
		return ack.Sequence, nil
	}
	ack, err := jetstreamext.PublishMsgBatch(ctx, l.js, messages,
		jetstreamext.BatchFlowControl{AckTimeout: groupTimeout})
	if err != nil {
		return 0, classify(err)
	}
	return ack.Sequence, nil
}

// The server's error codes that nats.go has no name for.
const (
	codeAccountResourcesExceeded = 10002
	codeInsufficientResources    = 10023
	codeStoreFailed              = 10077
	codeWriteInFlight            = 10164
)

func classify(err error) error {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch refusal.ErrorCode {
		case jetstream.JSErrCodeStreamWrongLastSequence, codeWriteInFlight:
			return fmt.Errorf("%w: %w", ErrConflict, err)
		case codeAccountResourcesExceeded, codeInsufficientResources, codeStoreFailed:
			return fmt.Errorf("%w: %w", ErrFull, err)
		}
	}
	return fmt.Errorf("writing to the log: %w", err)
}
