package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const replayBufferBytes = 4 << 20

// ReplayOptions narrows a replay. The zero value is every record stored so far.
type ReplayOptions struct {
	// After holds, for each stream, the last sequence to leave out.
	After []uint64
	// Player limits the replay to one player.
	Player string
	// Latest starts from each player's last record.
	Latest bool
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
	config := jetstream.OrderedConsumerConfig{FilterSubjects: []string{l.subjects.Join("log", "*", "*")}, InactiveThreshold: time.Minute}
	if options.Player != "" {
		_, config.FilterSubjects[0] = l.place(options.Player)
	}
	if options.Latest {
		config.DeliverPolicy = jetstream.DeliverLastPerSubjectPolicy
	} else if stream < len(options.After) {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, options.After[stream]+1
	}
	// The end comes from the leader, as the consumer may be on a replica that lags.
	end, err := l.askLeader(ctx, l.StreamName(stream), getRequest{LastFor: config.FilterSubjects[0]})
	if err != nil {
		return fail(err)
	}
	behind := end != nil && end.Seq >= config.OptStartSeq
	if !behind && (!deliver(replayed{}) || !options.Follow) {
		return !options.Follow
	}
	messages, stop, err := l.consume(ctx, stream, config)
	if err != nil {
		return fail(err)
	}
	defer stop()
	for behind || options.Follow {
		msg, err := messages.Next()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		if err != nil {
			return fail(err)
		}
		meta, err := msg.Metadata()
		if err != nil {
			return fail(err)
		}
		entry, _, err := l.entry(ctx, stream, &stored{Seq: meta.Sequence.Stream, Data: msg.Data(), Time: meta.Timestamp})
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

// consume starts an ordered consumer that ends with the context, or at stop.
func (l *Log) consume(ctx context.Context, stream int, config jetstream.OrderedConsumerConfig) (messages jetstream.MessagesContext, stop func(), err error) {
	consumer, err := l.js.OrderedConsumer(ctx, l.StreamName(stream), config)
	if err != nil {
		return nil, nil, err
	}
	messages, err = consumer.Messages(jetstream.PullMaxBytes(replayBufferBytes), jetstream.PullHeartbeat(time.Second), jetstream.PullExpiry(10*time.Second))
	if err != nil {
		return nil, nil, err
	}
	release := context.AfterFunc(ctx, messages.Stop)
	return messages, func() {
		release()
		messages.Stop()
		// A stream allows few consumers, so do not leave this one to time out.
		if info := consumer.CachedInfo(); info != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_ = l.js.DeleteConsumer(ctx, info.Stream, info.Name) // it does time out if this fails
		}
	}, nil
}
