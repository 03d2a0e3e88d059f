package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/idlewell/idlewell/internal/store/archive"
)

// ErrArchived means that a record is in the archive, which a [Log.Recent] does not read.
var ErrArchived = errors.New("the record is archived")

// Recent returns the same log, as far as it is in the streams. It never reads the archive. Its Read and Replay
// also yield checkpoints, and a Read from the start may leave out records that one of those stands in for.
func (l *Log) Recent() *Log {
	recent := *l
	recent.isRecent = true
	return &recent
}

func (l *Log) mark(ctx context.Context, stream int) (archive.Mark, error) {
	return archive.Of(l, stream).Mark(ctx)
}

// archived yields a stream's archived records past a sequence: a player's, or everyone's for "".
// The skimmer may be nil.
func (l *Log) archived(
	ctx context.Context, stream int, mark archive.Mark, after uint64, player string, skimmer *skimmer,
) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		var decoder Decoder
		var players []string
		if player != "" {
			players = []string{player}
		}
		for m, err := range archive.Read(ctx, mark, after, players...) {
			var entry *Entry
			if err == nil {
				entry, err = decodeArchived(m, &decoder, skimmer)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if entry == nil {
				continue
			}
			entry.Stream, entry.Seq, entry.Stored = stream, m.Seq, time.Unix(0, m.Stored)
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// decodeArchived returns the record that ends in a message, or nil if more is to come.
func decodeArchived(m archive.Message, decoder *Decoder, skimmer *skimmer) (*Entry, error) {
	if skimmer != nil {
		if entry := skimmer.skim(m.Body); entry != nil {
			return entry, nil
		}
	}
	record, err := decoder.Decode(m.Body)
	if err != nil {
		return nil, fmt.Errorf("the archived record at sequence %d: %w", m.Seq, err)
	}
	if record == nil {
		return nil, nil
	}
	return &Entry{Record: *record}, nil
}

// archivedAt is RecordAt for a record that the stream does not give. If no trim explains that, it returns the cause.
func (l *Log) archivedAt(ctx context.Context, player string, seq uint64, cause error) (Record, error) {
	mark, err := l.mark(ctx, l.Stream(player))
	switch {
	case err != nil:
		return Record{}, err
	case seq > mark.Through:
		return Record{}, cause
	case l.isRecent:
		return Record{}, ErrArchived
	}
	for entry, err := range l.archived(ctx, l.Stream(player), mark, 0, player, nil) {
		if err != nil {
			return Record{}, err
		}
		if entry.Seq == seq {
			return entry.Record, nil
		}
	}
	return Record{}, cause
}
