package worker

import (
	"context"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/notices"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

func (w *node) noticeStream() notices.Stream {
	layout := w.log.Layout()
	return notices.Stream{JS: w.js, Game: w.log.Game(), Replicas: layout.Replicas, MaxBytes: layout.MaxBytes}
}

// ensureNoticeStream makes it once the newest rules have a notice, so that a sender can subscribe before the first.
func (w *node) ensureNoticeStream(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	ensure := func() {
		timeline := w.timeline.current()
		if !slices.ContainsFunc(timeline.Game(len(timeline)).WithVariants(), hasNotices) {
			return
		}
		if err := w.noticeStream().Ensure(ctx); err == nil {
			done()
		} else if ctx.Err() == nil {
			w.logFault("the stream of notices cannot be made", "", err)
		}
	}
	ensure()
	periodic.Run(ctx, timelinePoll, ensure)
}

func hasNotices(g *game.Game) bool {
	return slices.ContainsFunc(g.Contents, func(c *game.Content) bool { return len(c.Notices) > 0 })
}

// push publishes notices before the record that logs them. After a crash in between, the player is woken again and
// the stream knows the repeat. after is their last record, which is confirmed first, as a return cancels the notices.
func (t *turn) push(pushes []wire.Push, after uint64) error {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if err := t.log.Confirm(ctx, t.playerID, after); err != nil {
		return err
	}
	for _, push := range pushes {
		if err := t.noticeStream().Publish(ctx, push); err != nil {
			return err
		}
	}
	return nil
}
