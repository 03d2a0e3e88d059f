package damage

import (
	"context"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
)

// maxRestores bounds the restores that a register remembers.
const maxRestores = 100

// Restore is one return of a game to a backup. Its times are Unix milliseconds on the broker's clock.
type Restore struct {
	// To is when the backup was taken, and At is when it was restored.
	To int64 `json:"to"`
	At int64 `json:"at"`
}

// IsRolledBack reports whether a restore has undone what the game did at some time.
func (r *Register) IsRolledBack(at int64) bool {
	var last *Restore
	for _, restore := range slices.Backward(r.Restores) {
		if last != nil && restore.At > last.To {
			continue // a later restore has undone this one
		}
		if restore.To < at && at < restore.At {
			return true
		}
		last = &restore
	}
	return false
}

// ResetRestored is Reset for the last step of a restore, which it notes.
func ResetRestored(ctx context.Context, log *eventlog.Log, restore Restore) error {
	r, err := renewed(ctx, log, nil)
	if err != nil {
		return err
	}
	r.Restores = append(r.Restores, restore)
	r.Restores = r.Restores[max(len(r.Restores)-maxRestores, 0):]
	return r.save(ctx, log)
}
