package event

import "github.com/idlewell/idlewell/game/amount"

// Purchase says what a player bought from a store, or what the store refunded.
type Purchase struct {
	// Store is "apple", "google", "admob", or any name that a backend gives.
	Store   string `json:"store"`
	Product string `json:"product"`
	// Order is the store's own name for it, by which support can find it there.
	Order string `json:"order,omitempty"`
	// Quantity is at least 1.
	Quantity int64 `json:"quantity"`
	// Price is that of the whole quantity. It is known only if there is a Currency, such as "USD".
	Price    amount.Amount `json:"price,omitzero"`
	Currency string        `json:"currency,omitempty"`
	// Sandbox says that no money was paid.
	Sandbox bool `json:"sandbox,omitempty"`
	// Ad says that the player watched one, and paid nothing. So the offer's limits apply.
	Ad bool `json:"ad,omitempty"`
}
