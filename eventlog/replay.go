package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// ReplayOptions narrows a replay. The zero value is every record stored so far.
type ReplayOptions struct {
	// After holds, for each stream, the last sequence to leave out.
	After []uint64
	// Player limits the replay to one player.
	Player string
	// Latest starts from each player's last record.
	Latest bool
	// Shallow lets an entry have only Player, Schedule, JSON, and each event's
	// Type, Version and At. That is several times quicker.
	Shallow bool
	// Borrow lets an entry, its Events and its JSON be written over once the
	// loop's body returns. That spares most of a shallow replay's garbage.
	Borrow bool
	// Follow goes on with new records until the context ends.
	Follow bool
	// CaughtUp, if set, is called once all records stored at the start have been yielded.
	CaughtUp func()
}

// Replay yields records, in order for each player, in bounded memory. It goes
// on after an error that is ErrUnreadable, and ends after any other.
func (l *Log) Replay(ctx context.Context, options ReplayOptions) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		var streams []int
		for stream := range l.layout.Streams {
			if home, _ := l.place(options.Player); options.Player == "" || stream == home {
				streams = append(streams, stream)
			}
		}
		behind := len(streams)
		deliver := func(item replayed) bool {
			if item.entry != nil || item.err != nil {
				return yield(item.entry, item.err) && (item.err == nil || errors.Is(item.err, ErrUnreadable))
			}
			if behind--; behind == 0 && options.CaughtUp != nil {
				options.CaughtUp()
			}
			return true
		}
		if options.Follow && len(streams) > 1 {
			options.Borrow = false // its readers run ahead
			l.replayTogether(ctx, streams, options, deliver)
			return
		}
		for _, stream := range streams {
			if !l.replayStream(ctx, stream, options, deliver) {
				return
			}
		}
	}
}

// replayed is a record, an error or, with neither, word that a stream has caught up.
type replayed struct {
	entry *Entry
	err   error
}

func (l *Log) replayTogether(parent context.Context, streams []int, options ReplayOptions, deliver func(replayed) bool) {
	ctx, cancel := context.WithCancel(parent)
	items := make(chan replayed, 64)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	for _, stream := range streams {
		readers.Go(func() {
			l.replayStream(ctx, stream, options, func(item replayed) bool {
				select {
				case items <- item:
					return true
				case <-ctx.Done():
					return false
				}
			})
		})
	}
	for {
		select {
		case item := <-items:
			if !deliver(item) {
				return
			}
		case <-ctx.Done():
			deliver(replayed{err: ctx.Err()})
			return
		}
	}
}

// replayStream reports whether it reached the end.
func (l *Log) replayStream(ctx context.Context, stream int, options ReplayOptions, deliver func(replayed) bool) bool {
	fail := func(err error) bool {
		deliver(replayed{err: fmt.Errorf("replaying stream %s: %w", l.StreamName(stream), err)})
		return false
	}
	subject, first := l.subjects.Join("log", "*", "*"), uint64(1)
	if options.Player != "" {
		_, subject = l.place(options.Player)
	}
	if stream < len(options.After) && !options.Latest {
		first = options.After[stream] + 1
	}
	// The end comes from the leader, as the consumer may be on a replica that lags.
	end, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: subject})
	if err != nil {
		return fail(err)
	}
	behind := end != nil && end.Seq >= first
	if !behind && (!deliver(replayed{}) || !options.Follow) {
		return !options.Follow
	}
	start := nats.StartSequence(first)
	if options.Latest {
		start = nats.DeliverLastPerSubject()
	} else if options.Player == "" {
		subject = "" // the server matches a wildcard slowly, and it would keep out only fences
	}
	messages, stop, err := l.consume(stream, subject, start)
	if err != nil {
		return fail(err)
	}
	defer stop()
	records, fence := assembler{log: l, stream: stream}, l.fenceSubject(stream)
	if options.Shallow {
		if records.skimmer = new(skimmer); options.Borrow {
			records.skimmer.lent = new(Entry)
		}
	}
	for behind || options.Follow {
		var msg *nats.Msg
		select {
		case <-ctx.Done():
			return fail(ctx.Err())
		case msg = <-messages:
		}
		if msg == nil {
			return fail(nats.ErrConnectionClosed)
		}
		if msg.Subject == fence {
			continue
		}
		meta, err := msg.Metadata()
		if err != nil {
			return fail(err)
		}
		entry, err := records.add(ctx, &stored{Seq: meta.Sequence.Stream, Data: msg.Data, Time: meta.Timestamp})
		if (entry != nil || err != nil) && !deliver(replayed{entry, err}) {
			return false
		}
		if behind && meta.Sequence.Stream >= end.Seq {
			if behind = false; !deliver(replayed{}) {
				return false
			}
		}
	}
	return true
}

// consume starts an ordered push consumer. A pull consumer will not do: under
// last-per-subject, nats-server 2.15 skips a message that finds no pull with room for it.
func (l *Log) consume(stream int, subject string, start nats.SubOpt) (_ <-chan *nats.Msg, stop func(), _ error) {
	js, err := l.js.Conn().JetStream(nats.APIPrefix(l.apiPrefix()))
	if err != nil {
		return nil, nil, err
	}
	messages, stopped := make(chan *nats.Msg, 256), make(chan struct{})
	pass := func(msg *nats.Msg) {
		select {
		case messages <- msg:
		case <-stopped:
		}
	}
	sub, err := js.Subscribe(subject, pass, nats.BindStream(l.StreamName(stream)), nats.OrderedConsumer(), start,
		nats.IdleHeartbeat(time.Second), nats.InactiveThreshold(time.Minute))
	if err != nil {
		return nil, nil, err
	}
	sub.SetClosedHandler(func(string) { pass(nil) })
	_ = sub.SetPendingLimits(-1, -1) // flow control bounds what is pending
	return messages, func() {
		close(stopped)
		_ = sub.Unsubscribe() // the consumer times out if it cannot be deleted
	}, nil
}
