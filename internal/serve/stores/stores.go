// Package stores checks what the App Store, Google Play and AdMob say, and pays or refunds players for it.
//
// An error that is a *wire.Error is a refusal. Any other means that a store or the game could not be asked, so the
// same request may yet succeed.
package stores

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// The stores, as a game file and an event name them.
const (
	AppleStore  = "apple"
	GoogleStore = "google"
	AdMobStore  = "admob"
)

// Verified is a purchase that its store has vouched for.
type Verified struct {
	// Transaction is the same whenever the same purchase is handed in.
	Transaction string
	event.Purchase
	// isSpent says that the store has it as consumed, as it may have been by a backend that came before this one.
	isSpent bool
}

func invalid(format string, args ...any) error {
	return protocol.Refuse(wire.ErrInvalidPurchase, format, args...)
}
