package worker

import "github.com/idlewell/idlewell/projector"

// base is the player as the last reply to an action showed them, for a client that asks for changes only.
// It is kept so that the client's next reply is short even if a timer or the backend has logged something since.
type base struct {
	version int64
	// player is nil until the cached player is about to move on from that version.
	player *projector.Player
}

// keep is called before each decision on p. A client's own action needs no copy, as its reply gives a new base.
func (b *base) keep(p *projector.Player, since int64) {
	if b.version > 0 && b.version == p.Version && b.version != since && b.player == nil {
		b.player = p.Clone()
	}
}

// find returns the player at a version, given p, the one who is cached, or nil.
func (b *base) find(p *projector.Player, version int64) *projector.Player {
	switch version {
	case 0:
		return nil
	case p.Version:
		return p
	case b.version:
		return b.player
	}
	return nil
}
