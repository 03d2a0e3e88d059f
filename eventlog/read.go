package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/idlewell/idlewell/eventlog/event"
)

const (
	readBatch      = 500
	readBatchBytes = 4 << 20
)

// Last returns a player's last record, or nil. It shows every append that was
// acknowledged before the call. Of a record above 1 MiB it has only the last event.
func (l *Log) Last(ctx context.Context, player string) (*Entry, error) {
	stream, subject := l.place(player)
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: subject})
	if raw == nil {
		return nil, err
	}
	entry, err := (&assembler{log: l, stream: stream}).add(ctx, raw)
	if entry == nil && err == nil {
		err = l.unreadable(stream, raw.Seq, errors.New("no record ends there"))
	}
	return entry, err
}

// Read yields a player's records with sequences from first to last, in order.
// A record must exist at last. After an error it yields no more.
func (l *Log) Read(ctx context.Context, player string, first, last uint64) iter.Seq2[*Entry, error] {
	stream, subject := l.place(player)
	return func(yield func(*Entry, error) bool) {
		records := assembler{log: l, stream: stream}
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
				entry, err := records.add(ctx, raw)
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
	if batch := l.askAnyReplica(ctx, stream, getRequest{Seq: from, NextFor: subject, Batch: readBatch, MaxBytes: readBatchBytes}); len(batch) > 0 {
		return batch, nil
	}
	raw, err := l.askLeader(ctx, stream, getRequest{Seq: from, NextFor: subject})
	if raw == nil && err == nil {
		err = fmt.Errorf("%s has no record from sequence %d on", subject, from)
	}
	return []*stored{raw}, err
}

// Events returns all events of the record that ends at seq.
func (l *Log) Events(ctx context.Context, player string, seq uint64) ([]event.Event, error) {
	raw, err := l.at(ctx, l.Stream(player), seq)
	if err != nil {
		return nil, err
	}
	last, err := l.message(ctx, l.Stream(player), raw)
	if err != nil || last.Backlog == 0 {
		return last.Events, err
	}
	for entry, err := range l.Read(ctx, player, seq-uint64(last.Backlog), seq) {
		if err != nil {
			return nil, err
		}
		last.Events = entry.Events
	}
	return last.Events, nil
}

func (l *Log) at(ctx context.Context, stream int, seq uint64) (*stored, error) {
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{Seq: seq})
	if raw == nil && err == nil {
		err = l.unreadable(stream, seq, errors.New("it is missing"))
	}
	return raw, err
}

// message decodes a message or, if it counts pieces, the one that they make up.
// Its Backlog then counts the pieces too.
func (l *Log) message(ctx context.Context, stream int, raw *stored) (message, error) {
	m, err := decode(raw.Data)
	if pieces := m.Pieces; err == nil && pieces > 0 {
		var text []byte
		for seq := raw.Seq - uint64(pieces); seq < raw.Seq; seq++ {
			piece, err := l.at(ctx, stream, seq)
			if err != nil {
				return message{}, err
			}
			m, _ = decode(piece.Data) // damage shows when the whole is decoded
			text = append(text, m.Piece...)
		}
		if m, err = decode(text); m.Backlog > 0 {
			m.Backlog += pieces
		}
	}
	if err != nil {
		return message{}, l.unreadable(stream, raw.Seq, err)
	}
	return m, nil
}

// assembler makes records of a stream's messages. Those of one record are adjacent.
type assembler struct {
	log     *Log
	stream  int
	skimmer *skimmer // nil unless entries may be shallow
	backlog Record
}

// add returns the record that ends in a message, or nil if more is to come.
func (a *assembler) add(ctx context.Context, raw *stored) (*Entry, error) {
	if a.skimmer != nil {
		if entry := a.skimmer.skim(raw.Data); entry != nil {
			entry.Stream, entry.Seq, entry.Stored = a.stream, raw.Seq, raw.Time
			return entry, nil
		}
	}
	m, err := a.log.message(ctx, a.stream, raw)
	if err != nil {
		a.backlog = Record{}
		return nil, err
	}
	if (m.Continued || m.Backlog > 0) && a.backlog.Player == m.Player {
		m.Events = append(a.backlog.Events, m.Events...)
	}
	if a.backlog = (Record{}); m.Continued {
		a.backlog = m.Record
		return nil, nil
	}
	return &Entry{Record: m.Record, Stream: a.stream, Seq: raw.Seq, Stored: raw.Time}, nil
}

func (l *Log) unreadable(stream int, seq uint64, cause error) error {
	return fmt.Errorf("%w at sequence %d of stream %s: %w", ErrUnreadable, seq, l.StreamName(stream), cause)
}
