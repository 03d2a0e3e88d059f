package eventlog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/outage"
)

// The wait for a new consumer doubles each time that it runs out. A request that
// was lost is soon sent again, and one that reads a cold disk gets its time.
const (
	firstOpenTimeout = 5 * time.Second
	maxOpenTimeout   = time.Minute
)

// errStopped means that the caller of Replay wants no more.
var errStopped = errors.New("stopped")

// streamReplay is the part of a replay that reads one stream.
type streamReplay struct {
	log     *Log
	stream  int
	options ReplayOptions
	deliver func(replayed) bool
	backoff outage.Backoff
	skimmer *skimmer // nil unless entries may be shallow
	// newest is the latest message that the stream is known to have held.
	newest      stored
	openTimeout time.Duration
}

// scan is one pass over a stream, which takes as many consumers as faults make it.
type scan struct {
	filter string
	policy jetstream.DeliverPolicy
	// done is the sequence up to which nothing is left to yield. It is never inside a record.
	done uint64
	// end is the sequence at which the scan has caught up, or 0 once it has.
	end uint64
	// limit is the last sequence to yield.
	limit uint64
	// caughtUp is called at end. The scan goes on unless it returns an error.
	caughtUp func() error
}

// errScanned ends a scan that has done its work.
var errScanned = errors.New("scanned")

// replayStream reports whether it reached the end.
func (l *Log) replayStream(ctx context.Context, stream int, options ReplayOptions, deliver func(replayed) bool) bool {
	r := &streamReplay{log: l, stream: stream, options: options, deliver: deliver, openTimeout: firstOpenTimeout}
	r.backoff = outage.Backoff{Conn: l.js.Conn(), Limit: outage.Limit}
	if options.Follow {
		r.backoff.Limit = outage.Forever
	}
	if options.Shallow {
		r.skimmer = new(skimmer)
		if options.Borrow {
			r.skimmer.lent = new(Entry)
		}
	}
	err := r.run(ctx)
	if err != nil && !errors.Is(err, errStopped) {
		deliver(replayed{err: fmt.Errorf("replaying stream %s: %w", l.StreamName(stream), err)})
	}
	return err == nil
}

func (r *streamReplay) run(ctx context.Context) (err error) {
	var after uint64
	if r.options.Latest {
		after, err = r.readLatest(ctx)
	} else if r.stream < len(r.options.After) {
		after = r.options.After[r.stream]
	}
	if err != nil {
		return err
	}
	return r.readAfter(ctx, after)
}

// readLatest yields last records as of a sequence, which it returns. It leaves
// out a player who has a record past that by the time their turn comes.
//
// The broker lists a consumer's subjects while it holds up the stream's writes,
// so each partition has a consumer of its own. One exists at a time.
func (r *streamReplay) readLatest(ctx context.Context) (uint64, error) {
	limit, err := r.end(ctx)
	if err != nil || limit == 0 {
		return 0, err
	}
	for _, filter := range r.partitionFilters() {
		end, err := r.lastSeq(ctx, filter)
		if err != nil {
			return 0, err
		}
		if end == 0 {
			continue
		}
		err = r.read(ctx, &scan{
			filter: filter, policy: jetstream.DeliverLastPerSubjectPolicy, end: end, limit: limit,
			caughtUp: func() error { return errScanned },
		})
		if err != nil {
			return 0, err
		}
	}
	return limit, nil
}

// readAfter yields every record past a sequence.
func (r *streamReplay) readAfter(ctx context.Context, after uint64) error {
	end, err := r.end(ctx)
	if err != nil {
		return err
	}
	s := &scan{policy: jetstream.DeliverByStartSequencePolicy, done: after, end: end, limit: math.MaxUint64}
	s.caughtUp = r.announce
	// The server matches a wildcard slowly, and for all players it would keep out only fences.
	if r.options.Player != "" {
		s.filter = r.subject()
	}
	return r.read(ctx, s)
}

func (r *streamReplay) announce() error {
	if !r.deliver(replayed{}) {
		return errStopped
	}
	if !r.options.Follow {
		return errScanned
	}
	return nil
}

// subject matches all records that the replay is about.
func (r *streamReplay) subject() string {
	if r.options.Player == "" {
		return r.log.subjects.Join("log", "*", "*")
	}
	_, subject := r.log.place(r.options.Player)
	return subject
}

