// Package liveops changes a running game: its rules, and what it holds of a player.
package liveops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
)

const (
	adoptionTimeout = 30 * time.Second
	// settle is how long after the last worker has left that a write of its may still arrive.
	settle = 2 * time.Second
)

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

// Quiesce waits until no process serves the game, whose log must have been marked.
func (g Game) Quiesce(ctx context.Context) error {
	for wait := time.Duration(0); ; wait = settle {
		view, err := g.Fleet(ctx)
		if err != nil || len(view.Members) == 0 {
			time.Sleep(wait)
			return err
		}
	}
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
	Withdraws []int             `json:"withdraws,omitempty"`
	Removals  []history.Removal `json:"removals,omitempty"`
	// RemovedBoards lists the boards that the new rules lack.
	RemovedBoards []string `json:"removed_boards,omitempty"`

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
		RollsBackTo: 1 + slices.IndexFunc(timeline[:replaced-1], func(r game.Revision) bool {
			return r.Game.Hash == rules.Hash
		}),
	}
	for later := timeline.Next(replaced); later != 0; later = timeline.Next(later) {
		plan.Withdraws = append(plan.Withdraws, later)
	}
	for _, content := range timeline.Game(replaced).Contents {
		for _, board := range content.Boards {
			if kept, _ := rules.Board(board.ID); kept == nil {
				plan.RemovedBoards = append(plan.RemovedBoards, board.ID)
			}
		}
	}
	plan.Removals, err = h.Removals(ctx, timeline.Game(replaced), rules, now.UnixMilli())
	return plan, err
}

// Publish carries a plan out, and returns once every process has the revision.
func (g Game) Publish(ctx context.Context, plan *Plan) (processes int, err error) {
	now, err := g.Log.Now(ctx)
	if err != nil {
		return 0, err
	}
	plan.At = max(plan.At, now.UnixMilli())
	_, err = catchup.Publish(ctx, g.Log, plan.timeline, game.Revision{Game: plan.rules, At: plan.At})
	if errors.Is(err, eventlog.ErrConflict) {
		return 0, errors.New("someone else published meanwhile; run it again to see the difference from theirs")
	} else if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, adoptionTimeout)
	defer cancel()
	for {
		view, err := g.Fleet(ctx)
		if err != nil {
			return 0, fmt.Errorf("revision %d is published, but not every process has it yet; "+
				"see `idlewell status`: %w", plan.Revision, err)
		}
		if !slices.ContainsFunc(view.Members, func(m *fleet.Member) bool { return m.Revision < plan.Revision }) {
			return len(view.Members), nil
		}
	}
}
