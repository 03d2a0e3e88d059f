// Package record defines what the log stores for one request. It is apart from package eventlog, which gives these
// types their public names, so that the rules need not import NATS.
package record

import (
	"encoding/json"

	"github.com/idlewell/idlewell/eventlog/event"
)

// Record holds the events of one request, which are stored together or not at all.
type Record struct {
	Player string `json:"player"`
	// ID is the request's id. A record that holds only expirations has none.
	ID string `json:"id,omitempty"`
	// Backend says that the request came on the admin subject.
	Backend bool `json:"admin,omitempty"`
	// Request is the request without its id, in a canonical form.
	Request json.RawMessage `json:"request,omitempty"`
	// Rules and Revision name the rules in force after the events.
	Rules    string `json:"rules"`
	Revision int    `json:"revision"`
	// Edition names the behaviour of the rules that decided it. It is 0 for the first release, and rises with each
	// release that corrects them.
	Edition int           `json:"edition,omitempty"`
	Events  []event.Event `json:"events"`
	// Results says, for a batch, what came of each of its actions.
	Results []Result `json:"results,omitempty"`
	// Seed decides the player's draws and drops. It is in their first record under rules that have any.
	// A player who knew it could foresee those, so never pass it on.
	Seed string `json:"seed,omitempty"`
	// State is set only by a repair, in a record of "restored" events. It is a
	// snapshot of the player after the lost events that those stand for.
	State json.RawMessage `json:"state,omitempty"`
	Schedule
	// Ranking is nil unless the game has boards, and they know something of the player.
	Ranking *Ranking `json:"ranking,omitempty"`
	// Checkpoint is nil unless this is one, and so no request's. Events then has only its Last, and is stored empty.
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
}

// Ranking is what the boards know of a player after a record. So the last record is enough to rank them.
type Ranking struct {
	Name   string `json:"name,omitempty"`
	Banned bool   `json:"banned,omitempty"`
	// Open lists the rounds that they are in, and Final those that closed in this record.
	Open  []event.Standing `json:"open,omitempty"`
	Final []event.Standing `json:"final,omitempty"`
}

// IsTombstone reports whether the record is that of an erased player.
func (r *Record) IsTombstone() bool { return len(r.Events) == 1 && r.Events[0].Type == event.Erased }

// Schedule is what the timer service must do for a player until their next record.
type Schedule struct {
	// Due is the real time of the next expiration worth waking the player for, or 0.
	Due int64 `json:"due,omitempty"`
	// Ticking lists the continuous timers that run in instances that are present.
	Ticking []Ticking `json:"ticking,omitempty"`
}

// Ticking is a running continuous timer. Its times are on the player's clock.
type Ticking struct {
	Instance string `json:"instance"`
	Item     string `json:"item"`
	// Start and Ends bound the present interval.
	Start int64 `json:"start"`
	Ends  int64 `json:"ends"`
	// Repeat is the length of the intervals after it, or 0.
	Repeat int64 `json:"repeat,omitempty"`
	Tick   int64 `json:"tick"`
	// Until is when the instance goes away, and ticks are no longer published.
	Until int64 `json:"until"`
	// Skipped is how far the player's clock is ahead of real time.
	Skipped int64 `json:"skipped,omitempty"`
}
