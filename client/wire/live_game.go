package wire

import (
	"encoding/json"

	"github.com/idlewell/idlewell/game/amount"
)

// Board is a part of one round of a leaderboard. On a board with groups, it is of one group.
type Board struct {
	Name string `json:"name"`
	// Round is when the round began, and Ends when it closes. Both are 0 for all time.
	Round int64 `json:"round"`
	Ends  int64 `json:"ends"`
	// Final says that the round has closed, and that its ranks will not change.
	Final bool `json:"final,omitempty"`
	// Earlier counts the rounds before it that can be read.
	Earlier int64 `json:"earlier,omitempty"`
	// Group is the one shown, of so many Groups.
	Group  int64 `json:"group,omitempty"`
	Groups int64 `json:"groups,omitempty"`
	// Players counts those who are ranked together.
	Players int64 `json:"players"`
	Top     []Row `json:"top"`
	// Own is nil for a player who is not among them. Around has their row too.
	Own    *Row  `json:"own,omitempty"`
	Around []Row `json:"around,omitempty"`
}

// Row is a player on a board.
type Row struct {
	// Rank is 1 more than the number of higher scores.
	Rank   int64  `json:"rank"`
	Player string `json:"player"`
	// Name is the key "name" of their data.
	Name  string        `json:"name,omitempty"`
	Score amount.Amount `json:"score"`
	// At is when they had that score.
	At int64 `json:"at"`
}

// Gift is given once to each player who visits before it expires.
type Gift struct {
	Name     string     `json:"name"`
	Instance string     `json:"instance"`
	Items    amount.Map `json:"items"`
	Reason   string     `json:"reason,omitempty"`
	Sent     int64      `json:"sent"`
	Expires  int64      `json:"expires"`
}

// Save is a player as another backend knew them. An id is that of an item of the default content, or "content.item".
type Save struct {
	// LastSeen is when they left. 0 is now.
	LastSeen int64 `json:"last_seen,omitempty"`
	// Items holds balances, counts and levels. Any other item has its start value.
	Items amount.Map `json:"items,omitempty"`
	// Earned holds lifetime earnings.
	Earned amount.Map `json:"earned,omitempty"`
	// Bought holds how many of a generator's units were bought, and so raise its price.
	Bought amount.Map `json:"bought,omitempty"`
	// Prestiged holds how much of a prestige currency was ever gained.
	Prestiged amount.Map                 `json:"prestiged,omitempty"`
	Goals     []string                   `json:"goals,omitempty"`
	Data      map[string]json.RawMessage `json:"data,omitempty"`
}

// Push is a message of the stream of notices, for a player who is away.
type Push struct {
	Format   int    `json:"format"`
	Player   string `json:"player"`
	Instance string `json:"instance"`
	// Notice is its id in the game file, and Text and Meta are its name and meta there.
	Notice string          `json:"notice"`
	Text   string          `json:"text,omitempty"`
	Meta   json.RawMessage `json:"meta,omitempty"`
	// Since is the player's last activity in the instance. With the fields above, it names the notice for good.
	Since int64 `json:"since"`
	At    int64 `json:"at"`
	// Data is the player's, which may have their language or their device's token.
	Data map[string]json.RawMessage `json:"data,omitempty"`
}
