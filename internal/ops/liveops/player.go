package liveops

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/notices"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
)

// Export is all that is stored about a player, but for their seed. It may be handed to them.
type Export struct {
	Format int    `json:"format"`
	Game   string `json:"game"`
	Player string `json:"player"`
	// State is nil for an erased player.
	State       *wire.State                `json:"state"`
	Records     []eventlog.Record          `json:"records"`
	Snapshot    json.RawMessage            `json:"snapshot,omitempty"`
	Projections map[string]json.RawMessage `json:"projections,omitempty"`
	// Accounts lists those that sign in as the player.
	Accounts []registry.Account `json:"accounts,omitempty"`
}

// Export gathers all that is stored about a player.
func (g Game) Export(ctx context.Context, id string) (*Export, error) {
	h, err := history.Open(ctx, g.Log)
	if err := errors.Join(ident.Check(id), err); err != nil {
		return nil, err
	}
	export, p := &Export{Format: 1, Game: g.Log.Game(), Player: id}, &projector.Player{ID: id}
	if export.Accounts, err = registry.Of(g.Log).Accounts(ctx, id); err != nil {
		return nil, err
	}
	for entry, err := range h.Records(ctx, id) {
		if errors.Is(err, wire.ErrUnknownPlayer) && export.Accounts != nil { // they have only signed in
			return export, nil
		}
		if err == nil {
			err = catchup.Fold(h.Timeline(), p, entry)
		}
		if err != nil {
			return nil, err
		}
		export.Records = append(export.Records, withoutSeed(entry.Record))
	}
	if !p.Erased {
		export.State = history.Present(h.Timeline(), p, time.Now().UnixMilli()).State()
	}
	snapshots, err := g.Snapshots(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := snapshots.Raw(ctx, id)
	if err != nil {
		return nil, err
	}
	export.Snapshot = exportedSnapshot(snapshot, p)
	export.Projections, err = projector.Projected(ctx, g.JS, g.Log.Game(), id)
	return export, err
}

func withoutSeed(record eventlog.Record) eventlog.Record {
	record.Seed, record.State = "", snapshotWithoutSeed(record.State)
	return record
}

// snapshotWithoutSeed returns nil for a snapshot that is damaged, or absent.
func snapshotWithoutSeed(snapshot []byte) []byte {
	p := rules.DecodeSnapshot(snapshot)
	if p == nil {
		return nil
	}
	if p.Chance.Seed == "" {
		return snapshot
	}
	p.Chance.Seed = ""
	snapshot, _ = p.MarshalSnapshot() // it was just decoded
	return snapshot
}

// exportedSnapshot gives a damaged snapshot as it is, in base64 unless it is JSON, if it can hold no seed.
func exportedSnapshot(snapshot []byte, p *projector.Player) []byte {
	switch {
	case snapshot == nil || p.Chance.Seed != "":
		return snapshotWithoutSeed(snapshot)
	case json.Valid(snapshot):
		return snapshot
	}
	encoded, _ := json.Marshal(snapshot) // any bytes encode
	return encoded
}

// Erase replaces all that is stored about a player with a tombstone. If it is
// cut short, running it again finishes the work. Their links, places and notices go, and their claims stay.
func (g Game) Erase(ctx context.Context, id string) error {
	h, err := history.Open(ctx, g.Log)
	if err := errors.Join(ident.Check(id), err); err != nil {
		return err
	}
	tombstone, err := g.appendTombstone(ctx, id, h.Timeline()[0].Game.Hash)
	if err != nil {
		return err
	}
	// The tombstone comes first, as it keeps new links away.
	if err := registry.Of(g.Log).Unlink(ctx, id); err != nil {
		return err
	}
	noticeStream := notices.Stream{JS: g.JS, Game: g.Log.Game()}
	if err := errors.Join(registry.Of(g.Log).ForgetPlaces(ctx, id), noticeStream.Forget(ctx, id)); err != nil {
		return err
	}
	p := &projector.Player{ID: id}
	snapshots, err := g.Snapshots(ctx)
	if err := errors.Join(err, catchup.Fold(h.Timeline(), p, tombstone)); err != nil {
		return err
	}
	if err := errors.Join(snapshots.Save(ctx, p), projector.ForgetPlayer(ctx, g.JS, g.Log.Game(), id)); err != nil {
		return err
	}
	view, err := g.Fleet(ctx)
	if err != nil {
		return err
	}
	// A wake makes a worker read the player again, and so drop what it had cached.
	nc, subjects := g.JS.Conn(), protocol.Subjects(g.Log.Game())
	for _, m := range view.Members {
		err = errors.Join(err, nc.Publish(subjects.Join("worker", m.ID, "wake", id), nil))
	}
	erased, _ := json.Marshal(tombstone.Events[0]) // plain data
	if err := errors.Join(err, nc.Publish(subjects.Live(id), erased), nc.Flush()); err != nil {
		return err
	}
	return archiver.Forget(ctx, g.Log, id)
}

// versionAfterUnreadable is that of a tombstone whose player's own is not known.
// It must be above any that a reader of the log has seen.
const versionAfterUnreadable = 1_000_000_000

// appendTombstone writes the tombstone, against a player who may be acting, and returns it.
func (g Game) appendTombstone(ctx context.Context, id, firstRules string) (*eventlog.Entry, error) {
	for {
		last, err := g.lastOrUnreadable(ctx, id)
		erased, after := event.Event{Type: event.Erased, At: time.Now().UnixMilli()}, uint64(eventlog.AnySequence)
		switch {
		case errors.Is(err, eventlog.ErrUnreadable):
			erased.Version = versionAfterUnreadable
		case err != nil:
			return nil, err
		case last == nil:
			if err := g.checkHasSignedIn(ctx, id); err != nil {
				return nil, err
			}
			erased.Version, after = 1, 0
		case last.IsTombstone():
			return last, nil
		default:
			final := last.Events[len(last.Events)-1]
			erased.Version, erased.At, after = final.Version+1, max(final.At, erased.At), last.Seq
		}
		record := &eventlog.Record{Player: id, Rules: firstRules, Revision: 1, Events: []event.Event{erased}}
		if _, err := g.Log.Append(ctx, record, after); err != nil && !errors.Is(err, eventlog.ErrConflict) {
			return nil, err
		}
	}
}

func (g Game) checkHasSignedIn(ctx context.Context, id string) error {
	accounts, err := registry.Of(g.Log).Accounts(ctx, id)
	if err == nil && accounts == nil {
		return protocol.Refuse(wire.ErrUnknownPlayer, "nothing is stored about player %q", id)
	}
	return err
}

// lastOrUnreadable is Log.Last, but also fails with eventlog.ErrUnreadable for a
// player of whom something is stored although they have no last record.
func (g Game) lastOrUnreadable(ctx context.Context, id string) (*eventlog.Entry, error) {
	last, err := g.Log.Last(ctx, id)
	if last != nil || err != nil {
		return last, err
	}
	subject := storage.PlayerSubject(g.Log.Game(), g.Log.Partition(id), id)
	messages, err := jsapi.Count(ctx, g.JS, g.Log.StreamName(g.Log.Stream(id)), subject)
	if err != nil {
		return nil, err
	}
	snapshots, err := g.Snapshots(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := snapshots.Raw(ctx, id)
	if err == nil && (messages > 0 || snapshot != nil) {
		err = eventlog.ErrUnreadable
	}
	return nil, err
}
