// Package outside stands in for a provider of ID tokens, the App Store, Google Play and AdMob, on this machine.
// Each follows its service's documentation, and signs with real keys.
package outside

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/golang-jwt/jwt/v5"
)

// App is the game's bundle id, its package's name and the audience of its ID tokens.
const App = "com.example.game"

// Claims are those of a token. Given to a function here, they replace its defaults.
type Claims = jwt.MapClaims

// World is all the services, behind one server.
type World struct {
	*httptest.Server
	Provider *Provider
	Apple    *Apple
	Google   *Google
	AdMob    *AdMob
	// Outage, unless it is 0, is the status with which every request is answered.
	Outage atomic.Int32
}

// Start returns a world that must be closed.
func Start() *World {
	w, mux := new(World), http.NewServeMux()
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if status := w.Outage.Load(); status != 0 {
			writeGoogleError(out, int(status), "backendError")
			return
		}
		mux.ServeHTTP(out, r)
	}))
	w.Provider, w.Apple = newProvider(mux, w.URL), NewApple()
	w.Google, w.AdMob = newGoogle(mux, w.URL, w.Provider), newAdMob(mux)
	return w
}

// WriteServices writes a file for --services into a folder, and returns its path.
func (w *World) WriteServices(folder string) string {
	text := fmt.Sprintf(`providers:
  local: {issuer: %[1]s/provider, audiences: [another.app, %[2]s]}
apple: {bundle_id: %[2]s, root: "%[3]s"}
google:
  package: %[2]s
  service_account: account.json
  api: %[1]s
  push: {audience: %[4]s, email: %[5]s, issuer: %[1]s/provider}
admob: {keys: %[1]s/admob/keys}
`, w.URL, App, w.Apple.Root(), pushAudience, pushEmail)
	path := filepath.Join(folder, "services.yaml")
	check(os.WriteFile(filepath.Join(folder, "account.json"), w.Google.accountKey(), 0o600))
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// rsaKeys are shared, as one takes long to make: the provider's, the service account's and a stranger's.
var rsaKeys = sync.OnceValue(func() (keys [3]*rsa.PrivateKey) {
	for i := range keys {
		keys[i] = must(rsa.GenerateKey(rand.Reader, 2048))
	}
	return keys
})

func newECKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// merge returns the defaults with the changes, of which nil removes a claim.
func merge(defaults Claims, changes []Claims) Claims {
	for _, change := range changes {
		maps.Copy(defaults, change)
	}
	maps.DeleteFunc(defaults, func(_ string, value any) bool { return value == nil })
	return defaults
}

func writeJSON(w http.ResponseWriter, status int, body Claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
