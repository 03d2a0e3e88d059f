package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/archive"
)

const (
	readBatch      = 500
	readBatchBytes = 4 << 20
)

// Last returns a player's last record, or nil. It shows every append that was
// acknowledged before the call. Of a record above 1 MiB it has only the last event.
// It may be a checkpoint, which has the version, rules and schedule of the record before it.
func (l *Log) Last(ctx context.Context, player string) (*Entry, error) {
	stream, subject := l.place(player)
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: subject})
	for raw != nil {
		records := assembler{log: l, stream: stream}
		if entry, err := records.add(ctx, raw); entry != nil || err != nil {
			return entry, err
		}
		raw, err = l.beforeCut(ctx, stream, raw)
	}
	return nil, err
}

// beforeCut returns the player's last message from before a cut record, or nil.
// The record's first message names it, as the condition of the write.
func (l *Log) beforeCut(ctx context.Context, stream int, part *stored) (*stored, error) {
	for {
		after, err := strconv.ParseUint(part.HeaderValue(jetstream.ExpectedLastSubjSeqHeader), 10, 64)
		switch {
		case err == nil && after == 0:
			return nil, nil
		case err == nil:
			return l.at(ctx, stream, after)
		case part.Seq == 1:
			return nil, l.unreadable(stream, part.Seq, spoilt{errors.New("no record starts there")})
		}
		previous, err := l.at(ctx, stream, part.Seq-1)
		if err != nil {
			return nil, err
		}
		if previous.Subject != part.Subject {
			return nil, l.unreadable(stream, part.Seq, spoilt{errors.New("no record starts there")})
		}
		part = previous
	}
}

// Read yields a player's records with sequences from first to last, in order.
// A record must exist at last. After an error it yields no more.
// It reads the archive if need be, and passes over checkpoints.
func (l *Log) Read(ctx context.Context, player string, first, last uint64) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		r := reading{log: l, player: player, next: max(first, 1), last: last, isFromStart: first == 0}
		if !r.readFrom(ctx, r.anyReplica, yield) {
			r.isSure = true
			r.readFrom(ctx, r.leader, yield)
		}
	}
}

// reading is a Read in progress. It takes batches from any replica, which is
// quick. That replica may lag or be damaged, so from the first thing amiss it asks the leader.
type reading struct {
	log    *Log
	player string
	// next is the sequence after the last record yielded, and version is that of its last event.
	next, last  uint64
	version     int64
	isFromStart bool
	// isSure says that the messages come from the leader, so there is nobody else to ask.
	isSure bool
}

// readFrom reports whether the reading has ended.
func (r *reading) readFrom(ctx context.Context, get getMessages, yield func(*Entry, error) bool) bool {
	records := assembler{log: r.log, stream: r.log.Stream(r.player)}
	for from := r.next; from <= r.last; {
		batch, err := get(ctx, from)
		// The mark is read after the batch, so it covers any trim that the batch has felt.
		var mark archive.Mark
		if err == nil && !r.log.isRecent {
			mark, err = r.log.mark(ctx, records.stream)
		}
		switch {
		case err != nil:
			yield(nil, err)
			return true
		case mark.Through >= from:
			return !r.readArchive(ctx, mark, yield) || r.readFrom(ctx, get, yield)
		case len(batch) == 0:
			return false
		}
		for _, raw := range batch {
			if raw.Seq > r.last {
				return false
			}
			from = raw.Seq + 1
			entry, err := records.add(ctx, raw)
			switch {
			case err != nil:
				yield(nil, err)
				return true
			case entry == nil || r.isBeforeBase(entry):
			case !r.isSure && !r.follows(entry):
				return false
			case !r.take(entry, yield):
				return true
			}
		}
	}
	return r.next > r.last
}

