package catchup

import (
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/projector"
)

// A catch-up that would take too much work is done in parts, each of which is stored. Any split of an absence gives
// the same player, so this changes no result.
//
// A run logs a repeating timer's ends by where it is going, so it cannot stop just anywhere. One that has spent a
// third of its work therefore only says how far it came, and a new run goes to there. The last third is room for the
// step in which each passed the mark, and for the look ahead.

// Part returns the record of a catch-up that ends at a time, in real Unix milliseconds, and the player after it.
// Its last event is caught_up. The player must have events.
func Part(given Rules, p *projector.Player, until int64) (*eventlog.Record, *projector.Player) {
	s, until := begin(given, p, until)
	s.Advance(until)
	s.EndPart()
	return s.record(s.Player), s.Player
}

// catchUp advances to now. It reports false if it gave up on the way, as the meter passed mostWork, and the run is
// then good only for part. 0 stands for any work.
func (s *stepper) catchUp(now, mostWork int64) bool {
	s.mostWork, s.began = mostWork, s.Player.At
	s.Advance(now)
	s.mostWork = 0
	return !s.gaveUp
}

// isSpent reports whether the run has done the work that it may, and has come some way by it.
func (s *stepper) isSpent() bool {
	return s.mostWork > 0 && s.Meter.Units() > s.mostWork && s.Player.At > s.began
}

// part returns the Part up to where the run of p gave up.
func (s *stepper) part(given Rules, p *projector.Player) (*eventlog.Record, *projector.Player) {
	given.Costly = s.Meter.Costly // nil once it has been called
	return Part(given, p, s.Player.At-s.Player.Skipped)
}
