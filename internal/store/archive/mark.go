// Package archive holds the old part of a log, in files outside the broker.
//
// A stream's mark says how far it is archived, and names the newest file. Each file's name has that of the one
// before. A file counts only once a mark leads to it, and nothing is trimmed that no mark covers.
package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const (
	markFormat = 1
	// trimTimeout is longer than a request's, as the broker answers only when it has deleted the files.
	trimTimeout = 5 * time.Second
)

// ErrRaced means that another process changed a mark or a file first.
var ErrRaced = errors.New("another process changed the archive meanwhile")

// Mark says how far a stream is archived. The zero value is that of a stream with no archive.
type Mark struct {
	Format int `json:"format"`
	// URL is the archive's, and Folder is the stream's place in it.
	URL    string `json:"url"`
	Folder string `json:"folder"`
	// Head is the name of the newest file, or "".
	Head string `json:"head,omitempty"`
	// Sealed says that a repair has gone on from Head, so that no file which follows it now can ever count.
	Sealed bool `json:"sealed,omitempty"`
	// Erased lists the players whom the files may still hold. Readers pass over their records.
	Erased []string `json:"erased,omitempty"`
	// Through is the last sequence to trim, and Time is when that was stored, in Unix milliseconds.
	Through uint64 `json:"through"`
	Time    int64  `json:"time,omitempty"`
	// Removed counts the messages of all trims so far, which tells the gap that they leave from a loss.
	Removed uint64 `json:"removed"`
	// Counted and Absent are a census from just before the trim. It stands in for the tombstones that are trimmed.
	Counted uint64 `json:"counted"`
	Absent  uint64 `json:"absent"`

	// Seq is that of the mark's own message.
	Seq uint64 `json:"-"`
}

// Stream is one stream of a game's log.
//
// Its mark is a message in the stream itself. So every replica has it before the trim that it allows, and it goes
// wherever the records go, in a restore or with an old copy of a disk.
type Stream struct {
	JS    jetstream.JetStream
	Game  string
	Index int
}

// Log is what a Stream needs of eventlog.Log.
type Log interface {
	JetStream() jetstream.JetStream
	Game() string
}

// Of returns one of a log's streams, counted from 0.
func Of(log Log, index int) Stream { return Stream{log.JetStream(), log.Game(), index} }

func (s Stream) name() string { return storage.LogStream(s.Game, s.Index) }

func (s Stream) subject() string { return storage.MarkSubject(s.Game, s.Index) }

// MayHaveMark reports whether a stream takes marks, given its status.
func (s Stream) MayHaveMark(info *jetstream.StreamInfo) bool {
	return slices.Contains(info.Config.Subjects, s.subject())
}

// Mark asks the stream's leader for the last one.
func (s Stream) Mark(ctx context.Context) (Mark, error) {
	message, err := jsapi.Get(ctx, s.JS, s.name(), jsapi.Query{LastFor: s.subject()})
	if message == nil {
		return Mark{}, err
	}
	return s.decode(message.Data, message.Seq)
}

// MarkAt is Mark as one server has it, up to a sequence. It takes a second.
func (s Stream) MarkAt(ctx context.Context, replica string, last uint64) (mark Mark, err error) {
	marks := jsapi.Range{Stream: s.name(), Replica: replica, Subject: s.subject(), Last: last}
	for msg, err := range jsapi.Scan(ctx, s.JS, marks) {
		if err == nil {
			mark, err = s.decode(msg.Data, jsapi.Seq(msg))
		}
		if err != nil {
			return Mark{}, err
		}
	}
	return mark, nil
}

// decode takes a mark that is spoilt for one that is lost, as the register and a repair deal with both alike.
func (s Stream) decode(data []byte, seq uint64) (mark Mark, _ error) {
	if json.Unmarshal(data, &mark) != nil {
		mark = Mark{}
	}
	if mark.Format > markFormat {
		return Mark{}, fmt.Errorf(
			"stream %s is archived in format %d, and this release reads up to %d; upgrade idlewell",
			s.name(), mark.Format, markFormat)
	}
	mark.Seq = seq
	return mark, nil
}

// Save stores a mark in place of the one at its Seq, or fails with ErrRaced.
func (s Stream) Save(ctx context.Context, mark Mark) (Mark, error) {
	if err := s.prepare(ctx); err != nil {
		return mark, err
	}
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	mark.Format, mark.Erased = markFormat, slices.Compact(slices.Sorted(slices.Values(mark.Erased)))
	data, _ := json.Marshal(mark) // numbers and strings
	ack, err := s.JS.Publish(ctx, s.subject(), data, jetstream.WithExpectLastSequencePerSubject(mark.Seq))
	if storage.IsConflict(err) {
		return mark, ErrRaced
	}
	if err != nil {
		return mark, fmt.Errorf("marking stream %s: %w", s.name(), err)
	}
	mark.Seq = ack.Sequence
	return mark, nil
}

// Change stores the last mark again, with a change, if there is one. Any Save that was based on it then fails.
func (s Stream) Change(ctx context.Context, change func(*Mark)) (Mark, error) {
	for {
		mark, err := s.Mark(ctx)
		if err == nil && mark.URL != "" {
			change(&mark)
			mark, err = s.Save(ctx, mark)
		}
		if !errors.Is(err, ErrRaced) {
			return mark, err
		}
	}
}

// prepare lets the stream take marks, and keeps away the releases that would take a trim for a loss.
func (s Stream) prepare(ctx context.Context) error {
	rules, err := jsapi.Info(ctx, s.JS, storage.RulesStream(s.Game), jsapi.Details{})
	if err != nil {
		return err
	}
	if format := strconv.Itoa(storage.ArchivedLayout); rules.Config.Metadata[storage.FormatKey] != format {
		rules.Config.Metadata[storage.FormatKey] = format
		if _, err := s.JS.UpdateStream(ctx, rules.Config); err != nil {
			return err
		}
	}
	info, err := jsapi.Info(ctx, s.JS, s.name(), jsapi.Details{})
	if err != nil || s.MayHaveMark(info) {
		return err
	}
	info.Config.Subjects = append(info.Config.Subjects, s.subject())
	_, err = s.JS.UpdateStream(ctx, info.Config)
	return err
}

// Trim removes the messages that a mark covers, which must be in the stream. Anyone may do so, any number of times.
func (s Stream) Trim(ctx context.Context, mark Mark) error {
	ctx, cancel := context.WithTimeout(ctx, trimTimeout)
	defer cancel()
	stream, err := s.JS.Stream(ctx, s.name())
	if err == nil && mark.IsPending(&stream.CachedInfo().State) {
		err = stream.Purge(ctx, jetstream.WithPurgeSequence(mark.Through+1))
	}
	if err != nil {
		return fmt.Errorf("trimming stream %s: %w", s.name(), err)
	}
	return nil
}

// IsPending reports whether a stream still has messages that the mark covers.
func (m Mark) IsPending(state *jetstream.StreamState) bool {
	return m.Through > 0 && state.FirstSeq <= m.Through
}

// HasAfter reports whether the archive may hold a record past a sequence.
func (m Mark) HasAfter(seq uint64) bool {
	head, isFile := parseName(m.Head)
	return isFile && head.Last > seq
}
