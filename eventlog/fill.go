package eventlog

import (
	"context"
	"iter"

	"github.com/nats-io/nats.go"
)

// Fill appends records, in order, to players who have none yet, as the last step of [Log.Replace] does. It is many
// times quicker than Append, as one write holds hundreds of them, and several of a player. After an error, any
// number of the first records may have been stored.
func (l *Log) Fill(ctx context.Context, records iter.Seq[*Record]) error {
	f := filler{log: l, last: map[string]uint64{}, batches: make([]fillBatch, l.layout.Streams)}
	for record := range records {
		if err := f.add(ctx, record); err != nil {
			return err
		}
	}
	for stream := range f.batches {
		if err := f.flush(ctx, stream); err != nil {
			return err
		}
	}
	return nil
}

type filler struct {
	log *Log
	// last holds the sequence of each player's last record that is stored.
	last    map[string]uint64
	batches []fillBatch
}

// fillBatch is one stream's next write.
type fillBatch struct {
	messages []*nats.Msg
	size     int
	// lastAt holds the index of each player's last message.
	lastAt map[string]int
}

func (f *filler) add(ctx context.Context, record *Record) error {
	bodies, err := f.log.encode(record)
	if err != nil {
		return err
	}
	stream, subject := f.log.place(record.Player)
	batch := &f.batches[stream]
	_, isInBatch := batch.lastAt[record.Player]
	replaces := record.IsTombstone() && (isInBatch || f.last[record.Player] > 0)
	if replaces || len(bodies) > 1 {
		if err := f.flush(ctx, stream); err != nil {
			return err
		}
		f.last[record.Player], err = f.log.AppendAlone(ctx, record, f.last[record.Player])
		return err
	}

	// The broker takes a condition only on a subject's first message in a batch, and that one guards them all.
	message := &nats.Msg{Subject: subject, Data: bodies[0]}
	if !isInBatch {
		message.Header = expecting(f.last[record.Player])
	}
	if batch.lastAt == nil {
		batch.lastAt = map[string]int{}
	}
	batch.lastAt[record.Player] = len(batch.messages)
	batch.messages = append(batch.messages, message)
	batch.size += len(message.Data)
	if len(batch.messages) < maxGroupSize && batch.size < maxGroupBytes {
		return nil
	}
	return f.flush(ctx, stream)
}

func (f *filler) flush(ctx context.Context, stream int) error {
	batch := f.batches[stream]
	f.batches[stream] = fillBatch{}
	if len(batch.messages) == 0 {
		return nil
	}
	end, err := f.log.publish(ctx, batch.messages...)
	if err != nil {
		return err
	}
	for player, at := range batch.lastAt {
		f.last[player] = end - uint64(len(batch.messages)-1-at)
	}
	return nil
}
