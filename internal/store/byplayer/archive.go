package byplayer

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// fromArchive is a source that no caller uses.
const fromArchive = 255

// Archived says how a sorter's messages of one stream join those of its archive.
type Archived struct {
	// Through is the last sequence that is taken from the archive, whatever the stream had when it was read.
	Through uint64
	// erased holds the players who were erased while the archive was read, so that it may have had only part of them.
	erased map[string]bool
}

// AddArchive gives a sorter the scope's part of a stream's archive. The stream must have been read first, up to a
// sequence, and the mark after that. The archive then has whatever a trim has taken meanwhile.
func (r Reader) AddArchive(
	ctx context.Context, to *Sorter, stream int, mark archive.Mark, last uint64,
) (Archived, error) {
	a := Archived{Through: mark.Through, erased: map[string]bool{}}
	for m, err := range archive.Read(ctx, mark, 0) {
		if err == nil && r.Scope.Has(r.Log, m.Player) {
			err = to.Add(Item{Player: m.Player, Source: fromArchive, Seq: m.Seq, Data: m.Body})
		}
		if err != nil {
			return a, err
		}
		r.Meter.Add(1)
	}
	if !mark.HasAfter(0) {
		return a, nil
	}
	backoff := outage.Backoff{Conn: r.Log.JetStream().Conn(), Limit: outage.Limit}
	return a, backoff.Retry(ctx, func() error { return r.findErased(ctx, stream, last, a.erased) })
}

func (r Reader) findErased(ctx context.Context, stream int, after uint64, erased map[string]bool) error {
	info, err := jsapi.Info(ctx, r.Log.JetStream(), r.Log.StreamName(stream), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	since := jsapi.Range{Stream: info.Config.Name, First: after + 1, Last: info.State.LastSeq, HeadersOnly: true}
	for msg, err := range jsapi.Scan(ctx, r.Log.JetStream(), since) {
		if err != nil {
			return err
		}
		if msg.Header.Get(jetstream.MsgRollup) != "" {
			erased[storage.PlayerOf(msg.Subject)] = true
		}
	}
	return nil
}

// Recent yields a player's items from one source, but for those that the archive has.
func (a Archived) Recent(p Player, source int) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range p.Items(source) {
			if item.Seq > a.Through && !yield(item) {
				return
			}
		}
	}
}

// Records decodes a player's archived messages, and then the later ones from a source, checkpoints included.
func (r Reader) Records(p Player, source int, a Archived) Records {
	return func(yield func(*eventlog.Entry, error) bool) {
		if a.erased[p.ID] {
			return
		}
		// An erasure reaches the archive some time after the stream.
		isErased := sync.OnceValue(func() bool {
			for entry, err := range (Reader{Log: r.Log}).decode(p.ID, a.Recent(p, source)) {
				return err == nil && entry.IsTombstone()
			}
			return false
		})
		for entry, err := range r.decode(p.ID, p.Items(fromArchive)) {
			if (entry.IsTombstone() || !isErased()) && !yield(entry, err) {
				return
			}
		}
		r.decode(p.ID, a.Recent(p, source))(yield)
	}
}
