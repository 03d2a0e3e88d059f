package api_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/serve/api"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/testkit/outside"
)

func TestEveryRouteWithEveryCredential(t *testing.T) {
	s := start(t)
	credentials := []string{"", s.token("ada"), s.token("bo"), s.backendKey(1)}
	forged := outside.NewApple()
	want := map[string]struct {
		query    string
		body     any
		statuses []int // with none, ada's, bo's and the backend's
	}{
		"POST /v1/act/{player}":   {"", tap, []int{401, 200, 403, 401}},
		"POST /v1/admin/{player}": {"", grant(1, ""), []int{401, 401, 401, 200}},
		"POST /v1/everyone":       {"", `{"action":"gifts"}`, []int{401, 401, 401, 200}},
		"GET /v1/live/{player}":   {"", nil, []int{401, 200, 403, 401}},
		"POST /v1/link/{player}":  {"", wire.Link{IDToken: s.Provider.Token("a")}, []int{401, 200, 403, 401}},
		"POST /v1/purchase/{player}": {
			"", apple(s.Apple.Transaction("1", "pack.ios")), []int{401, 200, 403, 401},
		},
		"GET /v1/openapi.json": {"", nil, []int{200, 200, 200, 200}},
		// On these, no credential of ours stands in for the provider's or the store's.
		"POST /v1/session": {"", wire.SignIn{IDToken: s.Provider.Forged("a")}, []int{401, 401, 401, 401}},
		"POST /v1/stores/apple": {
			"", forged.Notification("REFUND", forged.Transaction("1", "pack.ios")), []int{422, 422, 422, 422},
		},
		"POST /v1/stores/google": {"", outside.Voided(outside.App, "t", 1), []int{401, 401, 401, 401}},
		"GET /v1/stores/admob":   {"?user_id=ada&ad_unit=777&transaction_id=1", nil, []int{422, 422, 422, 422}},
	}
	require.ElementsMatch(t, api.Routes(), slices.Collect(maps.Keys(want)))
	for route, w := range want {
		var statuses []int
		for _, credential := range credentials {
			path := strings.Replace(route, "{player}", "ada", 1) + w.query
			statuses = append(statuses, s.call(path, credential, w.body).status)
		}
		assert.Equal(t, w.statuses, statuses, route)
	}
	assert.Equal(t, "102", s.gems("ada"))
	assert.Equal(t, "none", s.gems("bo"))
}

func TestTheDocumentHasTheRoutesAndTheirFields(t *testing.T) {
	s := start(t)
	served, err := openapi3.NewLoader().LoadFromData(s.ok(s.call("GET /v1/openapi.json", "", nil)).body)
	require.NoError(t, err)
	require.NoError(t, served.Validate(t.Context()))
	var routes []string
	for path, item := range served.Paths.Map() {
		for method := range item.Operations() {
			routes = append(routes, method+" "+path)
		}
	}
	assert.ElementsMatch(t, api.Routes(), routes)

	bodyOf := func(path string) *openapi3.SchemaRef {
		return served.Paths.Value(path).Post.RequestBody.Value.Content["application/json"].Schema
	}
	schemas := served.Components.Schemas
	for schema, value := range map[*openapi3.SchemaRef]any{
		schemas["Request"]: wire.Request{}, schemas["Reply"]: wire.Reply{}, schemas["Error"]: wire.Error{},
		schemas["Purchase"]: event.Purchase{}, schemas["Progress"]: wire.Progress{},
		schemas["Board"]: wire.Board{}, schemas["Row"]: wire.Row{}, schemas["Gift"]: wire.Gift{},
		bodyOf("/v1/session"): wire.SignIn{}, bodyOf("/v1/link/{player}"): wire.Link{},
		bodyOf("/v1/purchase/{player}"): wire.StorePurchase{},
	} {
		var names []string // a reply in parts is joined
		for field := range reflect.TypeOf(value).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" && name != "parts" {
				names = append(names, name)
			}
		}
		assert.ElementsMatch(t, names, slices.Collect(maps.Keys(schema.Value.Properties)), "%T", value)
	}
	for _, action := range schemas["Request"].Value.Properties["action"].Value.Enum {
		request := fmt.Sprintf(`{"action":%q}`, action)
		assert.NotContains(t, string(s.admin("ada", request).body), "unknown action")
	}
	assert.Contains(t, string(s.admin("ada", `{"action":"dance"}`).body), "unknown action")
}

