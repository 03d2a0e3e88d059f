package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/store/damage"
)

// Publish puts a game file in force on the embedded server, as if it had been started with that.
func (s *Server) Publish(ctx context.Context, g *game.Game) (*liveops.Plan, error) {
	log, err := eventlog.Open(ctx, s.js, s.options.Worker.Game.ID)
	if err != nil {
		return nil, err
	}
	live := liveops.Game{JS: s.js, Log: log}
	plan, err := live.PlanPublish(ctx, g, 0)
	if err == nil && !plan.Empty() {
		_, err = live.Publish(ctx, plan)
	}
	if err != nil {
		return nil, err
	}
	options := s.options
	options.Worker.Game = g
	return plan, adoptEditedFile(ctx, s.js, options)
}

// adoptEditedFile publishes the game file if it differs from the one that the
// data folder was last started with. It is held against that, and not against
// the rules in force, so that a restart does not undo an `idlewell publish`.
func adoptEditedFile(ctx context.Context, js jetstream.JetStream, options Options) error {
	g := options.Worker.Game
	marker := filepath.Join(options.Broker.Data, "started-with.v1."+g.ID)
	text, err := os.ReadFile(marker)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var last struct {
		hash      string
		at        int64
		revisions int
	}
	_, _ = fmt.Sscan(string(text), &last.hash, &last.at, &last.revisions) // there is none at the first start
	if last.hash == g.Hash {
		return nil
	}
	// A clock that has stepped back must not put this edit before the last.
	now := max(last.at, time.Now().UnixMilli())
	if err := damage.CheckHasRules(ctx, js, g.ID); err != nil {
		return err
	}
	log, err := eventlog.Create(ctx, js, g.ID, options.Worker.Layout)
	if err != nil {
		return err
	}
	timeline, err := catchup.OpenTimeline(ctx, log, nil)
	if err != nil {
		return err
	}
	// A file that was published since has had its say, even if that is scheduled or rolled back.
	isFile := func(r game.Revision) bool { return r.Game.Hash == g.Hash }
	published := last.hash != "" && slices.ContainsFunc(timeline[min(last.revisions, len(timeline)):], isFile)
	if len(timeline) == 0 || !published && !isFile(timeline[timeline.InForce(now)-1]) {
		if timeline, err = catchup.Publish(ctx, log, timeline, game.Revision{Game: g, At: now}); err != nil {
			return fmt.Errorf("the game file cannot replace the stored rules: %w", err)
		}
		if len(timeline) > 1 {
			options.Worker.Logger.Info("the game file has changed, and applies from now on", "rules", g.Hash)
		}
	}
	return os.WriteFile(marker, fmt.Appendf(nil, "%s %d %d", g.Hash, now, len(timeline)), 0o600)
}

// checkIsStored lets a live game start with a file that a later release has come to refuse.
func checkIsStored(ctx context.Context, js jetstream.JetStream, options Options) error {
	g := options.Worker.Game
	log, err := eventlog.Open(ctx, js, g.ID)
	if errors.Is(err, eventlog.ErrNoGame) {
		return options.Mistakes
	} else if err != nil {
		return errors.Join(options.Mistakes, err)
	}
	timeline, err := catchup.OpenTimeline(ctx, log, nil)
	if err != nil || !slices.ContainsFunc(timeline, func(r game.Revision) bool { return r.Game.Hash == g.Hash }) {
		return errors.Join(options.Mistakes, err)
	}
	options.Worker.Logger.Warn("the game file is served as it is stored, but could not be published today",
		"mistakes", options.Mistakes)
	return nil
}
