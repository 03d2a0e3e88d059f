package damage

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// firstCensusLimit is the most messages that are read to explain the gaps of a
// stream that has no census yet. Those of a longer one are taken on trust.
const firstCensusLimit = 250_000

// examination holds one stream's leader against what is known of the stream. It changes nothing.
type examination struct {
	js     jetstream.JetStream
	log    *eventlog.Log
	stream string
	// register and acknowledged must be from before the examination starts.
	register     *Register
	acknowledged uint64
	witness      *witness
	// isMarked says that a repair or a restore is unfinished, and has made gaps of its own.
	isMarked bool

	info *jetstream.StreamInfo
	// pending is the mark of a trim that is unfinished, or nil. Until then the totals cannot show a hole.
	pending *archive.Mark
}

// run returns the stream's census and what it has lost. With a loss of only the
// leader's copy, or of a tail, the census is the one that was known.
func (e *examination) run(ctx context.Context) (census Census, losses []Loss, err error) {
	known, isKnown := e.register.Streams[e.stream]
	e.info, err = jsapi.Info(ctx, e.js, e.stream, jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		reached := max(known.Through, e.acknowledged)
		loss := Loss{Kind: Missing, Stream: e.stream, First: known.Trim.Through + 1, Last: reached}
		loss.Messages = reached - known.Absent - known.Trim.Removed
		err := e.attribute(ctx, &loss, latest(&loss))
		return known, []Loss{loss}, err
	} else if err != nil {
		return known, nil, err
	}
	trim, err := e.findTrim(ctx, known)
	if err != nil {
		return known, nil, err
	}
	census, e.pending = censusOf(&e.info.State, trim), nil
	if trim.IsPending(&e.info.State) {
		e.pending = &trim
	}
	// A restore or a repair leaves gaps that nothing in the stream explains.
	if !isKnown && (e.register.Epoch != "" || e.info.State.Msgs > firstCensusLimit) {
		known = census
	}
	hole, err := e.findHole(ctx, known.since(trim), census)
	if err != nil {
		return known, nil, err
	}
	if hole != nil && e.register.find(hole) != hole {
		if isOvertaken, err := e.isOvertaken(ctx); err != nil {
			return known, nil, err
		} else if isOvertaken {
			return e.run(ctx)
		}
	}
	setback, err := e.findSetback(ctx, known, census)
	if err != nil {
		return known, nil, err
	}
	if e.pending != nil || setback != nil || hole != nil && hole.Replica != "" {
		census = known
	}
	for _, loss := range []*Loss{setback, hole} {
		if loss != nil {
			losses = append(losses, *loss)
		}
	}
	return census, losses, nil
}

// findSetback looks for a stream that has gone back in time.
func (e *examination) findSetback(ctx context.Context, known, now Census) (*Loss, error) {
	if reached := max(known.Through, e.acknowledged); now.Through < reached {
		kept := max(now.Through, known.Furthest().Through) // what is archived is not lost
		loss := &Loss{Kind: Tail, Stream: e.stream, Messages: reached - kept, First: kept + 1, Last: reached}
		if noted := e.register.find(loss); noted != nil {
			return noted, nil
		}
		return loss, e.attribute(ctx, loss, latest(loss))
	}
	isRefilled := func(loss Loss) bool {
		return loss.Kind == Tail && loss.Stream == e.stream && known.Through <= loss.Last
	}
	if known.Time == 0 || known.Time == now.Time || slices.ContainsFunc(e.register.Losses, isRefilled) {
		return nil, nil
	}
	message, err := jsapi.Get(ctx, e.js, e.stream, jsapi.Query{Seq: known.Through})
	if message == nil || message.Time.UnixNano() == known.Time {
		return nil, err
	}
	return &Loss{Kind: Rewound, Stream: e.stream, Last: now.Through}, nil
}

// latest returns those of a loss's sequences that a witness can remember.
func latest(loss *Loss) (seqs []uint64) {
	for seq := max(loss.First, loss.Last-min(loss.Last, witnessed)); seq <= loss.Last; seq++ {
		seqs = append(seqs, seq)
	}
	return seqs
}

// findHole looks for empty sequences that no erasure explains.
func (e *examination) findHole(ctx context.Context, known, now Census) (*Loss, error) {
	if now.Absent <= known.Absent || e.isMarked || e.pending != nil {
		return nil, nil
	}
	loss := &Loss{Kind: Hole, Stream: e.stream, Replica: jsapi.Leader(e.info), Absent: now.Absent}
	if noted := e.register.find(loss); noted != nil && noted.Absent == now.Absent {
		return noted, nil
	}
	lost, err := e.unexplained(ctx, known, now)
	if err != nil || lost == 0 {
		return nil, err
	}
	loss.Messages = lost
	loss.First, loss.Last = max(known.First, 1), now.Through
	gaps := e.listGaps(ctx, known)
	if uint64(len(gaps)) >= lost {
		loss.First, loss.Last = gaps[0], gaps[len(gaps)-1]
	}
	return loss, e.attribute(ctx, loss, gaps)
}

