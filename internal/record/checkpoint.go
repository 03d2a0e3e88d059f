package record

import (
	"encoding/json"
	"strings"

	"github.com/idlewell/idlewell/eventlog/event"
)

// Checkpoint stands in for all of a player's records before it, so that those can be archived.
type Checkpoint struct {
	// Last has the type, version and time of the player's last event.
	Last event.Event `json:"last"`
	// State is a snapshot of the player, with their receipts. An erased player has none.
	State json.RawMessage `json:"state,omitempty"`
	// Purchases is what a refund or a restore of purchases must know, in order.
	Purchases []Purchase `json:"purchases,omitempty"`
}

// Purchase is an event that paid, restored, moved or refunded a purchase.
type Purchase struct {
	Event event.Event `json:"event"`
	// Request is that of a restore, which may have promised more than there was room for.
	Request json.RawMessage `json:"request,omitempty"`
}

// The reasons by which a player's log shows what was restored and refunded. The first has the transaction after it.
const (
	ReasonRestored = "restored "
	ReasonMoved    = "restored to another player"
	ReasonRefunded = "refunded"
)

// AppendPurchases adds those of a record.
func AppendPurchases(purchases []Purchase, r *Record) []Purchase {
	for i := range r.Events {
		switch e := &r.Events[i]; {
		case e.Type == event.Granted && strings.HasPrefix(e.Reason, ReasonRestored):
			purchases = append(purchases, Purchase{Event: *e, Request: r.Request})
		case e.Type == event.Revoked && (e.Reason == ReasonMoved || e.Reason == ReasonRefunded),
			e.Transaction != "" && e.Purchase != nil:
			purchases = append(purchases, Purchase{Event: *e})
		}
	}
	return purchases
}

// IsBase reports whether a player can be folded from a record on, with none before it.
func IsBase(r *Record) bool {
	return r.Checkpoint != nil || r.IsTombstone() || r.Events[0].Version == 1
}

// Follows reports whether nothing is missing between a version and a record.
func Follows(r *Record, version int64) bool {
	if r.Checkpoint != nil {
		return r.Events[0].Version == version
	}
	return r.Events[0].Version == version+1
}
