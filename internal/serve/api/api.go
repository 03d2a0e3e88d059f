// Package api serves the protocol over HTTP, with accounts and purchases. openapi.yaml describes every route.
package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"go.yaml.in/yaml/v4"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/identity"
	"github.com/idlewell/idlewell/internal/serve/services"
	"github.com/idlewell/idlewell/internal/serve/stores"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// patience bounds a request that asks a provider or a store, and then the game.
const patience = 20 * time.Second

//go:embed openapi.yaml
var openAPI []byte

// Config describes the API of one game. Conn, Log and Logger are required.
type Config struct {
	// Conn may send on every player's subjects.
	Conn *nats.Conn
	Log  *eventlog.Log
	// Keys, if set, has every caller show a credential. Without it, the API is off unless Loopback says that only this
	// machine can connect.
	Keys     auth.Keys
	Loopback bool
	Guests   bool
	Origins  []string
	Services services.Services
	// Bans may be nil.
	Bans   *registry.Bans
	Logger *slog.Logger
}

// API is an http.Handler for /v1/.
type API struct {
	Config
	mux      *http.ServeMux
	game     string
	subjects protocol.Subjects
	relay    *relay
	tokens   *tokenCache
	verifier *auth.Verifier
	// signIns is by address, and handIns by player.
	signIns, handIns *auth.Limiter
	streams          streamCount
	faults           rate.Sometimes

	providers *identity.Verifier
	payments  *stores.Payments
	// A store that the services leave out is nil.
	apple  *stores.Apple
	google *stores.Google
	adMob  *stores.AdMob
}

// caller says who may use a route.
type caller int

const (
	// anyone is for a route that takes its credential in another way, or needs none.
	anyone caller = iota
	thePlayer
	theBackend
	aStore
)

type route struct {
	method, path string
	caller       caller
	serve        func(*API, http.ResponseWriter, *http.Request) error
}

var routes = []route{
	{http.MethodPost, "/v1/act/{player}", thePlayer, (*API).act},
	{http.MethodPost, "/v1/admin/{player}", theBackend, (*API).admin},
	{http.MethodPost, "/v1/everyone", theBackend, (*API).everyone},
	{http.MethodGet, "/v1/live/{player}", thePlayer, (*API).live},
	{http.MethodPost, "/v1/session", anyone, (*API).session},
	{http.MethodPost, "/v1/link/{player}", thePlayer, (*API).link},
	{http.MethodPost, "/v1/purchase/{player}", thePlayer, (*API).purchase},
	{http.MethodPost, "/v1/stores/apple", aStore, (*API).appleNotification},
	{http.MethodPost, "/v1/stores/google", aStore, (*API).googleNotification},
	{http.MethodGet, "/v1/stores/admob", aStore, (*API).adCallback},
	{http.MethodGet, "/v1/openapi.json", anyone, (*API).document},
}

// New returns the API, which lasts as long as its connection.
func New(config Config) (_ *API, err error) {
	game := config.Log.Game()
	a := &API{
		Config: config, mux: http.NewServeMux(), game: game, subjects: protocol.Subjects(game),
		verifier: config.Keys.Verifier(), signIns: auth.NewLimiter(), handIns: auth.NewLimiter(),
		payments: &stores.Payments{Log: config.Log, Client: client.New(config.Conn, game)},
		faults:   rate.Sometimes{First: 10, Interval: time.Second},
	}
	a.tokens = newTokenCache(a.verifier, game)
	if err := a.addServices(); err != nil {
		return nil, err
	}
	for _, r := range routes {
		a.mux.HandleFunc(r.path, func(w http.ResponseWriter, request *http.Request) { a.serveRoute(r, w, request) })
	}
	a.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeRefusal(w, http.StatusNotFound, badRequest("there is no such route; /v1/openapi.json lists them"))
	})
	a.relay, err = newRelay(config.Conn, a.subjects)
	return a, err
}

func (a *API) addServices() (err error) {
	var providers []services.Provider
	for _, p := range a.Services.Providers {
		providers = append(providers, p)
	}
	a.providers = identity.New(providers...)
	if a.Services.Apple != nil {
		a.apple = &stores.Apple{Apple: *a.Services.Apple}
	}
	if a.Services.AdMob != nil {
		a.adMob = &stores.AdMob{AdMob: *a.Services.AdMob}
	}
	if a.Services.Google != nil {
		a.google, err = stores.NewGoogle(*a.Services.Google)
	}
	return err
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	a.mux.ServeHTTP(w, r)
}

func (a *API) serveRoute(route route, w http.ResponseWriter, r *http.Request) {
	err := a.checkOrigin(route, w, r)
	switch {
	case err != nil:
	case r.Method == http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case r.Method != route.method:
		w.Header().Set("Allow", route.method)
		writeRefusal(w, http.StatusMethodNotAllowed, badRequest("use %s", route.method))
	default:
		if err = a.authorize(route.caller, r); err == nil {
			err = route.serve(a, w, r)
		}
	}
	if err != nil {
		a.fail(w, r, err)
	}
}

// within gives work its time even if the caller has gone, so that a payment is not left unacknowledged.
func within(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), patience)
}

func (*API) document(w http.ResponseWriter, _ *http.Request) error {
	var document map[string]any
	err := yaml.Unmarshal(openAPI, &document)
	text, encodeErr := json.Marshal(document)
	if err := errors.Join(err, encodeErr); err != nil {
		return err
	}
	write(w, http.StatusOK, text)
	return nil
}
