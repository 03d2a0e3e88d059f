package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
)

// bans keep a player from acting. Their game runs on, and the backend may still act on it.
type bans struct{ inert }

func (bans) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Ban || action == wire.Unban {
		return always
	}
	return nil
}

func (bans) playerApplier(t event.Type) playerApplier {
	if t == event.Banned || t == event.Unbanned {
		return applyBan
	}
	return nil
}

func applyBan(c *change) error {
	c.player.Banned = c.Type == event.Banned
	return c.post()
}
