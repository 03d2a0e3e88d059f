package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"github.com/idlewell/idlewell/internal/serve/origin"
)

const (
	// SessionLifetime is that of a token which the server gives out itself.
	SessionLifetime      = time.Hour
	minSecret, maxSecret = 32, 256
)

type guests struct {
	keys    Keys
	game    string
	origins []string
	limiter *Limiter
}

// Guests trades a device's secret for a token.
func Guests(keys Keys, game string, origins []string) http.Handler {
	return &guests{keys, game, origins, NewLimiter()}
}

// IsSecret reports whether a text is long enough for a guest's secret, and not too long.
func IsSecret(text string) bool { return len(text) >= minSecret && len(text) <= maxSecret }

// GuestID returns the player of a secret. It is a hash, so nothing is stored, and it outlasts any rotation of keys.
func GuestID(game, secret string) string {
	sum := sha256.Sum256([]byte("idlewell guest 1\x00" + game + "\x00" + secret))
	return "guest-" + hex.EncodeToString(sum[:16])
}

func (g *guests) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	if from := r.Header.Get("Origin"); origin.Allows(g.origins, from) {
		header.Set("Access-Control-Allow-Origin", from)
		header.Set("Access-Control-Allow-Headers", "Content-Type")
	} else if from != "" {
		http.Error(w, "this origin is not among the server's --origins", http.StatusForbidden)
		return
	}
	var request struct{ Secret string }
	switch {
	case r.Method == http.MethodOptions:
	case r.Method != http.MethodPost:
		http.Error(w, "use POST", http.StatusMethodNotAllowed)
	case !g.limiter.AllowAddress(r.RemoteAddr):
		header.Set("Retry-After", "1")
		http.Error(w, "too many sign-ins", http.StatusTooManyRequests)
	case json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&request) != nil || !IsSecret(request.Secret):
		http.Error(w, `send {"secret": "…"} with 32 to 256 random characters`, http.StatusBadRequest)
	default:
		g.signIn(w, request.Secret)
	}
}

func (g *guests) signIn(w http.ResponseWriter, secret string) {
	player, expires := GuestID(g.game, secret), time.Now().Add(SessionLifetime).Truncate(time.Second)
	token, err := g.keys.Sign(g.game, player, expires)
	if err != nil {
		http.Error(w, "the server cannot sign tokens", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // a client that has gone asks again
		Game    string `json:"game"`
		Player  string `json:"player"`
		Token   string `json:"token"`
		Expires int64  `json:"expires"`
	}{g.game, player, token, expires.UnixMilli()})
}
