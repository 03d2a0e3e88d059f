package catchup

import (
	"context"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/loader"
	"github.com/idlewell/idlewell/projector"
)

// Loader builds players from the log.
type Loader struct {
	Log *eventlog.Log
	// Snapshots may be nil, and every load is then a full replay.
	Snapshots *projector.Snapshots
}

// Load returns a player as of their last record, and how many records it
// folded. It starts from known if that is not nil, and returns known itself if
// that is current. The result shows every append acknowledged before the call.
// It needs no archive.
//
// With projector.ErrUnknownRevision, extend the timeline and load again. With
// eventlog.ErrDamaged, the log lacks some of the player's records.
func (l Loader) Load(
	ctx context.Context, timeline game.Timeline, id string, known *projector.Player,
) (p *projector.Player, folded int, err error) {
	inner := loader.Loader{Log: l.Log.Recent(), Fold: Fold}
	if l.Snapshots != nil {
		inner.Snapshots = l.Snapshots
	}
	return inner.Load(ctx, timeline, id, known)
}
