package api_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/testkit/outside"
)

func (s *site) signIn(given wire.SignIn) answer { return s.call("POST /v1/session", "", given) }

func (s *site) session(a answer) (session wire.Session) {
	s.Helper()
	require.NoError(s, json.Unmarshal(s.ok(a).body, &session))
	return session
}

func (s *site) playerOf(subject string) string {
	return s.session(s.signIn(wire.SignIn{IDToken: s.Provider.Token(subject)})).Player
}

func (s *site) link(player, subject, replace string) answer {
	link := wire.Link{IDToken: s.Provider.Token(subject), Replace: replace}
	return s.call("POST /v1/link/"+player, s.token(player), link)
}

func TestEachSubjectHasAPlayerOfItsOwn(t *testing.T) {
	s := start(t)
	players := map[string]bool{}
	subjects := []string{
		"auth0|5f7c", "auth0_5f7c", "AUTH0|5f7c", "001234.9f.0912", "*", ">", "a b\r\n", "é", "e\u0301", "../x",
		strings.Repeat("x", 255),
	}
	for _, subject := range subjects {
		session := s.session(s.signIn(wire.SignIn{IDToken: s.Provider.Token(subject)}))
		s.ok(s.call("POST /v1/act/"+session.Player, session.Token, tap))
		assert.Equal(t, session.Player, s.playerOf(subject))
		players[session.Player] = true
	}
	assert.Len(t, players, len(subjects))
}

func TestDevicesThatSignInTogetherGetOnePlayer(t *testing.T) {
	s := start(t)
	var devices sync.WaitGroup
	players := make([]string, 10)
	for i := range players {
		devices.Go(func() { players[i] = s.playerOf("new") })
	}
	devices.Wait()
	for _, player := range players {
		assert.Equal(t, players[0], player)
	}
}

