package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// skips move a player's clock forward, for tests and demos.
type skips struct{ inert }

func (skips) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Skip {
		return skip
	}
	return nil
}

func skip(d *decision) *wire.Error {
	p, length := d.Player, d.request.Duration
	if !d.AllowSkip {
		return refuse(wire.ErrForbidden, "this server does not skip time; start it with --allow-skip")
	}
	if p.Skipped+length > duration.Max {
		return refuse(wire.ErrAtLimit, "a player's skips add up to at most %s", duration.Format(duration.Max))
	}
	// Real time stands still in a skip, so it reaches no scheduled change of rules.
	whole := d.Timeline
	d.Timeline = whole[:p.Revision]
	d.Stepper.Advance(p.At + length)
	d.Timeline = whole
	d.event.Duration = length
	return nil
}

func (skips) playerApplier(t event.Type) playerApplier {
	if t == event.Skipped {
		return applySkipped
	}
	return nil
}

func applySkipped(c *change) error {
	c.player.Skipped += c.Duration
	return c.post()
}
