package event

import (
	"encoding/json"

	"github.com/idlewell/idlewell/game/amount"
)

// Call is what a studio's code staged for a custom action. The event's ledger has what was paid, and what fitted.
type Call struct {
	Cost   amount.Map                 `json:"cost,omitempty"`
	Reward amount.Map                 `json:"reward,omitempty"`
	Data   map[string]json.RawMessage `json:"data,omitempty"`
	// Result is any JSON, for the client.
	Result json.RawMessage `json:"result,omitempty"`
}

// Standing is a player's part in one round of a board.
type Standing struct {
	Board string `json:"board"`
	// Round is when the round began, and Ends when it closes. Both are 0 for all time.
	Round int64 `json:"round,omitempty"`
	Ends  int64 `json:"ends,omitempty"`
	// Joined is the time of the player's first activity in it.
	Joined int64 `json:"joined,omitempty"`
	// GroupsOf is the size of the board's groups, or 0. Group counts from 1, and is 0 until they have one.
	GroupsOf int64         `json:"groups_of,omitempty"`
	Group    int64         `json:"group,omitempty"`
	Score    amount.Amount `json:"score"`
}

// Prize says what a grant was won by.
type Prize struct {
	Board string `json:"board"`
	Round int64  `json:"round"`
	Rank  int64  `json:"rank"`
}

// Import is what an instance was given besides the event's ledger. Its lifetime earnings are in Spilled.
type Import struct {
	Goals []string `json:"goals,omitempty"`
	// Priced is, for each generator that was named, how many units its price counts.
	Priced amount.Map `json:"priced,omitempty"`
	// Prestiged is what prestiges have gained so far.
	Prestiged amount.Amount `json:"prestiged,omitzero"`
}