// partitionFilters splits subject by partition.
func (r *streamReplay) partitionFilters() (filters []string) {
	if r.options.Player != "" {
		return []string{r.subject()}
	}
	layout := r.log.layout
	for partition := r.stream; partition < layout.Partitions; partition += layout.Streams {
		filters = append(filters, r.log.subjects.Join("log", strconv.Itoa(partition), "*"))
	}
	return filters
}

// end returns a sequence that no record stored before the call is past, or 0.
//
// For a wildcard the broker may walk every subject that matches, and writes
// wait meanwhile. So a replay of last records asks by partition here too.
func (r *streamReplay) end(ctx context.Context) (end uint64, _ error) {
	if !r.options.Latest {
		return r.endOfAll(ctx)
	}
	for _, filter := range r.partitionFilters() {
		last, err := r.lastSeq(ctx, filter)
		if err != nil {
			return 0, err
		}
		end = max(end, last)
	}
	return end, nil
}

// endOfAll is end for a replay of every record.
func (r *streamReplay) endOfAll(ctx context.Context) (uint64, error) {
	end, err := r.lastSeq(ctx, r.subject())
	if end > 0 || err != nil {
		return end, err
	}
	// The broker also says that there is no last message if its checksum is wrong.
	err = r.backoff.Retry(ctx, func() error {
		var details jsapi.Details
		if r.options.Player != "" {
			details.Subjects = r.subject()
		}
		info, err := jsapi.Info(ctx, r.log.js, r.log.StreamName(r.stream), details)
		if err == nil && info.State.Msgs > 0 && (r.options.Player == "" || len(info.State.Subjects) > 0) {
			end = info.State.LastSeq
		}
		return err
	})
	return end, err
}

// lastSeq returns the last sequence that a filter matches, or 0. It asks the
// leader, as a consumer may be on a replica that lags.
func (r *streamReplay) lastSeq(ctx context.Context, filter string) (uint64, error) {
	var last *stored
	err := r.backoff.Retry(ctx, func() (err error) {
		last, err = r.log.askLeader(ctx, r.log.StreamName(r.stream), getRequest{LastFor: filter})
		return err
	})
	if last == nil {
		return 0, err
	}
	r.note(last)
	return last.Seq, nil
}

func (r *streamReplay) note(raw *stored) {
	if raw.Seq > r.newest.Seq {
		r.newest = stored{Seq: raw.Seq, Time: raw.Time}
	}
}

// read carries a scan out.
func (r *streamReplay) read(ctx context.Context, s *scan) error {
	var err error
	if s.done >= s.end {
		s.end = 0
		err = s.caughtUp()
	}
	if err == nil {
		err = r.consume(ctx, s)
	}
	for outage.IsTransient(err) {
		if err := r.backoff.Wait(ctx, err); err != nil {
			return err
		}
		if err = r.checkHistory(ctx); err == nil {
			err = r.consume(ctx, s)
		}
	}
	if errors.Is(err, errScanned) {
		return nil
	}
	return err
}

// checkHistory fails if the stream has gone back in time. Its new records would
// then have sequences that the replay has passed. A message that was merely
// replaced, by a tombstone or a fence, leaves a later one.
func (r *streamReplay) checkHistory(ctx context.Context) error {
	seen := r.newest
	if seen.Seq == 0 {
		return nil
	}
	found, err := r.log.askLeader(ctx, r.log.StreamName(r.stream), getRequest{Seq: seen.Seq, NextFor: ">"})
	if err != nil {
		return err
	}
	if found == nil || found.Seq == seen.Seq && !found.Time.Equal(seen.Time) {
		return fmt.Errorf("it has lost the message at sequence %d, to a fault or to a restore", seen.Seq)
	}
	return nil
}

// open makes a consumer for the rest of a scan.
func (r *streamReplay) open(ctx context.Context, s *scan) (*consumer, error) {
	config := jetstream.ConsumerConfig{FilterSubject: s.filter, DeliverPolicy: s.policy}
	if s.policy == jetstream.DeliverByStartSequencePolicy {
		config.OptStartSeq = s.done + 1
	}
	ctx, cancel := context.WithTimeout(ctx, r.openTimeout)
	defer cancel()
	c, err := r.log.openConsumer(ctx, r.stream, config)
	if errors.Is(err, context.DeadlineExceeded) {
		r.openTimeout = min(2*r.openTimeout, maxOpenTimeout)
	} else if err == nil {
		r.openTimeout = firstOpenTimeout
	}
	return c, err
}
