package catchup

import (
	"strings"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

func locked(id string, missing amount.Map) *wire.Error {
	if missing == nil {
		return nil
	}
	refusal := refuse(wire.ErrLocked, "%s is locked; missing: %s", id, missing.Short())
	refusal.Missing = missing
	return refusal
}

func (r *run) checkUnlocked(in *projector.Instance, item game.Item, id string) *wire.Error {
	return locked(id, r.player.Missing(in, item))
}

// admit checks that a content may be installed now, and returns when that instance would end, or 0.
func (r *run) admit(content *game.Content, instance string, byPlayer bool) (ends int64, _ *wire.Error) {
	p := r.player
	if content.Schedule != nil {
		start, end, ok := content.Schedule.Occurrence(p.At)
		if !ok {
			return 0, refuse(wire.ErrNotOpen, "%s is over", content.ID)
		} else if start > p.At {
			return 0, refuse(wire.ErrNotOpen, "%s next opens at %s", content.ID, time.UnixMilli(start).UTC().Format(time.RFC3339))
		} else if ended, played := p.Ended[instance]; played && ended > start { // later rules have made it longer
			return 0, refuse(wire.ErrNotOpen, "this occurrence of %s has ended for the player", content.ID)
		}
		ends = end
	}
	if !byPlayer {
		return ends, nil
	}
	if content.BackendInstalls {
		return 0, refuse(wire.ErrLocked, "only the backend installs %s", content.ID)
	}
	var missing amount.Map
	for _, need := range content.Requires {
		have := p.Balances[need.ID]
		if other, item, inOther := strings.Cut(need.ID, "."); inOther {
			if in := p.Instance(other); in != nil && in.Content != nil {
				have = in.Quantity(in.Content.Item(item))
			}
		} else if p.Version == 0 { // the player's first event has yet to give it
			have = r.opening[need.ID]
		}
		missing.Add(need.ID, need.Amount.Sub(have))
	}
	return ends, locked(content.ID, missing)
}
