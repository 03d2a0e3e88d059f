package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

const timelinePoll = 500 * time.Millisecond

// timeline is the worker's copy of the game's timeline. It only ever grows.
type timeline struct {
	log      *eventlog.Log
	logger   *slog.Logger
	known    atomic.Pointer[game.Timeline]
	updating sync.Mutex
}

func openTimeline(ctx context.Context, log *eventlog.Log, config Config, now int64) (*timeline, error) {
	known, err := catchup.OpenTimeline(ctx, log, nil)
	for err == nil && len(known) == 0 {
		known, err = catchup.Publish(ctx, log, nil, game.Revision{Game: config.Game, At: now})
		if errors.Is(err, eventlog.ErrConflict) { // another worker is creating the game
			known, err = catchup.OpenTimeline(ctx, log, nil)
		}
	}
	if err != nil {
		return nil, err
	}
	inForce, err := known.Load(known.InForce(now))
	if err != nil {
		return nil, err
	}
	if inForce.Hash != config.Game.Hash {
		config.Logger.Warn("the game file differs from the rules in force, which stay; "+
			"change them with `idlewell publish`",
			"file", config.Game.Hash, "in_force", inForce.Hash)
	}
	t := &timeline{log: log, logger: config.Logger}
	t.known.Store(&known)
	return t, nil
}

func (t *timeline) current() game.Timeline { return *t.known.Load() }

func (t *timeline) update(ctx context.Context) error {
	t.updating.Lock()
	defer t.updating.Unlock()
	longer, err := catchup.OpenTimeline(ctx, t.log, t.current())
	if err == nil && len(longer) > len(t.current()) {
		t.known.Store(&longer)
		t.logger.Info("learned of new rules", "revision", len(longer), "rules", longer[len(longer)-1].Game.Hash)
	}
	return err
}

// follow keeps the timeline up to date, and calls grown each time that it has.
func (t *timeline) follow(ctx context.Context, grown func()) {
	var failing bool
	periodic.Run(ctx, timelinePoll, func() {
		before := len(t.current())
		err := t.update(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			t.logger.Warn("cannot read the timeline of rules", "error", err)
		}
		failing = err != nil
		if len(t.current()) > before {
			grown()
		}
	})
}

func (w *node) rulesInForce() *game.Game {
	timeline := w.timeline.current()
	return timeline.Game(timeline.InForce(w.now().UnixMilli()))
}
