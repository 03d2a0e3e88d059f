package eventlog

import (
	"context"
	"errors"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
)

// Decoder makes records of messages that were read by other means than a Log,
// such as from one replica or from a broker's files. The zero value is ready.
type Decoder struct {
	backlog backlog
	pieces  [][]byte
}

// Decode takes the body of a stream's next message. It returns the record that
// ends there, or nil if more is to come. An error is ErrDamaged unless the format is newer.
func (d *Decoder) Decode(body []byte) (*Record, error) {
	m, err := decode(body)
	if err == nil && m.Piece != nil {
		d.pieces = append(d.pieces, m.Piece)
		return nil, nil
	}
	if err == nil && m.Pieces > 0 {
		m, err = decode(slices.Concat(d.pieces[max(len(d.pieces)-m.Pieces, 0):]...))
	}
	d.pieces = nil
	if err == nil && m.Pieces > 0 {
		err = spoilt{errors.New("its pieces make no record")}
	}
	if err != nil {
		d.backlog = backlog{}
		return nil, err
	}
	return d.backlog.add(&m), nil
}

// backlog holds the leading events of a record until its last message comes.
type backlog struct {
	player string
	events []event.Event
}

// add returns the record that a message ends, or nil.
func (b *backlog) add(m *message) *Record {
	if m.Piece != nil {
		return nil
	}
	if (m.Continued || m.Backlog > 0) && b.player == m.Player {
		// A record that was cut has the same versions as the one that took its place.
		first := m.Events[0].Version
		earlier := slices.DeleteFunc(b.events, func(e event.Event) bool { return e.Version >= first })
		m.Events = append(earlier, m.Events...)
	}
	if m.Continued {
		*b = backlog{m.Player, m.Events}
		return nil
	}
	*b = backlog{}
	return &m.Record
}

// assembler makes entries of a stream's messages. Those of one record are adjacent.
type assembler struct {
	log     *Log
	stream  int
	skimmer *skimmer // nil unless entries may be shallow
	backlog backlog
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
		a.backlog = backlog{}
		return nil, err
	}
	record := a.backlog.add(&m)
	if record == nil {
		return nil, nil
	}
	return &Entry{Record: *record, Stream: a.stream, Seq: raw.Seq, Stored: raw.Time}, nil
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
		m, err = decode(text)
		if m.Backlog > 0 {
			m.Backlog += pieces
		}
	}
	if err != nil {
		return message{}, l.unreadable(stream, raw.Seq, err)
	}
	return m, nil
}
