package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// session trades one of three credentials for a player's token.
func (a *API) session(w http.ResponseWriter, r *http.Request) error {
	var given wire.SignIn
	if err := cmp.Or(a.checkSignIn(r), readFields(w, r, &given)); err != nil {
		return err
	}
	ctx, cancel := within(r)
	defer cancel()
	var account, player string
	var err error
	switch given {
	case wire.SignIn{}:
		err = badRequest(`send an "id_token", a "refresh_token" or a guest's "secret"`)
	case wire.SignIn{IDToken: given.IDToken}:
		account, player, err = a.signInWithProvider(ctx, given.IDToken)
	case wire.SignIn{RefreshToken: given.RefreshToken}:
		account, player, err = a.signInAgain(ctx, given.RefreshToken)
	case wire.SignIn{Secret: given.Secret}:
		player, err = a.signInAsGuest(ctx, given.Secret)
	default:
		err = badRequest(`send only one of "id_token", "refresh_token" and "secret"`)
	}
	if err != nil {
		return err
	}
	return a.writeSession(w, account, player)
}

func (a *API) checkSignIn(r *http.Request) error {
	if a.Keys == "" {
		return protocol.Refuse(wire.ErrForbidden, "accounts need a server with --auth")
	}
	if !a.signIns.AllowAddress(r.RemoteAddr) {
		return protocol.Refuse(wire.ErrRateLimited, "too many sign-ins")
	}
	return nil
}

func (a *API) accountOf(ctx context.Context, idToken string) (registry.Account, error) {
	verified, err := a.providers.Verify(ctx, strings.TrimSpace(idToken))
	return registry.Account{Issuer: verified.Issuer, Subject: verified.Subject}, err
}

// signInWithProvider gives an account that is new a player of its own. Their id says nothing of the account.
func (a *API) signInWithProvider(ctx context.Context, idToken string) (id, player string, err error) {
	account, err := a.accountOf(ctx, idToken)
	if err != nil {
		return "", "", err
	}
	player, err = registry.Of(a.Log).Link(ctx, account, "user-"+strings.ToLower(rand.Text()), "")
	return account.ID(), player, err
}

func (a *API) signInAgain(ctx context.Context, refreshToken string) (account, player string, err error) {
	account, player, err = a.verifier.VerifyRefresh(a.game, refreshToken)
	if err != nil {
		return "", "", protocol.Refuse(wire.ErrUnauthorized, "the refresh token is not valid: %v", err)
	}
	linked, err := registry.Of(a.Log).PlayerOf(ctx, account)
	if err == nil && linked != player {
		err = protocol.Refuse(wire.ErrUnauthorized, "the account is no longer this player's; sign in with its provider")
	}
	return account, player, err
}

func (a *API) signInAsGuest(ctx context.Context, secret string) (string, error) {
	if !a.Guests {
		return "", protocol.Refuse(wire.ErrForbidden, "this server takes no guests; start it with --guests")
	}
	if !auth.IsSecret(secret) {
		return "", badRequest("a secret has 32 to 256 random characters")
	}
	player := auth.GuestID(a.game, secret)
	return player, a.checkNotErased(ctx, player)
}

// writeSession adds a refresh token, unless the account is "".
func (a *API) writeSession(w http.ResponseWriter, account, player string) error {
	if err := a.checkNotBanned(player); err != nil {
		return err
	}
	expires := time.Now().Add(auth.SessionLifetime).Truncate(time.Second)
	session := wire.Session{Game: a.game, Player: player, Expires: expires.UnixMilli()}
	var err error
	if session.Token, err = a.Keys.Sign(a.game, player, expires); err == nil && account != "" {
		session.RefreshToken, err = a.Keys.SignRefresh(a.game, account, player)
	}
	if err == nil {
		writeJSON(w, http.StatusOK, session)
	}
	return err
}

// link has an account sign in as the caller's player from now on.
func (a *API) link(w http.ResponseWriter, r *http.Request) error {
	var given wire.Link
	if err := cmp.Or(a.checkSignIn(r), readFields(w, r, &given)); err != nil {
		return err
	}
	ctx, cancel := within(r)
	defer cancel()
	player := r.PathValue("player")
	account, err := a.accountOf(ctx, given.IDToken)
	if err != nil {
		return err
	}
	// Leaving a banned player behind would be a way out of the ban.
	if err := cmp.Or(a.checkNotBanned(given.Replace), a.checkNotErased(ctx, player)); err != nil {
		return err
	}
	linked, err := registry.Of(a.Log).Link(ctx, account, player, given.Replace)
	if err != nil {
		return err
	}
	if linked != player {
		return a.writeConflict(ctx, w, player, linked)
	}
	// An erasure that came meanwhile has missed the link.
	if err := a.checkNotErased(ctx, player); errors.Is(err, wire.ErrErased) {
		return cmp.Or(registry.Of(a.Log).Unlink(ctx, player), err)
	}
	return a.writeSession(w, account.ID(), player)
}

func (a *API) checkNotErased(ctx context.Context, player string) error {
	last, err := a.Log.Last(ctx, player)
	if last != nil && last.IsTombstone() {
		return protocol.Refuse(wire.ErrErased, "player %q has been erased, and the id cannot be used again", player)
	}
	return err
}

func (a *API) writeConflict(ctx context.Context, w http.ResponseWriter, own, linked string) error {
	conflict := wire.Conflict{
		Refusal: protocol.Refuse(wire.ErrAlreadyLinked, "the account has another player; choose one of the two"),
		Current: wire.Progress{Player: own}, Linked: wire.Progress{Player: linked},
	}
	for _, progress := range []*wire.Progress{&conflict.Current, &conflict.Linked} {
		var err error
		progress.State, err = a.payments.Client.Backend(progress.Player).State(ctx)
		if err != nil && !errors.Is(err, wire.ErrUnknownPlayer) {
			return err
		}
	}
	writeJSON(w, statusOf(wire.ErrAlreadyLinked), conflict)
	return nil
}
