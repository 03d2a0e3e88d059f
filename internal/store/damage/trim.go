package damage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/outage"
)

// mostGaps bounds the empty sequences that the broker is asked to list.
const mostGaps = 1 << 20

// archive returns the stream that is examined. That of the rules never has a mark.
func (e *examination) archive() archive.Stream {
	return archive.Of(e.log, slices.Index(streamNames(e.log), e.stream))
}

// findTrim returns the mark that the stream's totals must be read by. It asks the broker only if the stream's start
// has moved.
func (e *examination) findTrim(ctx context.Context, known Census) (archive.Mark, error) {
	stream, state := e.archive(), &e.info.State
	// A stream that has gone back in time has messages again that were trimmed, and lacks the checkpoints for them.
	var noted archive.Mark
	if !known.Trim.IsPending(state) {
		noted = known.Trim
	}
	if !stream.MayHaveMark(e.info) || state.FirstSeq == known.First {
		return noted, nil
	}
	mark, err := stream.Mark(ctx)
	// A server that no longer leads may have answered, and not the one whose totals these are.
	leader := jsapi.Leader(e.info)
	if err == nil && leader != "" && state.FirstSeq > max(known.First, mark.Through+1) {
		mark, err = stream.MarkAt(ctx, leader, state.LastSeq)
	}
	if noted.Through > mark.Through {
		return noted, err
	}
	return mark, err
}

// isOvertaken reports whether a trim may have come since the totals were taken, and removed the tombstones that
// would explain them.
func (e *examination) isOvertaken(ctx context.Context) (bool, error) {
	now, err := jsapi.Info(ctx, e.js, e.stream, jsapi.Details{})
	return err == nil && e.archive().MayHaveMark(now) && now.State.FirstSeq != e.info.State.FirstSeq, err
}

// since returns what is known of the part of a stream that a trim has left.
func (c Census) since(trim archive.Mark) Census {
	if trim.Through > 0 && c.Through <= trim.Through {
		c = Census{Through: trim.Counted, Absent: trim.Absent}
	}
	c.First = max(c.First, trim.Through+1)
	return c
}

// Furthest returns the latest mark that the stream is known to have had.
func (c Census) Furthest() archive.Mark {
	if c.LostTrim.Through > c.Trim.Through {
		return c.LostTrim
	}
	return c.Trim
}

// lastMark returns how far a stream is archived, even if the stream has lost its marks or is gone.
// Its Seq is that of the stream's own last mark.
func lastMark(ctx context.Context, log *eventlog.Log, index int, register *Register) (archive.Mark, error) {
	mark := register.Streams[log.StreamName(index)].Furthest()
	info, err := jsapi.Info(ctx, log.JetStream(), log.StreamName(index), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return mark, nil
	} else if err != nil {
		return mark, err
	}
	own, err := archive.Of(log, index).Mark(ctx)
	if err != nil {
		return mark, err
	}
	if own.URL != "" && own.Through >= mark.Through {
		mark = own
	}
	mark.Seq = own.Seq
	if mark.URL == "" || mark.Sealed || info.State.FirstSeq <= mark.Through+1 {
		return mark, nil
	}
	files, err := archive.Open(mark)
	if err != nil {
		return mark, err
	}
	return files.Extended(ctx, info.State.FirstSeq)
}

// Marks returns how far each stream is archived, by the log's word and the register's. Each Seq is that of the
// stream's own last mark.
func Marks(ctx context.Context, log *eventlog.Log) ([]archive.Mark, error) {
	epoch, _, err := presentEpoch(ctx, log)
	if err != nil {
		return nil, err
	}
	register, err := load(ctx, log, epoch)
	marks := make([]archive.Mark, log.Layout().Streams)
	for index := 0; index < len(marks) && err == nil; index++ {
		marks[index], err = lastMark(ctx, log, index, register)
	}
	return marks, err
}

// Voucher says, for one who is about to trim a stream, that nothing is lost.
type Voucher struct {
	Log    *eventlog.Log
	Epoch  string
	Stream int
}