func TestAnActionIsAnsweredAsOverNATS(t *testing.T) {
	s := start(t)
	const once = `{"id":"a","action":"redeem","item":"tap"}`
	assert.Equal(t, event.Redeemed, s.ok(s.act("ada", once)).Events[1].Type)
	assert.True(t, s.ok(s.act("ada", once)).Duplicate)
	assert.Equal(t, "1", s.gems("ada"))

	s.refused(s.act("ada", `{"action":"redeem","item":"spend"}`), 409, wire.ErrCannotAfford)
	s.refused(s.act("ada", `{"action":"buy","item":"yacht"}`), 404, wire.ErrUnknownItem)
	s.refused(s.act("ada", grant(1, "")), 403, wire.ErrForbidden)
	s.refused(s.act("ada", `{"action":`), 400, wire.ErrBadRequest)
	s.refused(s.act("ada", ``), 400, wire.ErrBadRequest)
	s.refused(s.act("ada", strings.Repeat(" ", 1<<20)), 413, wire.ErrBadRequest)
	s.refused(s.call("GET /v1/act/ada", s.token("ada"), nil), 405, wire.ErrBadRequest)
	s.refused(s.call("POST /v1/play/ada", s.token("ada"), tap), 404, wire.ErrBadRequest)
	for _, player := range []string{"%2A", "a.b", "%3E", "a%20b", "a%0D%0APUB"} {
		s.refused(s.admin(player, `{"action":"state"}`), 400, wire.ErrBadRequest, player)
	}
	// One action's refusal is not the batch's.
	batch := s.ok(s.act("ada", `{"action":"batch","actions":[`+tap+`,{"action":"redeem","item":"spend"}]}`))
	assert.Equal(t, wire.ErrCannotAfford, batch.Results[1].Error.Code)
}

func TestAPlayerHasTheRateLimitOfNATS(t *testing.T) {
	s := start(t, func(options *server.Options) { options.Worker.RateLimit = 0.001 })
	var last answer
	for i := 0; i < 10 && last.code() == ""; i++ {
		last = s.act("ada", tap)
	}
	s.refused(last, 429, wire.ErrRateLimited)
	assert.Equal(t, "1", last.header.Get("Retry-After"))
	s.ok(s.act("bo", tap))
}

func TestTheBackendsKeyRotates(t *testing.T) {
	s := start(t)
	old := s.backendKey(1)
	_, err := s.keys.RotateBackend()
	require.NoError(t, err)
	s.ok(s.call("POST /v1/admin/ada", old, grant(1, "")))
	require.NoError(t, os.Remove(filepath.Join(string(s.keys), "backend-1.key")))
	s.refused(s.call("POST /v1/admin/ada", old, grant(1, "")), 401, wire.ErrUnauthorized)
	s.refused(s.call("POST /v1/admin/ada", s.backendKey(2)+"x", grant(1, "")), 401, wire.ErrUnauthorized)
	s.ok(s.call("POST /v1/admin/ada", s.backendKey(2), grant(1, "")))
}

