package byplayer

import (
	"context"
	"fmt"
	"iter"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// Records yields a player's records in order. It goes on after an error, which is always eventlog.ErrUnreadable.
// With an error, the entry has only its place.
type Records = iter.Seq2[*eventlog.Entry, error]

// Reader reads some of a game's players.
type Reader struct {
	Log   *eventlog.Log
	Scope Scope
	// Meter, which may be nil, counts the messages read, and then the events.
	Meter *progress.Meter
}

// Each reads every record stored so far, archived or not, and then visits each player as Sorter.Each does.
func (r Reader) Each(ctx context.Context, visit func(player string, records Records) error) error {
	sorter := NewSorter()
	defer sorter.Close()
	archived := make([]Archived, r.Log.Layout().Streams)
	for stream := range archived {
		if len(r.Scope.PartitionsIn(r.Log, stream)) == 0 {
			continue
		}
		info, err := jsapi.Info(ctx, r.Log.JetStream(), r.Log.StreamName(stream), jsapi.Details{})
		if err != nil {
			return err
		}
		all := jsapi.Range{Stream: info.Config.Name, Replica: jsapi.Leader(info), Last: info.State.LastSeq}
		if _, err := r.Add(ctx, sorter, Feed{Range: all, PlayerOf: storage.PlayerOf, FollowsLeader: true}); err != nil {
			return err
		}
		mark, err := archive.Of(r.Log, stream).Mark(ctx)
		if err != nil {
			return err
		}
		if archived[stream], err = r.AddArchive(ctx, sorter, stream, mark, all.Last); err != nil {
			return err
		}
	}
	r.Meter.Restart("working", "events")
	return sorter.Each(ctx, func(p Player) error {
		return visit(p.ID, withoutCheckpoints(r.Records(p, 0, archived[r.Log.Stream(p.ID)])))
	})
}

func withoutCheckpoints(records Records) Records {
	return func(yield func(*eventlog.Entry, error) bool) {
		for entry, err := range records {
			if entry.Checkpoint == nil && !yield(entry, err) {
				return
			}
		}
	}
}

// Feed is a range of messages to sort.
type Feed struct {
	jsapi.Range
	Source int
	// PlayerOf gives "" for a subject that is of no player.
	PlayerOf func(subject string) string
	// FollowsLeader lets another replica go on, if it leads after a fault.
	FollowsLeader bool
}

// Add gives a sorter the messages of the scope's players, and returns how many the range has in all.
// After an outage of the broker it goes on where it was.
func (r Reader) Add(ctx context.Context, to *Sorter, feed Feed) (read uint64, err error) {
	js := r.Log.JetStream()
	backoff := outage.Backoff{Conn: js.Conn(), Limit: outage.Limit}
	isRetry := false
	err = backoff.Retry(ctx, func() error {
		if isRetry && feed.FollowsLeader {
			info, err := jsapi.Info(ctx, js, feed.Stream, jsapi.Details{})
			if err != nil {
				return err
			}
			feed.Replica = jsapi.Leader(info)
		}
		isRetry = true
		for msg, err := range jsapi.Scan(ctx, js, feed.Range) {
			if err != nil {
				return err
			}
			item := Item{Player: feed.PlayerOf(msg.Subject), Source: feed.Source, Seq: jsapi.Seq(msg), Data: msg.Data}
			if item.Player != "" && r.Scope.Has(r.Log, item.Player) {
				if err := to.Add(item); err != nil {
					return err
				}
			}
			feed.First = item.Seq + 1
			read++
			backoff.Reset()
			r.Meter.Add(1)
		}
		return nil
	})
	return read, err
}

func (r Reader) decode(player string, items iter.Seq[Item]) Records {
	return func(yield func(*eventlog.Entry, error) bool) {
		var decoder eventlog.Decoder
		stream := r.Log.Stream(player)
		for item := range items {
			record, err := decoder.Decode(item.Data)
			if record == nil && err == nil {
				continue
			}
			entry := &eventlog.Entry{Stream: stream, Seq: item.Seq}
			if err == nil {
				entry.Record = *record
			} else {
				err = fmt.Errorf("%w at sequence %d of stream %s: %w",
					eventlog.ErrUnreadable, item.Seq, r.Log.StreamName(stream), err)
			}
			r.Meter.Add(len(entry.Events))
			if !yield(entry, err) {
				return
			}
		}
	}
}
