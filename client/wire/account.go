package wire

// These are the messages of the HTTP API's own routes.

// SignIn asks for a Session. It has exactly one field.
type SignIn struct {
	// IDToken is an OpenID Connect ID token.
	IDToken      string `json:"id_token,omitempty"`
	RefreshToken string `json:"refresh_token,omitempty"`
	// Secret is a guest's.
	Secret string `json:"secret,omitempty"`
}

// Session is a player who is signed in.
type Session struct {
	Game   string `json:"game"`
	Player string `json:"player"`
	// Token is good until Expires, for NATS and for HTTP.
	Token   string `json:"token"`
	Expires int64  `json:"expires"`
	// RefreshToken gives the next session. A guest has none.
	RefreshToken string `json:"refresh_token,omitempty"`
}

// Link asks that an account sign in as the sender's player.
type Link struct {
	IDToken string `json:"id_token"`
	// Replace names the account's present player, if the account is to leave them. They keep their progress.
	Replace string `json:"replace,omitempty"`
}

// Conflict answers a Link whose account has another player. It is an error that matches ErrAlreadyLinked.
type Conflict struct {
	Refusal *Error `json:"error"`
	// Current is the sender's player, and Linked the account's.
	Current Progress `json:"current"`
	Linked  Progress `json:"linked"`
}

func (c *Conflict) Error() string { return c.Refusal.Error() }

// Unwrap returns the refusal.
func (c *Conflict) Unwrap() error { return c.Refusal }

// Progress is a player to choose. State is nil if they have not acted yet.
type Progress struct {
	Player string `json:"player"`
	State  *State `json:"state,omitempty"`
}

// StorePurchase is one that a player hands in.
type StorePurchase struct {
	// Store is "apple" or "google".
	Store string `json:"store"`
	// Token is Apple's signed transaction, or Google Play's purchase token.
	Token string `json:"token"`
	// Product may be left out for Apple.
	Product string `json:"product,omitempty"`
	// Restore moves a non-consumable to this player, if another has it.
	Restore bool `json:"restore,omitempty"`
}
