package game

import (
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Offline says what happens while an instance is away.
type Offline struct {
	After int64         `json:"after"`
	Rate  amount.Amount `json:"rate"`
	Cap   *int64        `json:"cap,omitempty"` // nil if generators never stand still
}

func parseOffline(n node) Offline {
	f := n.fields("after", "rate", "cap")
	offline := Offline{After: f.optional("after").duration(5 * duration.Minute), Rate: f.optional("rate").amount(one)}
	if limit := f.optional("cap"); limit.present() {
		offline.Cap = new(scalar(limit, 0, duration.Parse))
	}
	return offline
}
