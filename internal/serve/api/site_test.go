package api_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/serve/services"
	"github.com/idlewell/idlewell/internal/testkit/outside"
)

const gameFile = `
game: g
contents:
  main:
    currencies: {gems: {max: 250}}
    upgrades:
      no-ads: {cost: {gems: 100000}, keep: true, effects: []}
    offers:
      tap: {reward: {gems: 1}}
      spend: {cost: {gems: 30}, reward: {}}
      pack: {reward: {gems: 100}, products: {apple: pack.ios, google: pack.android}}
      premium: {reward: {no-ads: 1, gems: 10}, consumable: false, products: {apple: premium, google: premium}}
      bundle: {reward: {no-ads: 1}, consumable: false, products: {apple: bundle}}
      video: {reward: {gems: 5}, limit: 2, products: {admob: ca-app-pub-1/777}}
`

type claims = outside.Claims

// site is a real server, with the services that it talks to.
type site struct {
	*testing.T
	*outside.World
	server  *server.Server
	keys    auth.Keys
	game    liveops.Game
	options server.Options
}

func start(t *testing.T, adjust ...func(*server.Options)) *site {
	g, err := game.Parse("game", []byte(gameFile))
	require.NoError(t, err)
	s := &site{T: t, World: outside.Start(), keys: auth.Keys(filepath.Join(t.TempDir(), "keys"))}
	t.Cleanup(s.Close)
	loaded, err := services.Load(s.WriteServices(t.TempDir()))
	require.NoError(t, err)
	s.options = server.Options{
		Worker: worker.Config{Game: g, Logger: slog.New(slog.DiscardHandler)},
		Broker: broker.Options{
			Data: t.TempDir(), Listen: "127.0.0.1:0", LazySync: true, Origins: []string{"https://game.example"},
		},
		HTTP: "127.0.0.1:0", Keys: s.keys, Guests: true, Services: *loaded,
		Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
	}
	for _, change := range adjust {
		change(&s.options)
	}
	s.server, err = server.Start(t.Context(), s.options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.server.Stop()) })
	s.game.JS, err = jetstream.New(s.server.Conn)
	require.NoError(t, err)
	s.game.Log, err = eventlog.Open(t.Context(), s.game.JS, "g")
	require.NoError(t, err)
	return s
}

func withoutAuth(options *server.Options) { options.Keys, options.Guests = "", false }

func (s *site) token(player string) string {
	token, err := s.keys.Sign("g", player, time.Now().Add(time.Hour))
	require.NoError(s, err)
	return token
}

func (s *site) backendKey(n int) string {
	key, err := os.ReadFile(filepath.Join(string(s.keys), fmt.Sprintf("backend-%d.key", n)))
	require.NoError(s, err)
	return strings.TrimSpace(string(key))
}

var document = sync.OnceValue(func() *openapi3.T {
	loaded, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		panic(err)
	}
	return loaded
})

var router = sync.OnceValues(func() (routers.Router, error) { return legacy.NewRouter(document()) })

type answer struct {
	wire.Reply
	status int
	header http.Header
	body   []byte
}

// code is that of the refusal, or "".
func (a answer) code() wire.Code {
	if a.Error == nil {
		return ""
	}
	return a.Error.Code
}

var addresses atomic.Int32

// request takes a body as text or as a value for JSON. With sign-in, each comes from an address of its own.
func (s *site) request(route, bearer string, body any) *http.Request {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		require.NoError(s, err)
		text = string(encoded)
	}
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(s.Context(), method, s.server.HTTP+path, strings.NewReader(text))
	require.NoError(s, err)
	if bearer != "" {
		r.Header.Set("Authorization", "Bearer "+bearer)
	}
	if n := addresses.Add(1); s.options.Keys != "" {
		r.Header.Set("X-Forwarded-For", fmt.Sprintf("10.0.%d.%d", n/256%256, n%256))
	}
	return r
}

// do holds every answer against the OpenAPI document. It ends a stream at once.
func (s *site) do(r *http.Request) answer {
	response, err := http.DefaultClient.Do(r)
	require.NoError(s, err)
	defer response.Body.Close() //nolint:errcheck // it has been read
	a := answer{status: response.StatusCode, header: response.Header}
	if a.header.Get("Content-Type") != "application/json" {
		return a
	}
	a.body, err = io.ReadAll(response.Body)
	require.NoError(s, err)
	_ = json.Unmarshal(a.body, &a.Reply) // a session is no reply
	routes, err := router()
	require.NoError(s, err)
	if route, parameters, err := routes.FindRoute(r); err == nil {
		assert.NoError(s, openapi3filter.ValidateResponse(s.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{
				Request: r, PathParams: parameters, Route: route,
			},
			Status: a.status, Header: a.header, Body: io.NopCloser(bytes.NewReader(a.body)),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}), r.URL.Path)
	}
	return a
}

func (s *site) call(route, bearer string, body any) answer {
	return s.do(s.request(route, bearer, body))
}

func (s *site) act(player string, body any) answer {
	return s.call("POST /v1/act/"+player, s.token(player), body)
}

func (s *site) admin(player string, body any) answer {
	return s.call("POST /v1/admin/"+player, s.backendKey(1), body)
}

func (s *site) ok(a answer) answer {
	s.Helper()
	require.Equal(s, http.StatusOK, a.status, "%s", a.body)
	require.Nil(s, a.Error)
	return a
}

func (s *site) refused(a answer, status int, code wire.Code, why ...any) {
	s.Helper()
	assert.Equal(s, fmt.Sprint(status, " ", code), fmt.Sprint(a.status, " ", a.code()), "%v: %s", why, a.body)
}

// gems is "none" for a player who has never been stored.
func (s *site) gems(player string) string {
	state := s.admin(player, `{"action":"state"}`)
	if state.code() == wire.ErrUnknownPlayer {
		return "none"
	}
	return s.ok(state).State.Instances["main"].Balances["gems"].String()
}

// grant returns a request that has an id of its own, and any further fields.
func grant(gems int, fields string) string {
	return fmt.Sprintf(`{"id":%q,"action":"grant","items":{"gems":%d}%s}`, rand.Text(), gems, fields)
}

const tap = `{"action":"redeem","item":"tap"}`
