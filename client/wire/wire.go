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
)

// Batch carries several actions, all the player's or all the backend's. They are decided in order at one instant.
const Batch Action = "batch"

// The reads, which both may send.
const (
	ReadState    Action = "state"
	ReadRules    Action = "rules"
	ReadForecast Action = "forecast"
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
