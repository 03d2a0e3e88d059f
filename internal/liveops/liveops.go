// Package liveops changes a running game: its rules, and what it holds of a player.
package liveops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/fleet"
	"github.com/idlewell/idlewell/internal/history"
	"github.com/idlewell/idlewell/internal/ident"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/projector"
)

const adoptionTimeout = 30 * time.Second

// Game is a game on a broker.
type Game struct {
	JS  jetstream.JetStream
	Log *eventlog.Log
}

// Snapshots opens the game's snapshots.
func (g Game) Snapshots(ctx context.Context) (*projector.Snapshots, error) {
	return projector.OpenSnapshots(ctx, g.JS, g.Log.Game(), g.Log.Layout().Replicas)
}

// Fleet asks who serves the game.
func (g Game) Fleet(ctx context.Context) (*fleet.View, error) {
	return fleet.Survey(ctx, g.JS.Conn(), g.Log.Game(), g.Log.Layout().Partitions)
}

// Plan is what publishing a game file would do.
type Plan struct {
	From string `json:"from"`
	To   string `json:"to"`
	// At is 0 for at once, until the plan is carried out.
	At          int64        `json:"at"`
	Revision    int          `json:"revision"`
	Differences []Difference `json:"differences"`
	// RollsBackTo is the earlier revision that had the same rules, or 0.
	RollsBackTo int `json:"rolls_back_to,omitempty"`
	// Withdraws lists the revisions scheduled for later, which will then never apply.
	Withdraws []int `json:"withdraws,omitempty"`

	timeline game.Timeline
	rules    *game.Game
}

// Empty reports whether the plan would change nothing.
func (p *Plan) Empty() bool { return p.From == p.To && len(p.Withdraws) == 0 }

// PlanPublish checks a game file against the timeline. at is a future time, or 0.
func (g Game) PlanPublish(ctx context.Context, rules *game.Game, at int64) (*Plan, error) {
	h, err := history.Open(ctx, g.Log)
	if err != nil {
		return nil, err
	}
	timeline := h.Timeline()
	now, err := g.Log.Now(ctx)
	if err := errors.Join(err, timeline.Admits(rules)); err != nil {
		return nil, err
	}
	if at != 0 && at < now.UnixMilli() {
		return nil, errors.New("--at is in the past, and the past is never rewritten")
	}
	replaced := timeline.InForce(max(at, now.UnixMilli()))
	plan := &Plan{
		From: timeline.Game(replaced).Hash, To: rules.Hash, At: at, Revision: len(timeline) + 1,
		Differences: Diff(timeline.Game(replaced), rules), timeline: timeline, rules: rules,
		RollsBackTo: 1 + slices.IndexFunc(timeline[:replaced-1], func(r game.Revision) bool { return r.Game.Hash == rules.Hash }),
	}
	for later := timeline.Next(replaced); later != 0; later = timeline.Next(later) {
		plan.Withdraws = append(plan.Withdraws, later)
	}
	return plan, nil
}

// Publish carries a plan out, and returns once every process has the revision.
func (g Game) Publish(ctx context.Context, plan *Plan) (processes int, err error) {
	now, err := g.Log.Now(ctx)
	if err != nil {
		return 0, err
	}
	plan.At = max(plan.At, now.UnixMilli())
	if _, err := catchup.Publish(ctx, g.Log, plan.timeline, game.Revision{Game: plan.rules, At: plan.At}); errors.Is(err, eventlog.ErrConflict) {
		return 0, errors.New("someone else published meanwhile; run it again to see the difference from theirs")
	} else if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, adoptionTimeout)
	defer cancel()
	for {
		view, err := g.Fleet(ctx)
		if err != nil {
			return 0, fmt.Errorf("revision %d is published, but not every process has it yet; see `idlewell status`: %w", plan.Revision, err)
		}
		if !slices.ContainsFunc(view.Members, func(m *fleet.Member) bool { return m.Revision < plan.Revision }) {
			return len(view.Members), nil
		}
	}
}

// Export is all that is stored about a player.
type Export struct {
	Format int    `json:"format"`
	Game   string `json:"game"`
	Player string `json:"player"`
	// State is nil for an erased player.
	State       *wire.State                `json:"state"`
	Records     []eventlog.Record          `json:"records"`
	Snapshot    json.RawMessage            `json:"snapshot,omitempty"`
	Projections map[string]json.RawMessage `json:"projections,omitempty"`
}

// Export gathers all that is stored about a player.
func (g Game) Export(ctx context.Context, id string) (*Export, error) {
	h, err := history.Open(ctx, g.Log)
	if err := errors.Join(ident.Check(id), err); err != nil {
		return nil, err
	}
	export, p := &Export{Format: 1, Game: g.Log.Game(), Player: id}, &projector.Player{ID: id}
	for entry, err := range h.Records(ctx, id) {
		if err == nil {
			err = catchup.Fold(h.Timeline(), p, entry)
		}
		if err != nil {
			return nil, err
		}
		export.Records = append(export.Records, entry.Record)
	}
	if !p.Erased {
		export.State = history.Present(h.Timeline(), p, time.Now().UnixMilli()).State()
	}
	snapshots, err := g.Snapshots(ctx)
	if err != nil {
		return nil, err
	}
	if export.Snapshot, err = snapshots.Raw(ctx, id); err != nil {
		return nil, err
	} else if export.Snapshot != nil && !json.Valid(export.Snapshot) {
		export.Snapshot, _ = json.Marshal([]byte(export.Snapshot)) // a damaged one, in base64
	}
	export.Projections, err = projector.Projected(ctx, g.JS, g.Log.Game(), id)
	return export, err
}

// Erase replaces all that is stored about a player with a tombstone. If it is
// cut short, running it again finishes the work.
func (g Game) Erase(ctx context.Context, id string) error {
	h, err := history.Open(ctx, g.Log)
	if err := errors.Join(ident.Check(id), err); err != nil {
		return err
	}
	tombstone, err := g.bury(ctx, id, h.Timeline()[0].Game.Hash)
	if err != nil {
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
	return errors.Join(err, nc.Publish(subjects.Live(id), erased), nc.Flush())
}

// bury appends the tombstone, against a player who may be acting, and returns it.
func (g Game) bury(ctx context.Context, id, firstRules string) (*eventlog.Entry, error) {
	for {
		last, err := g.Log.Last(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case last == nil:
			return nil, protocol.Refuse(wire.ErrUnknownPlayer, "nothing is stored about player %q", id)
		case last.IsTombstone():
			return last, nil
		}
		final := last.Events[len(last.Events)-1]
		erased := event.Event{Type: event.Erased, Version: final.Version + 1, At: max(final.At, time.Now().UnixMilli())}
		record := &eventlog.Record{Player: id, Rules: firstRules, Revision: 1, Events: []event.Event{erased}}
		if _, err := g.Log.Append(ctx, record, last.Seq); err != nil && !errors.Is(err, eventlog.ErrConflict) {
			return nil, err
		}
	}
}
