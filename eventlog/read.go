package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/idlewell/idlewell/eventlog/event"
)

const (
	readBatch      = 500
	readBatchBytes = 4 << 20
	// readTimeout bounds one request, so that a lost one does not use up the caller's time.
	readTimeout = 2 * time.Second
)

// stored is a message as the broker holds it.
type stored struct {
	Seq    uint64    `json:"seq"`
	Header []byte    `json:"hdrs"`
	Data   []byte    `json:"data"`
	Time   time.Time `json:"time"`
}

type getRequest struct {
	Seq     uint64 `json:"seq,omitempty"`
	LastFor string `json:"last_by_subj,omitempty"`
	NextFor string `json:"next_by_subj,omitempty"`
}

// askLeader gets a message, or nil, from the stream's leader. The client
// library would ask any replica, and a replica can lag behind an acknowledgement.
func (l *Log) askLeader(ctx context.Context, stream string, request getRequest) (*stored, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, _ := json.Marshal(request) // numbers and strings
	reply, err := l.js.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+stream, body)
	var response struct {
		Error   *jetstream.APIError `json:"error"`
		Message *stored             `json:"message"`
	}
	if err == nil {
		err = json.Unmarshal(reply.Data, &response)
	}
	if err == nil && response.Error != nil && response.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		err = response.Error
	}
	if err != nil {
		return nil, fmt.Errorf("reading stream %s: %w", stream, err)
	}
	return response.Message, nil
}

// Last returns a player's last record, or nil. It shows every append that was
// acknowledged before the call.
func (l *Log) Last(ctx context.Context, player string) (*Entry, error) {
	stream, subject := l.place(player)
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: subject})
	if raw == nil {
		return nil, err
	}
	entry, _, err := l.entry(ctx, stream, raw)
	return entry, err
}

// Read yields a player's records with sequences from first to last, in order.
// A record must exist at last. After an error it yields no more.
func (l *Log) Read(ctx context.Context, player string, first, last uint64) iter.Seq2[*Entry, error] {
	stream, subject := l.place(player)
	return func(yield func(*Entry, error) bool) {
		for next := max(first, 1); next <= last; {
			batch, err := l.readSome(ctx, l.StreamName(stream), subject, next)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, raw := range batch {
				if next = raw.Seq + 1; raw.Seq > last {
					return
				}
				entry, _, err := l.entry(ctx, stream, raw)
				if (entry != nil || err != nil) && !yield(entry, err) || err != nil {
					return
				}
			}
		}
	}
}

// readSome returns at least one message of the subject from a sequence on. It
// prefers a batch from any replica, which may stop short but has no gaps.
func (l *Log) readSome(ctx context.Context, stream, subject string, from uint64) ([]*stored, error) {
	batchCtx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var batch []*stored
	messages, err := jetstreamext.GetBatch(batchCtx, l.js, stream, readBatch,
		jetstreamext.GetBatchSubject(subject), jetstreamext.GetBatchSeq(from), jetstreamext.GetBatchMaxBytes(readBatchBytes))
	if err == nil {
		for m, err := range messages {
			if err != nil {
				break
			}
			batch = append(batch, &stored{Seq: m.Sequence, Data: m.Data, Time: m.Time})
		}
	}
	if len(batch) > 0 {
		return batch, nil
	}
	raw, err := l.askLeader(ctx, stream, getRequest{Seq: from, NextFor: subject})
	if raw == nil && err == nil {
		err = fmt.Errorf("%s has no record from sequence %d on", subject, from)
	}
	return []*stored{raw}, err
}

// Events returns all events of the request whose record ends at seq, with any
// backlog that was stored before it.
func (l *Log) Events(ctx context.Context, player string, seq uint64) ([]event.Event, error) {
	stream, _ := l.place(player)
	raw, err := l.at(ctx, stream, seq)
	if err != nil {
		return nil, err
	}
	last, backlog, err := l.entry(ctx, stream, raw)
	switch {
	case err != nil:
		return nil, err
	case last == nil:
		return nil, l.unreadable(stream, seq, errors.New("no record ends there"))
	case backlog == 0:
		return last.Events, nil
	}
	var events []event.Event
	for entry, err := range l.Read(ctx, player, seq-uint64(backlog), seq) {
		if err != nil {
			return nil, err
		}
		events = append(events, entry.Events...)
	}
	return events, nil
}

func (l *Log) at(ctx context.Context, stream int, seq uint64) (*stored, error) {
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{Seq: seq})
	if raw == nil && err == nil {
		err = l.unreadable(stream, seq, errors.New("it is missing"))
	}
	return raw, err
}

// entry returns the record that ends in a message, or nil for a piece of one,
// and how many messages before this one belong to the same request.
func (l *Log) entry(ctx context.Context, stream int, raw *stored) (entry *Entry, before int, err error) {
	m, err := decode(raw.Data)
	if pieces := m.Pieces; err == nil && pieces > 0 {
		var text []byte
		for seq := raw.Seq - uint64(pieces); seq < raw.Seq; seq++ {
			piece, err := l.at(ctx, stream, seq)
			if err != nil {
				return nil, 0, err
			}
			m, _ = decode(piece.Data) // damage shows when the whole is decoded
			text = append(text, m.Piece...)
		}
		if m, err = decode(text); m.Backlog > 0 {
			m.Backlog += pieces
		}
	}
	if err != nil {
		return nil, 0, l.unreadable(stream, raw.Seq, err)
	}
	if m.Piece != nil {
		return nil, 0, nil
	}
	return &Entry{Record: m.Record, Stream: stream, Seq: raw.Seq, Stored: raw.Time}, m.Backlog, nil
}

func (l *Log) unreadable(stream int, seq uint64, cause error) error {
	return fmt.Errorf("%w at sequence %d of stream %s: %w", ErrUnreadable, seq, l.StreamName(stream), cause)
}
