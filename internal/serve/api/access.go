package api

import (
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/origin"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	// recheckAfter is how long a token's signature is not checked again, which costs as much as half an action.
	recheckAfter = 5 * time.Second
	cachedTokens = 16_384
)

// checkOrigin lets a page among the origins call what a player may, and refuses any other site's.
func (a *API) checkOrigin(route route, w http.ResponseWriter, r *http.Request) error {
	from, header := r.Header.Get("Origin"), w.Header()
	if from != "" && (route.caller == anyone || route.caller == thePlayer) && origin.Allows(a.Origins, from) {
		header.Set("Access-Control-Allow-Origin", from)
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		header.Set("Access-Control-Expose-Headers", "Retry-After")
		header.Set("Access-Control-Max-Age", "7200")
		return nil
	}
	if origin.IsAnotherSite(r) {
		return protocol.Refuse(wire.ErrForbidden,
			"a page may call only a player's routes, and only if its origin is among the server's --origins")
	}
	return nil
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	if r.Method == http.MethodGet { // a browser's EventSource can send no header
		return r.URL.Query().Get("access_token")
	}
	return ""
}

func (a *API) authorize(who caller, r *http.Request) error {
	if a.Keys == "" && !a.isLocal(r) {
		return protocol.Refuse(wire.ErrForbidden, "without --auth, the API answers only as localhost or 127.0.0.1")
	}
	if who == anyone || who == aStore {
		return nil
	}
	player := r.PathValue("player")
	if err := ident.Check(player); err != nil && strings.Contains(r.Pattern, "{player}") {
		return badRequest("player: %v", err)
	}
	switch {
	case a.Keys == "":
		return nil
	case who == thePlayer:
		return a.checkPlayer(player, bearer(r))
	case a.Keys.IsBackendKey(bearer(r)):
		return nil
	}
	return protocol.Refuse(wire.ErrUnauthorized, "this route needs the backend's key as a bearer token")
}

// isLocal holds neither for a site that has pointed its own name at this machine, nor for what a proxy passes on.
func (a *API) isLocal(r *http.Request) bool {
	isForwarded := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return a.Loopback && origin.IsLoopbackName(r.Host) && !isForwarded
}

func (a *API) checkPlayer(player, token string) error {
	checked, err := a.tokens.check(token)
	switch {
	case err != nil:
		return protocol.Refuse(wire.ErrUnauthorized, "this route needs the player's token as a bearer token: %v", err)
	case checked.player != player:
		return protocol.Refuse(wire.ErrForbidden, "the token is another player's")
	}
	return a.checkNotBanned(player)
}

func (a *API) checkNotBanned(player string) error {
	if a.Bans.Has(player) {
		return protocol.Refuse(wire.ErrBanned, "player %q is banned", player)
	}
	return nil
}

type checkedToken struct {
	player           string
	expires, recheck time.Time
}

type tokenCache struct {
	verifier *auth.Verifier
	game     string
	valid    *lru.Cache[string, checkedToken]
}

func newTokenCache(verifier *auth.Verifier, game string) *tokenCache {
	valid, _ := lru.New[string, checkedToken](cachedTokens) // the size is above 0
	return &tokenCache{verifier, game, valid}
}

func (c *tokenCache) check(token string) (checked checkedToken, err error) {
	now := time.Now()
	if checked, ok := c.valid.Get(token); ok && now.Before(checked.recheck) && now.Before(checked.expires) {
		return checked, nil
	}
	if checked.player, checked.expires, err = c.verifier.Verify(c.game, token); err != nil {
		return checked, err
	}
	checked.recheck = now.Add(recheckAfter)
	c.valid.Add(token, checked)
	return checked, nil
}
