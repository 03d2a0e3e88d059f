package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/internal/serve/origin"
)

const (
	guestLifetime        = time.Hour
	minSecret, maxSecret = 32, 256
	// One address may sign in once a second, in bursts of 20, and all together 200 times.
	addressRate, addressBurst = 1, 20
	totalRate                 = 200
	trackedAddresses          = 65_536
)

type guests struct {
	keys      Keys
	game      string
	origins   []string
	total     *rate.Limiter
	byAddress *lru.Cache[netip.Prefix, *rate.Limiter]
}

// Guests trades a device's secret for a token. The player's id is a hash of the
// secret, so nothing is stored, and it outlasts any rotation of keys.
func Guests(keys Keys, game string, origins []string) http.Handler {
	byAddress, _ := lru.New[netip.Prefix, *rate.Limiter](trackedAddresses) // the size is above 0
	return &guests{keys, game, origins, rate.NewLimiter(totalRate, totalRate), byAddress}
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
	case !g.allow(r.RemoteAddr):
		header.Set("Retry-After", "1")
		http.Error(w, "too many sign-ins", http.StatusTooManyRequests)
	case json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&request) != nil ||
		len(request.Secret) < minSecret || len(request.Secret) > maxSecret:
		http.Error(w, `send {"secret": "…"} with 32 to 256 random characters`, http.StatusBadRequest)
	default:
		g.signIn(w, request.Secret)
	}
}

func (g *guests) signIn(w http.ResponseWriter, secret string) {
	sum := sha256.Sum256([]byte("idlewell guest 1\x00" + g.game + "\x00" + secret))
	player, expires := "guest-"+hex.EncodeToString(sum[:16]), time.Now().Add(guestLifetime).Truncate(time.Second)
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

func (g *guests) allow(remote string) bool {
	address, _ := netip.ParseAddrPort(remote) // those that do not parse share one bucket
	ip := address.Addr().Unmap()
	// One IPv6 customer has a whole /64.
	network, _ := ip.Prefix(min(ip.BitLen(), 64))
	bucket := rate.NewLimiter(addressRate, addressBurst)
	if known, ok, _ := g.byAddress.PeekOrAdd(network, bucket); ok {
		bucket = known
	}
	return bucket.Allow() && g.total.Allow()
}