// Vouch fails unless the log is still in the epoch, and is not known to lack anything. It notes the stream's census in
// the register, and returns it with the server that it is of.
func (v Voucher) Vouch(ctx context.Context) (census Census, leader string, err error) {
	register, err := load(ctx, v.Log, v.Epoch)
	if err != nil {
		return census, "", err
	}
	e := &examination{js: v.Log.JetStream(), log: v.Log, stream: v.Log.StreamName(v.Stream), register: register}
	census, losses, err := e.runSettled(ctx)
	if err := cmp.Or(err, checkEpoch(ctx, v.Log, v.Epoch)); err != nil {
		return census, "", err
	}
	if losses = Distinct(Join(register.Losses, losses)); len(losses) > 0 {
		return census, "", fmt.Errorf("%w: %s", eventlog.ErrDamaged, Describe(losses))
	}
	_, err = update(ctx, v.Log, v.Epoch, func(r *Register) bool {
		return r.Epoch == v.Epoch && r.advance(e.stream, census)
	})
	return census, jsapi.Leader(e.info), err
}

// Cover is Vouch for a trim up to a sequence. It also fails if the broker counts a message there that is not among
// those read, as it does with one whose checksum is wrong. It returns the mark with its figures.
func (v Voucher) Cover(ctx context.Context, mark archive.Mark, through uint64, read []uint64) (archive.Mark, error) {
	census, leader, err := v.Vouch(ctx)
	if err != nil {
		return mark, err
	}
	info, err := v.describeGaps(ctx)
	if err != nil {
		return mark, err
	}
	if jsapi.Leader(info) != leader {
		return mark, fmt.Errorf("stream %s: %w: its leader has changed", info.Config.Name, outage.ErrInterrupted)
	}
	// With more gaps than can be listed, such a message shows only as a hole after the trim.
	held := uint64(len(read))
	if info.State.NumDeleted <= len(info.State.Deleted) {
		held, err = countHeld(info, mark.Through+1, through, read)
	}
	mark.Through, mark.Removed = through, mark.Removed+held
	mark.Counted, mark.Absent = census.Through, census.Absent
	return mark, err
}

// describeGaps returns the stream's status, with a list of its gaps unless they are too many.
func (v Voucher) describeGaps(ctx context.Context) (*jetstream.StreamInfo, error) {
	js, stream := v.Log.JetStream(), v.Log.StreamName(v.Stream)
	info, err := jsapi.Info(ctx, js, stream, jsapi.Details{})
	if err != nil || info.State.NumDeleted > mostGaps {
		return info, err
	}
	return jsapi.Info(ctx, js, stream, jsapi.Details{Gaps: true})
}

// countHeld counts a stream's messages from first to last, which must all be among those read.
func countHeld(info *jetstream.StreamInfo, first, last uint64, read []uint64) (held uint64, err error) {
	for seq := max(first, info.State.FirstSeq); seq <= last; seq++ {
		if _, isGap := slices.BinarySearch(info.State.Deleted, seq); isGap {
			continue
		}
		if _, isRead := slices.BinarySearch(read, seq); !isRead {
			return 0, fmt.Errorf("%w: stream %s counts a message at sequence %d that cannot be read; %s",
				eventlog.ErrDamaged, info.Config.Name, seq, Advice)
		}
		held++
	}
	return held, nil
}

// runSettled is run for one who may write. It first finishes a trim that is under way, or was cut short.
func (e *examination) runSettled(ctx context.Context) (Census, []Loss, error) {
	census, losses, err := e.run(ctx)
	if err != nil || e.pending == nil {
		return census, losses, err
	}
	if err := e.archive().Trim(ctx, *e.pending); err != nil {
		return census, nil, err
	}
	if census, losses, err = e.run(ctx); err == nil && e.pending != nil {
		err = fmt.Errorf("stream %s: %w by a trim", e.stream, outage.ErrInterrupted)
	}
	return census, losses, err
}
