package console_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/serve/console"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func serve(t *testing.T) func(console.Config) http.Handler {
	js := natstest.Start(t, 1).JetStream(t)
	g, err := game.Parse("game", []byte(`{game: g, contents: {main: {currencies: {cash: {}},
      generators: {well: {start: 1, cycle: 1h, pays: {cash: 1e400}}}, boosts: {rain: {cost: {},
      duration: 2h, effects: [{payout: 2}]}}}}}`))
	require.NoError(t, err)
	w, err := worker.Start(t.Context(), js.Conn(), worker.Config{
		Game: g, AllowSkip: true, RateLimit: -1, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Stop(t.Context())) })
	log, err := eventlog.Open(t.Context(), js, "g")
	require.NoError(t, err)
	return func(config console.Config) http.Handler {
		config.Game = liveops.Game{JS: js, Log: log}
		c := console.New(config)
		t.Cleanup(c.Close)
		return c
	}
}

func request(h http.Handler, path, body string, adjust func(*http.Request)) *httptest.ResponseRecorder {
	r, response := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8080"+path, nil), httptest.NewRecorder()
	if body != "" {
		r.Method, r.Body = http.MethodPost, io.NopCloser(strings.NewReader(body))
	}
	if adjust != nil {
		adjust(r)
	}
	h.ServeHTTP(response, r)
	return response
}

func ask[T any](t *testing.T, h http.Handler, path, body string) (answer T) {
	response := request(h, path, body, nil)
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
	return answer
}

func TestAccess(t *testing.T) {
	open := serve(t)
	local, exposed := open(console.Config{Access: console.Access{Loopback: true}}), open(console.Config{})
	secured := open(console.Config{Access: console.Access{Password: func() string { return "secret" }}})
	emptied := open(console.Config{Access: console.Access{Password: func() string { return "" }, Loopback: true}})
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	password := func(text string) func(*http.Request) { return func(r *http.Request) { r.SetBasicAuth("", text) } }
	const grant = `{"id":"1","action":"grant","items":{"cash":1}}`
	for why, test := range map[string]struct {
		response *httptest.ResponseRecorder
		status   int
	}{
		"on loopback": {request(local, "/", "", nil), http.StatusOK},
		"its own page": {
			request(local, "/api/game", "", header("Origin", "http://127.0.0.1:8080")), http.StatusOK,
		},
		"a rebound name": {request(local, "/api/game", "", func(r *http.Request) {
			r.Host = "other.example:8080"
		}), http.StatusForbidden},
		"another origin": {
			request(local, "/api/players/p/admin", grant, header("Origin", "https://other.example")),
			http.StatusForbidden,
		},
		"another port": {
			request(local, "/api/players/p/admin", grant, header("Origin", "http://127.0.0.1:9")), http.StatusForbidden,
		},
		"another site's read": {
			request(local, "/api/rules", "", header("Sec-Fetch-Site", "cross-site")), http.StatusForbidden,
		},
		"playing with no skip": {
			request(local, "/api/players/p/act", `{"action":"resume"}`, nil), http.StatusForbidden,
		},
		"a wildcard":        {request(local, "/api/players/*/events", "", nil), http.StatusBadRequest},
		"beyond loopback":   {request(exposed, "/api/players/p/admin", grant, nil), http.StatusForbidden},
		"no password":       {request(secured, "/api/players/p/admin", grant, nil), http.StatusUnauthorized},
		"a wrong password":  {request(secured, "/", "", password("guess")), http.StatusUnauthorized},
		"an empty password": {request(emptied, "/api/game", "", password("")), http.StatusForbidden},
		"the password":      {request(secured, "/api/game", "", password("secret")), http.StatusOK},
	} {
		assert.Equal(t, test.status, test.response.Code, why)
	}
	assert.Equal(t, http.StatusNotFound, request(local, "/api/players/p/events", "", nil).Code, "no grant got through")
}

func TestAPlayersPages(t *testing.T) {
	h := serve(t)(console.Config{AllowSkip: true, Access: console.Access{Loopback: true}})
	began := ask[wire.Reply](t, h, "/api/players/p/act", `{"action":"buy","item":"rain"}`).State.At
	ask[wire.Reply](t, h, "/api/players/p/admin", `{"action":"skip","duration":"8h"}`)
	for range 60 {
		ask[wire.Reply](t, h, "/api/players/p/act", `{"action":"resume"}`)
	}

	chart := ask[history.Chart](t, h, "/api/players/p/history", "")
	assert.Equal(t, []history.Band{{Instance: "main", Item: "rain", From: began, To: began + 7_200_000}}, chart.Boosts)
	assert.Equal(t, "1e401", chart.Points[len(chart.Points)-1].Balances["main/cash"].Short())
	require.Len(t, chart.Absences, 1)
	assert.EqualValues(t, 5, chart.Absences[0].Version)
	assert.Equal(t, "1e401 cash", ask[history.Absence](t, h, "/api/players/p/explain?event=5", "").Earned.Short())

	type page struct {
		Events []event.Event
		More   bool
	}
	first := ask[page](t, h, "/api/players/p/events?type=resumed", "")
	second := ask[page](t, h, "/api/players/p/events?type=resumed&before=15", "")
	assert.Equal(t, []any{int64(64), int64(15), true, 10, false}, []any{
		first.Events[0].Version, first.Events[49].Version, first.More, len(second.Events), second.More,
	})

	players := func(n int) func() bool {
		return func() bool {
			figures := ask[struct{ Report *struct{ Players int } }](t, h, "/api/economy", "")
			return figures.Report != nil && figures.Report.Players == n
		}
	}
	natstest.Eventually(t, "the report", players(1))
	assert.Equal(t, []string{"p"}, ask[map[string][]string](t, h, "/api/players", "")["recent"])
	ask[map[string]string](t, h, "/api/players/p/erase", "{}")
	natstest.Eventually(t, "the report to forget them", players(0))
	assert.Empty(t, ask[map[string][]string](t, h, "/api/players", "")["recent"])
}
