package wire

import "github.com/idlewell/idlewell/game/amount"

// Code says why a request was refused. It is an error, so that
// errors.Is(err, wire.ErrCannotAfford) matches a refusal with that code.
type Code string

// The refusals of the rules. The action left no trace.
const (
	ErrAlreadyExists    Code = "already_exists"
	ErrAlreadyOpen      Code = "already_open"
	ErrAlreadyRunning   Code = "already_running"
	ErrAtLimit          Code = "at_limit"
	ErrCallFailed       Code = "call_failed"
	ErrCannotAfford     Code = "cannot_afford"
	ErrCoolingDown      Code = "cooling_down"
	ErrLocked           Code = "locked"
	ErrNotOpen          Code = "not_open"
	ErrNothingToDouble  Code = "nothing_to_double"
	ErrNotForSale       Code = "not_for_sale"
	ErrNotOwned         Code = "not_owned"
	ErrNotRunning       Code = "not_running"
	ErrNothingToCollect Code = "nothing_to_collect"
	ErrNothingToGain    Code = "nothing_to_gain"
	ErrUnknownContent   Code = "unknown_content"
	ErrUnknownInstance  Code = "unknown_instance"
	ErrUnknownItem      Code = "unknown_item"
	ErrUnknownName      Code = "unknown_name"
	ErrWrongItem        Code = "wrong_item"
)

// The refusals of the protocol.
const (
	ErrAlreadyClaimed Code = "already_claimed"
	ErrBadRequest     Code = "bad_request"
	ErrBanned         Code = "banned"
	ErrErased         Code = "erased"
	ErrForbidden      Code = "forbidden"
	ErrIDReused       Code = "id_reused"
	ErrStaleRules     Code = "stale_rules"
	ErrStaleVersion   Code = "stale_version"
	ErrUnknownPlayer  Code = "unknown_player"
)

// The refusals of the HTTP API.
const (
	ErrAlreadyLinked   Code = "already_linked"
	ErrInvalidPurchase Code = "invalid_purchase"
	// ErrPendingPurchase means that the store is still waiting for the money. Hand it in again once it has come.
	ErrPendingPurchase Code = "pending_purchase"
	ErrUnauthorized    Code = "unauthorized"
)

// The codes that mean: send the same request again later.
const (
	// ErrUnavailable leaves open whether the action happened. The retry finds out.
	ErrUnavailable Code = "unavailable"
	ErrRateLimited Code = "rate_limited"
)

func (c Code) Error() string { return string(c) }

// Error is a refusal. Programs match on Code; Message is for people and may change.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Missing is how much of each requirement is lacking, for ErrLocked.
	Missing amount.Map `json:"missing,omitempty"`
	// Index is that of the action, from 0, for which an atomic batch was refused.
	Index *int `json:"index,omitempty"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }
