// Package wire holds the JSON messages of the protocol, which docs/client/protocol.md
// describes. Times are Unix milliseconds and durations are milliseconds.
package wire

import (
	"encoding/json"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// Action names what a request asks for.
type Action string

// A player's actions.
const (
	Resume   Action = "resume"
	Pause    Action = "pause"
	Buy      Action = "buy"
	Start    Action = "start"
	Stop     Action = "stop"
	Collect  Action = "collect"
	Prestige Action = "prestige"
	Redeem   Action = "redeem"
	Finish   Action = "finish"
	Sell     Action = "sell"
	Call     Action = "call"
	Set      Action = "set"
)

// The backend's actions.
const (
	Grant  Action = "grant"
	Award  Action = "award"
	Revoke Action = "revoke"
	Open   Action = "open"
	Close  Action = "close"
	Skip   Action = "skip"
	Ban    Action = "ban"
	Unban  Action = "unban"
	Write  Action = "write"
	Pin    Action = "pin"
	Seat   Action = "seat"
	Import Action = "import"
)

// What the backend may send about all players, besides ReadBoard.
const (
	SendGift     Action = "gift"
	WithdrawGift Action = "withdraw"
	ReadGifts    Action = "gifts"
)

// Batch carries several actions, all the player's or all the backend's. They are decided in order at one instant.
const Batch Action = "batch"

// The reads, which both may send.
const (
	ReadState    Action = "state"
	ReadRules    Action = "rules"
	ReadForecast Action = "forecast"
	ReadBoard    Action = "board"
)

// When is what a forecast waits for.
type When string

// What a forecast can wait for. The default depends on the item's kind.
const (
	WhenAffordable When = "affordable"
	WhenFull       When = "full"
	WhenReached    When = "reached"
)

// Forecast says when something will be so, if the player does nothing.
type Forecast struct {
	When When `json:"when"`
	// At is on the player's clock, and nil for never.
	At *int64 `json:"at"`
}

// CountMax as a count buys, sells or redeems as many as would be accepted.
const CountMax = "max"

// Request is an action or a read.
type Request struct {
	// ID makes a retry safe: the same id is carried out once.
	ID     string `json:"id,omitempty"`
	Action Action `json:"action"`
	// Instance defaults to the id of the game's first content.
	Instance string `json:"instance,omitempty"`
	Content  string `json:"content,omitempty"`
	Item     string `json:"item,omitempty"`
	// Count is a whole number or CountMax. It defaults to 1.
	Count    string     `json:"count,omitempty"`
	Items    amount.Map `json:"items,omitempty"`
	Duration int64      `json:"duration,omitempty"`
	// Receipt makes a grant, or a revoke, happen once in the player's life, whatever its id.
	Receipt string `json:"receipt,omitempty"`
	// Rules is a hash. The action is refused if the player's rules are others.
	Rules string `json:"rules,omitempty"`
	// Reason is kept in the event of a backend's action.
	Reason string `json:"reason,omitempty"`
	// Quiet leaves State out of the reply.
	Quiet bool `json:"quiet,omitempty"`
	// When and Present belong to a forecast. Present assumes that the instance never goes away.
	When    When `json:"when,omitempty"`
	Present bool `json:"present,omitempty"`
	// Actions and Atomic belong to a batch. Atomic has one refusal refuse them all.
	Actions []Request `json:"actions,omitempty"`
	Atomic  bool      `json:"atomic,omitempty"`
	// Device names the tab or phone that the player acts on, so that its pause does not end their play on another.
	Device string `json:"device,omitempty"`
	// Since is the version of a state that came with an accepted action. The reply may then have only what differs.
	Since int64 `json:"since,omitempty"`
	// Transaction makes a grant or an award happen once in the whole game, for whichever player is first.
	Transaction string `json:"transaction,omitempty"`
	// Purchase is kept in the event of a grant, an award or a revoke. Unless it is an ad, its award has no limit.
	Purchase *event.Purchase `json:"purchase,omitempty"`

	// Cost is paid in the event of a grant.
	Cost amount.Map `json:"cost,omitempty"`
	// Version has a backend's action refused if the player's is another. It is 0 for one who has not acted.
	Version *int64 `json:"version,omitempty"`
	// Name is that of a custom action, a board, a gift or a variant.
	Name string `json:"name,omitempty"`
	// Args is a JSON object for a custom action.
	Args json.RawMessage `json:"args,omitempty"`
	// Data holds keys of the player's data and their new values. null removes one.
	Data map[string]json.RawMessage `json:"data,omitempty"`
	// Top and Around are how many of a board's rows to read from the top, and on each side of the player's.
	// They default to 10 and 3. Back is how many rounds before the latest.
	Top    *int64 `json:"top,omitempty"`
	Around *int64 `json:"around,omitempty"`
	Back   int64  `json:"back,omitempty"`
	// Group is one of a board's, from 1. Round is when the round of a seat began.
	Group int64 `json:"group,omitempty"`
	Round int64 `json:"round,omitempty"`
	// Prize is kept in the event of a grant.
	Prize *event.Prize `json:"prize,omitempty"`
	// Save is the player to import.
	Save *Save `json:"save,omitempty"`
}

// Result is what came of one action of a batch.
type Result struct {
	Error  *Error        `json:"error,omitempty"`
	Events []event.Event `json:"events,omitempty"`
	// Duplicate says that an earlier request had the action's id or receipt. There are then no Events.
	Duplicate bool `json:"duplicate,omitempty"`
}

// Reply answers a request.
type Reply struct {
	ID     string        `json:"id,omitempty"`
	Error  *Error        `json:"error,omitempty"`
	Events []event.Event `json:"events,omitempty"`
	State  *State        `json:"state,omitempty"`
	// Results takes the place of Events for a batch, with one for each action.
	Results []Result `json:"results,omitempty"`
	// Duplicate says that an earlier request caused Events, and this one changed nothing.
	Duplicate bool `json:"duplicate,omitempty"`
	// Rules and Game answer ReadRules.
	Rules    string          `json:"rules,omitempty"`
	Game     json.RawMessage `json:"game,omitempty"`
	Forecast *Forecast       `json:"forecast,omitempty"`
	Board    *Board          `json:"board,omitempty"`
	// Gifts answers the actions on gifts, with those that can still be had.
	Gifts []Gift `json:"gifts,omitempty"`
	// Parts says that the reply was too large for one message, and follows in that many.
	Parts int `json:"parts,omitempty"`
}

// Notice is a live message that a studio's callback published. It is not stored.
type Notice struct {
	Type     string          `json:"type"` // always "notice"
	At       int64           `json:"at"`
	Instance string          `json:"instance"`
	Item     string          `json:"item"`
	Data     json.RawMessage `json:"data"`
}

// Tick is a live message about a continuous timer. It is not stored.
type Tick struct {
	Type     string `json:"type"` // always "tick"
	At       int64  `json:"at"`
	Instance string `json:"instance"`
	Item     string `json:"item"`
	// Delta is the time since the previous tick, larger if some were missed.
	Delta   int64 `json:"delta"`
	Elapsed int64 `json:"elapsed"`
	Last    bool  `json:"last"`
}
