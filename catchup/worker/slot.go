package worker

import (
	"bytes"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

// slot holds a player between two turns. It is emptied once: by the next turn
// or by an eviction, whichever is first. So only one of them has the player.
type slot struct {
	used time.Time

	mu sync.Mutex
	cached
	// packed is the player's snapshot, compressed, once it has taken the place of cached.Player.
	// It is a third of the size, and the collector does not walk it.
	packed []byte
}

// take empties the slot.
func (s *slot) take() (entry cached, packed []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, packed = s.cached, s.packed
	s.cached, s.packed = cached{}, nil
	return entry, packed
}

// pack reports whether the slot had a player to pack.
func (s *slot) pack() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Player == nil {
		return false
	}
	snapshot, err := s.Player.MarshalSnapshot()
	if err != nil {
		return false
	}
	s.packed = bytes.Clone(s2.EncodeBetter(nil, snapshot)) // with no room to spare
	s.Player, s.IsLent = nil, false
	return true
}

// unpack returns nil for no bytes. A player that it cannot give is loaded from the log.
func unpack(packed []byte, timeline game.Timeline) *projector.Player {
	snapshot, err := s2.Decode(nil, packed)
	if err != nil {
		return nil
	}
	p, _ := projector.UnmarshalSnapshot(snapshot, timeline)
	return p
}
