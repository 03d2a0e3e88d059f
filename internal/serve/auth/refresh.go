package auth

import (
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/idlewell/idlewell/internal/text/ident"
)

// refreshLifetime is how long a device stays signed in with no word from the provider. Each use starts it again.
const refreshLifetime = 90 * 24 * time.Hour

// refreshAudience is no game's id, so a refresh token is never taken for a player's.
func refreshAudience(game string) string { return "refresh:" + game }

// SignRefresh makes a token that stands for an account, for as long as that is linked to the player.
func (k Keys) SignRefresh(game, account, player string) (string, error) {
	return k.sign(jwt.RegisteredClaims{
		Audience: jwt.ClaimStrings{refreshAudience(game)}, ID: account, Subject: player,
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(refreshLifetime)),
	})
}

// VerifyRefresh returns what a refresh token of the game was made for.
func (v *Verifier) VerifyRefresh(game, token string) (account, player string, err error) {
	claims, err := v.parse(refreshAudience(game), token)
	if err != nil {
		return "", "", err
	}
	return claims.ID, claims.Subject, errors.Join(ident.Check(claims.ID), ident.Check(claims.Subject))
}
