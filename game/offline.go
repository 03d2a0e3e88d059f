package game

import (
	"cmp"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// The default and the limit of offline.actions.
const defaultActions, maxActions = 1000, 10_000

// Offline says what happens while an instance is away.
type Offline struct {
	After int64         `json:"after"`
	Rate  amount.Amount `json:"rate"`
	Cap   *int64        `json:"cap,omitempty"` // nil if generators never stand still
	// Actions is 0 for its default. MostTries gives either.
	Actions int64 `json:"actions,omitempty"`
}

// MostTries returns how many tries of an instance's timers are accepted between two activities.
func (o Offline) MostTries() int64 { return cmp.Or(o.Actions, defaultActions) }

func parseOffline(n node) Offline {
	f := n.fields("after", "rate", "cap", "actions")
	offline := Offline{After: f.optional("after").duration(5 * duration.Minute), Rate: f.optional("rate").amount(one)}
	if limit := f.optional("cap"); limit.present() {
		offline.Cap = new(scalar(limit, 0, duration.Parse))
	}
	if actions := f.optional("actions").upTo(maxActions, defaultActions); actions != defaultActions {
		offline.Actions = actions
	}
	return offline
}