func TestOnlyAValidIDTokenSignsIn(t *testing.T) {
	s := start(t)
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, claims{
		"iss": s.Provider.Issuer, "aud": outside.App, "sub": "a", "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	for why, token := range map[string]string{
		"expired":        s.Provider.Token("a", claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no end":         s.Provider.Token("a", claims{"exp": nil}),
		"not yet":        s.Provider.Token("a", claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another app":    s.Provider.Token("a", claims{"aud": "com.example.other"}),
		"no audience":    s.Provider.Token("a", claims{"aud": nil}),
		"another issuer": s.Provider.Token("a", claims{"iss": s.Provider.Issuer + "/other"}),
		"no subject":     s.Provider.Token(""),
		"forged":         s.Provider.Forged("a"), "unsigned": unsigned, "garbage": "x", "ours": s.token("ada"),
	} {
		s.refused(s.signIn(wire.SignIn{IDToken: token}), 401, wire.ErrUnauthorized, why)
	}
	s.ok(s.signIn(wire.SignIn{IDToken: s.Provider.Token("a", claims{"aud": []string{"x", outside.App}}) + "\n"}))
	for _, body := range []string{`{}`, `{"idToken":"x"}`, `{"id_token":"x","secret":"y"}`, `{"secret":"short"}`, `[`} {
		s.refused(s.call("POST /v1/session", "", body), 400, wire.ErrBadRequest, body)
	}
}

func TestAProviderThatIsDownIsUnavailable(t *testing.T) {
	for _, status := range []int32{http.StatusTooManyRequests, http.StatusInternalServerError} {
		s := start(t)
		s.Outage.Store(status)
		s.refused(s.signIn(wire.SignIn{IDToken: s.Provider.Token("a")}), 503, wire.ErrUnavailable)
		s.Outage.Store(0)
		s.playerOf("a")
		s.Outage.Store(status)
		s.playerOf("b") // its keys are known by now
		s.refused(s.signIn(wire.SignIn{IDToken: s.Provider.Forged("a")}), 503, wire.ErrUnavailable, "a new key?")
	}
}

func TestAGuestLinksAndGoesOnFromAnotherDevice(t *testing.T) {
	s := start(t)
	guest := s.session(s.signIn(wire.SignIn{Secret: strings.Repeat("s", 32)}))
	assert.Empty(t, guest.RefreshToken)
	s.ok(s.act(guest.Player, tap))
	linked := s.session(s.link(guest.Player, "auth0|1", ""))
	s.ok(s.link(guest.Player, "auth0|1", ""))
	s.ok(s.link(guest.Player, "second provider", ""))
	assert.Equal(t, guest.Player, s.playerOf("auth0|1"))
	assert.Equal(t, guest.Player, s.playerOf("second provider"))

	s.Outage.Store(http.StatusInternalServerError)
	assert.Equal(t, guest.Player, s.session(s.signIn(wire.SignIn{RefreshToken: linked.RefreshToken})).Player)
	s.refused(s.call("POST /v1/act/"+guest.Player, linked.RefreshToken, tap), 401, wire.ErrUnauthorized)
	s.refused(s.signIn(wire.SignIn{RefreshToken: linked.Token}), 401, wire.ErrUnauthorized)
}

func TestAConflictShowsBothPlayersAndOverwritesNeither(t *testing.T) {
	s := start(t)
	first := s.session(s.link("ada", "account", ""))
	s.ok(s.admin("ada", grant(70, "")))
	s.ok(s.act("bo", tap))

	for _, replace := range []string{"", "someone-else"} {
		a := s.link("bo", "account", replace)
		s.refused(a, 409, wire.ErrAlreadyLinked)
		var conflict wire.Conflict
		require.NoError(t, json.Unmarshal(a.body, &conflict))
		assert.Equal(t, []string{"bo", "1", "ada", "70"}, []string{
			conflict.Current.Player, conflict.Current.State.Instances["main"].Balances["gems"].String(),
			conflict.Linked.Player, conflict.Linked.State.Instances["main"].Balances["gems"].String(),
		})
		assert.Equal(t, "ada", s.playerOf("account"))
	}

	s.ok(s.link("bo", "account", "ada"))
	assert.Equal(t, "bo", s.playerOf("account"))
	assert.Equal(t, "70", s.gems("ada"))
	s.refused(s.signIn(wire.SignIn{RefreshToken: first.RefreshToken}), 401, wire.ErrUnauthorized)
	export, err := s.game.Export(t.Context(), "ada")
	require.NoError(t, err)
	assert.Empty(t, export.Accounts)
}

func TestExportAndErasureCoverLinks(t *testing.T) {
	s := start(t)
	s.ok(s.act("ada", tap))
	session := s.session(s.link("ada", "auth0|ada", ""))
	onlySignedIn := s.playerOf("auth0|bo")
	for player, subject := range map[string]string{"ada": "auth0|ada", onlySignedIn: "auth0|bo"} {
		export, err := s.game.Export(t.Context(), player)
		require.NoError(t, err)
		assert.Equal(t, []registry.Account{{Issuer: s.Provider.Issuer, Subject: subject}}, export.Accounts)
		require.NoError(t, s.game.Erase(t.Context(), player))
		s.refused(s.act(player, tap), 410, wire.ErrErased)
	}
	require.NoError(t, registry.Of(s.game.Log).Each(t.Context(), ">", func(e registry.Entry) error {
		t.Errorf("%s is left: %s", e.Key, e.Value)
		return nil
	}))
	s.refused(s.signIn(wire.SignIn{RefreshToken: session.RefreshToken}), 401, wire.ErrUnauthorized)
	s.refused(s.link("ada", "auth0|ada", ""), 410, wire.ErrErased)
	assert.NotEqual(t, "ada", s.playerOf("auth0|ada"))
}

func TestAnErasedGuestIsToldSo(t *testing.T) {
	s := start(t)
	secret := wire.SignIn{Secret: strings.Repeat("s", 32)}
	guest := s.session(s.signIn(secret)).Player
	s.ok(s.act(guest, tap))
	require.NoError(t, s.game.Erase(t.Context(), guest))
	s.refused(s.signIn(secret), 410, wire.ErrErased)
}

func TestABannedPlayerCanDoNothingUntilUnbanned(t *testing.T) {
	s := start(t)
	session := s.session(s.link("ada", "account", ""))
	s.ok(s.act("ada", tap))
	s.refused(s.admin("adda", `{"action":"ban"}`), 404, wire.ErrUnknownPlayer)
	assert.True(t, s.ok(s.admin("ada", `{"action":"ban","reason":"bots"}`)).State.Banned)
	s.refused(s.act("ada", tap), 403, wire.ErrBanned)
	again := wire.SignIn{RefreshToken: session.RefreshToken}
	natstest.Eventually(t, "the ban", func() bool { return s.signIn(again).code() == wire.ErrBanned })
	s.refused(s.signIn(wire.SignIn{IDToken: s.Provider.Token("account")}), 403, wire.ErrBanned)
	s.refused(s.link("bo", "account", "ada"), 403, wire.ErrBanned)
	s.ok(s.admin("ada", grant(1, "")))

	assert.False(t, s.ok(s.admin("ada", `{"action":"unban"}`)).State.Banned)
	natstest.Eventually(t, "its end", func() bool { return s.signIn(again).code() == "" })
	s.ok(s.act("ada", tap))
	s.refused(s.act("ada", `{"action":"unban"}`), 403, wire.ErrForbidden)
}
