package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

// watchInterval is how often the game's files are looked at. A change is taken once it has held for one more.
const watchInterval = 200 * time.Millisecond

// fileWatch follows a game file and its includes. It polls, as editors save in too many ways for notifications.
type fileWatch struct {
	path  string
	files []string
	// taken is how the files were when they were last read, and seen how they were at the last look.
	taken, seen string
}

func newFileWatch(path string) *fileWatch {
	w := &fileWatch{path: path}
	w.take()
	return w
}

func (w *fileWatch) take() {
	w.files = game.Files(w.path)
	w.taken = w.stamp()
	w.seen = w.taken
}

func (w *fileWatch) stamp() string {
	var stamp strings.Builder
	for _, file := range w.files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&stamp, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

func (w *fileWatch) hasChanged() bool {
	before := w.seen
	w.seen = w.stamp()
	if w.seen == w.taken || w.seen != before {
		return false
	}
	w.take()
	return true
}

// publishSaves runs until the context ends.
func publishSaves(ctx context.Context, w *fileWatch, s *server.Server, report func(isProblem bool, text string)) {
	periodic.Run(ctx, watchInterval, func() {
		if !w.hasChanged() {
			return
		}
		g, err := game.Load(w.path)
		var plan *liveops.Plan
		if err == nil {
			plan, err = s.Publish(ctx, g)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			report(true, err.Error()+"\nNothing was published. The game goes on under the rules from before.")
		case plan.Empty():
			report(false, "Saved. The rules are the same as those in force.")
		default:
			var text strings.Builder
			describePlan(&text, plan)
			for _, warning := range g.Warnings {
				fmt.Fprintln(&text, warning)
			}
			report(false, fmt.Sprintf("%sPublished revision %d (rules %s).", &text, plan.Revision, g.Hash))
		}
	})
}

// reportSave writes for a person, unless the log is for a program.
func (c *serveCommand) reportSave(logger *slog.Logger) func(bool, string) {
	return func(isProblem bool, text string) {
		switch {
		case c.LogFormat == "text":
			fmt.Fprintf(os.Stderr, "\n%s\n", text)
		case isProblem:
			logger.Warn("the saved game file was not published", "why", text)
		default:
			logger.Info("the game file was saved", "result", text)
		}
	}
}
