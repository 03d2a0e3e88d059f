package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
)

// adoptEditedFile publishes the game file if it differs from the one that the
// data folder was last started with. It is held against that, and not against
// the rules in force, so that a restart does not undo an `idlewell publish`.
func adoptEditedFile(ctx context.Context, nc *nats.Conn, options Options) error {
	g := options.Worker.Game
	marker := filepath.Join(options.Broker.Data, "started-with.v1."+g.ID)
	text, err := os.ReadFile(marker)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastHash, lastTime, _ := strings.Cut(string(text), " ")
	if lastHash == g.Hash {
		return nil
	}
	// A clock that has stepped back must not put this edit before the last.
	now, _ := strconv.ParseInt(lastTime, 10, 64)
	now = max(now, time.Now().UnixMilli())
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	log, err := eventlog.Create(ctx, js, g.ID, options.Worker.Layout)
	if err != nil {
		return err
	}
	timeline, err := catchup.LoadTimeline(ctx, log, nil)
	if err != nil {
		return err
	}
	if len(timeline) == 0 || timeline.Game(timeline.InForce(now)).Hash != g.Hash {
		if _, err := catchup.Publish(ctx, log, timeline, game.Revision{Game: g, At: now}); err != nil {
			return fmt.Errorf("the game file cannot replace the stored rules: %w", err)
		}
		if len(timeline) > 0 {
			options.Worker.Logger.Info("the game file has changed, and applies from now on", "rules", g.Hash)
		}
	}
	return os.WriteFile(marker, fmt.Appendf(nil, "%s %d", g.Hash, now), 0o600)
}