func TestWithoutSignInOnlyThisMachineIsAnswered(t *testing.T) {
	s := start(t, withoutAuth)
	with := func(route, header, value string) answer {
		r := s.request(route, "", `{"action":"rules"}`)
		r.Header.Set(header, value)
		if header == "Host" {
			r.Host = value
		}
		return s.do(r)
	}
	for _, route := range []string{"POST /v1/act/ada", "POST /v1/admin/ada", "GET /v1/live/ada"} {
		s.ok(with(route, "Host", "localhost"))
		for header, value := range map[string]string{
			"Host": "rebound.example", "Origin": "https://other.example", "Sec-Fetch-Site": "cross-site",
			"X-Forwarded-For": "192.0.2.1",
		} {
			s.refused(with(route, header, value), 403, wire.ErrForbidden, route, header)
		}
	}
	s.ok(with("POST /v1/act/ada", "Origin", "https://game.example"))
	s.refused(with("POST /v1/admin/ada", "Origin", "https://game.example"), 403, wire.ErrForbidden)

	open := start(t, withoutAuth, func(options *server.Options) { options.HTTP = "0.0.0.0:0" })
	open.server.HTTP = "http://127.0.0.1" + open.server.HTTP[strings.LastIndex(open.server.HTTP, ":"):]
	open.refused(open.call("POST /v1/act/ada", "", tap), 403, wire.ErrForbidden)
}

func TestCORSFollowsTheOrigins(t *testing.T) {
	s := start(t)
	allowed := func(route, origin string) string {
		r := s.request(route, "", nil)
		r.Header.Set("Origin", origin)
		return s.do(r).header.Get("Access-Control-Allow-Origin")
	}
	assert.Equal(t, "https://game.example", allowed("OPTIONS /v1/act/ada", "https://game.example"))
	assert.Equal(t, "https://game.example", allowed("POST /v1/session", "https://game.example"), "also on a refusal")
	assert.Empty(t, allowed("OPTIONS /v1/act/ada", "https://game.example.other.example"))
	assert.Empty(t, allowed("OPTIONS /v1/admin/ada", "https://game.example"))
}

func TestLimitsApplyToTheClientBehindANamedProxy(t *testing.T) {
	isLimited := func(s *site, forwardedFor func(i int) string) bool {
		for i := range 100 {
			r := s.request("POST /v1/session", "", wire.SignIn{Secret: strings.Repeat("s", 32)})
			r.Header.Set("X-Forwarded-For", forwardedFor(i))
			if s.do(r).code() == wire.ErrRateLimited {
				return true
			}
		}
		return false
	}
	each := func(i int) string { return fmt.Sprint("192.0.2.", i) }
	s := start(t)
	assert.False(t, isLimited(s, each))
	assert.True(t, isLimited(s, func(i int) string { return each(i) + ", 198.51.100.1" }), "the client wrote the first")
	assert.True(t, isLimited(start(t, func(options *server.Options) { options.Proxies = nil }), each))
}

// stream returns the data of each event, and is closed at the stream's end.
func (s *site) stream(player string) <-chan string {
	ctx, cancel := context.WithCancel(s.Context())
	s.Cleanup(cancel)
	r := s.request("GET /v1/live/"+player+"?access_token="+s.token(player), "", nil)
	response, err := http.DefaultClient.Do(r.WithContext(ctx)) //nolint:bodyclose // below
	require.NoError(s, err)
	require.Equal(s, "text/event-stream", response.Header.Get("Content-Type"))
	events := make(chan string, 100)
	go func() {
		defer close(events)
		defer response.Body.Close() //nolint:errcheck // it has been read
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if data, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
				events <- data
			}
		}
	}()
	return events
}

func TestAStreamHasThePlayersEventsUntilABan(t *testing.T) {
	s := start(t)
	events := s.stream("ada")
	s.ok(s.act("bo", tap))
	s.ok(s.admin("ada", grant(7, `,"reason":"two\nlines"`)))
	var live event.Event
	for live.Type != event.Granted {
		require.NoError(t, json.Unmarshal([]byte(natstest.Receive(t, events)), &live))
	}
	assert.Equal(t, "two\nlines", live.Reason)

	for range 7 {
		s.stream("ada")
	}
	s.refused(s.call("GET /v1/live/ada", s.token("ada"), nil), 429, wire.ErrRateLimited)
	s.ok(s.admin("ada", `{"action":"ban"}`))
	for natstest.Receive(t, events) != "" { //nolint:revive // until it is closed
	}
}
