package eventlog

import (
	"context"
	"errors"
	"iter"
	"sync"
)

// ReplayOptions narrows a replay. The zero value is every record stored so far.
type ReplayOptions struct {
	// After holds, for each stream, the last sequence to leave out.
	After []uint64
	// Player limits the replay to one player.
	Player string
	// Latest starts from each player's last record, and not from After. A player
	// who acts meanwhile may have several. Sequences rise only for each player.
	// It yields checkpoints too, and never needs the archive.
	Latest bool
	// Checkpoints also yields those that the streams hold. Their events are no news.
	Checkpoints bool
	// Shallow lets an entry have only Player, Schedule, Ranking, JSON, and each event's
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
//
// After an outage of the broker it goes on where it was, and neither repeats
// nor skips a record. It waits for two minutes or, with Follow, for as long as
// the connection tries. It fails if the log has lost records that it had seen.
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
			behind--
			if behind == 0 && options.CaughtUp != nil {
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

func (l *Log) replayTogether(
	parent context.Context, streams []int, options ReplayOptions, deliver func(replayed) bool,
) {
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