// unexplained returns how many more sequences are empty than the erasures since a census have emptied.
func (e *examination) unexplained(ctx context.Context, known, now Census) (uint64, error) {
	lost := now.Absent - known.Absent
	first, err := e.firstAfter(ctx, known, now)
	if err != nil {
		return 0, err
	}
	// The census may have come between a tombstone and the removal that it causes.
	var straddling uint64
	since := jsapi.Range{
		Stream: e.stream, Replica: jsapi.Leader(e.info), First: min(first, known.Through), Last: now.Through,
		HeadersOnly: true,
	}
	for msg, err := range jsapi.Scan(ctx, e.js, since) {
		if err != nil {
			return 0, err
		}
		if msg.Header.Get(jetstream.MsgRollup) == "" {
			continue
		}
		removed, err := strconv.ParseUint(msg.Header.Get(storage.ReplacesHeader), 10, 64)
		if err != nil {
			removed = math.MaxUint64 // a fence, or an earlier release's tombstone, which does not say
		}
		switch {
		case known.isBefore(msg):
			lost -= min(removed, lost)
		case jsapi.Seq(msg) < known.Through: // the census has counted it
		case err == nil:
			straddling = removed
		default:
			lost = 0
		}
		if lost == 0 {
			break
		}
	}
	if lost == straddling {
		return 0, nil
	}
	return lost, nil
}

// isBefore reports whether a message that a scan yielded was stored after the census.
func (c Census) isBefore(msg *nats.Msg) bool {
	meta, _ := msg.Metadata() // the scan has read it once
	return meta.Sequence.Stream > c.Through || c.Time != 0 && meta.Timestamp.UnixNano() > c.Time
}

// firstAfter returns the first sequence that may have been written since a census.
// A stream that has lost its tail uses sequences again, so the messages' times decide.
func (e *examination) firstAfter(ctx context.Context, known, now Census) (uint64, error) {
	if known.Time == 0 {
		return known.Through + 1, nil
	}
	low, high := uint64(1), min(known.Through, now.Through)+1
	// The search starts at the end, where it nearly always stops.
	for seq := high - 1; low < high; seq = low + (high-low)/2 {
		message, err := jsapi.Get(ctx, e.js, e.stream, jsapi.Query{Seq: seq, NextFor: ">"})
		if err != nil {
			return 0, err
		}
		if message != nil && message.Time.UnixNano() <= known.Time {
			low = seq + 1
		} else {
			high = seq
		}
	}
	return low, nil
}

// listGaps returns the stream's empty sequences in order, or none if they are too many to list.
func (e *examination) listGaps(ctx context.Context, known Census) []uint64 {
	first := max(known.First, 1)
	if e.info.State.LastSeq-e.info.State.Msgs > first+mostGaps {
		return nil
	}
	info, err := jsapi.Info(ctx, e.js, e.stream, jsapi.Details{Gaps: true})
	if err != nil || jsapi.Leader(info) != jsapi.Leader(e.info) {
		return nil
	}
	var gaps []uint64
	for seq := first; seq < info.State.FirstSeq; seq++ {
		gaps = append(gaps, seq)
	}
	gaps = append(gaps, info.State.Deleted...)
	// A list that leaves any out would clear players who are not known to be safe.
	if uint64(len(gaps))+first-1 < info.State.LastSeq-info.State.Msgs {
		return nil
	}
	return gaps
}

// attribute names the players whose records the witness saw at some empty sequences.
func (e *examination) attribute(ctx context.Context, loss *Loss, seqs []uint64) error {
	loss.Unnamed = loss.Messages
	isErased := map[string]bool{}
	for _, seq := range seqs {
		r, isRecalled := e.witness.recall(seq)
		isEarlier := func(earlier Loss) bool { return !earlier.isSame(loss) && r.version <= earlier.Players[r.player] }
		if !isRecalled || slices.ContainsFunc(e.register.Losses, isEarlier) {
			continue
		}
		if _, isAsked := isErased[r.player]; !isAsked {
			last, err := e.log.Last(ctx, r.player)
			if err != nil && !errors.Is(err, eventlog.ErrUnreadable) && !errors.Is(err, jetstream.ErrStreamNotFound) {
				return err
			}
			isErased[r.player] = last != nil && last.IsTombstone()
		}
		if !isErased[r.player] {
			loss.name(r.player, r.version)
			loss.Unnamed -= min(loss.Unnamed, 1)
		}
	}
	return nil
}

// findUnreadableRules looks for a game file that the leader counts and cannot give.
func findUnreadableRules(ctx context.Context, js jetstream.JetStream, game string) ([]Loss, error) {
	stream := storage.RulesStream(game)
	info, err := jsapi.Info(ctx, js, stream, jsapi.Details{})
	if err != nil {
		return nil, err
	}
	for revision := range int(info.State.Msgs) {
		message, err := jsapi.Get(ctx, js, stream, jsapi.Query{LastFor: storage.RulesSubject(game, revision+1)})
		if err != nil {
			return nil, err
		}
		if message == nil || !json.Valid(message.Data) {
			return []Loss{{Kind: Rules, Stream: stream, Replica: jsapi.Leader(info)}}, nil
		}
	}
	return nil, nil
}