// readArchive reports whether the reading goes on.
func (r *reading) readArchive(ctx context.Context, mark archive.Mark, yield func(*Entry, error) bool) bool {
	for entry, err := range r.log.archived(ctx, r.log.Stream(r.player), mark, r.next-1, r.player, nil) {
		if err != nil {
			yield(nil, err)
			return false
		}
		if entry.Seq > r.last || !r.take(entry, yield) {
			return false
		}
	}
	r.next = mark.Through + 1
	return true
}

// take reports whether the reading goes on.
func (r *reading) take(entry *Entry, yield func(*Entry, error) bool) bool {
	r.next, r.version = entry.Seq+1, entry.Events[len(entry.Events)-1].Version
	return entry.Checkpoint != nil && !r.log.isRecent || yield(entry, nil)
}

// isBeforeBase reports whether an entry may lie between a trim and the player's checkpoint. If none comes, the leader
// is asked for all.
func (r *reading) isBeforeBase(entry *Entry) bool {
	return r.log.isRecent && !r.isSure && r.isFromStart && r.version == 0 && !record.IsBase(&entry.Record)
}

// follows reports whether nothing can be missing before an entry.
func (r *reading) follows(entry *Entry) bool {
	if r.version == 0 && !r.isFromStart {
		return entry.Seq == r.next
	}
	return r.log.isRecent && r.version == 0 && record.IsBase(&entry.Record) || record.Follows(&entry.Record, r.version)
}

// getMessages returns some of a player's messages, from a sequence on.
type getMessages func(ctx context.Context, from uint64) ([]*stored, error)

func (r *reading) anyReplica(ctx context.Context, from uint64) ([]*stored, error) {
	stream, subject := r.log.place(r.player)
	request := getRequest{Seq: from, NextFor: subject, Batch: readBatch, MaxBytes: readBatchBytes}
	return r.log.askAnyReplica(ctx, r.log.StreamName(stream), request), nil
}

func (r *reading) leader(ctx context.Context, from uint64) ([]*stored, error) {
	stream, subject := r.log.place(r.player)
	raw, err := r.log.askLeader(ctx, r.log.StreamName(stream), getRequest{Seq: from, NextFor: subject})
	if raw == nil && err == nil {
		err = fmt.Errorf("%s has no record from sequence %d on", subject, from)
	}
	return []*stored{raw}, err
}

// Events returns all events of the record that ends at seq.
func (l *Log) Events(ctx context.Context, player string, seq uint64) ([]event.Event, error) {
	found, err := l.RecordAt(ctx, player, seq)
	return found.Events, err
}

// RecordAt returns a player's record at a sequence.
func (l *Log) RecordAt(ctx context.Context, player string, seq uint64) (Record, error) {
	found, err := l.Recent().recordAt(ctx, player, seq)
	if errors.Is(err, ErrDamaged) {
		return l.archivedAt(ctx, player, seq, err)
	}
	return found, err
}

func (l *Log) recordAt(ctx context.Context, player string, seq uint64) (Record, error) {
	raw, err := l.at(ctx, l.Stream(player), seq)
	if err != nil {
		return Record{}, err
	}
	last, err := l.message(ctx, l.Stream(player), raw)
	if err != nil || last.Backlog == 0 {
		return last.Record, err
	}
	for entry, err := range l.Read(ctx, player, seq-uint64(last.Backlog), seq) {
		if err != nil {
			return Record{}, err
		}
		last.Events = entry.Events
	}
	return last.Record, nil
}

func (l *Log) at(ctx context.Context, stream int, seq uint64) (*stored, error) {
	raw, err := l.askLeader(ctx, l.StreamName(stream), getRequest{Seq: seq})
	if raw == nil && err == nil {
		err = l.unreadable(stream, seq, spoilt{errors.New("it is missing")})
	}
	return raw, err
}

func (l *Log) unreadable(stream int, seq uint64, cause error) error {
	return fmt.Errorf("%w at sequence %d of stream %s: %w", ErrUnreadable, seq, l.StreamName(stream), cause)
}
