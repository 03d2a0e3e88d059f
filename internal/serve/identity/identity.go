// Package identity checks OpenID Connect ID tokens.
package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/services"
)

// Identity is whom a token names.
type Identity struct {
	Issuer, Subject string
	// Email is "" unless the provider has verified it.
	Email string
}

// Verifier checks the tokens of some providers. It asks none of them anything before its first token, so one that is
// down keeps no server from starting. It is safe for concurrent use.
type Verifier struct {
	providers []services.Provider
	// keySets holds the oidc.KeySet of each issuer that has been discovered.
	keySets   sync.Map
	discovery singleflight.Group
}

// New returns a verifier that trusts those providers.
func New(providers ...services.Provider) *Verifier { return &Verifier{providers: providers} }

// Verify fails with wire.ErrUnauthorized for a token that is not valid, and with any other error if it cannot tell.
func (v *Verifier) Verify(ctx context.Context, token string) (Identity, error) {
	provider, err := v.providerOf(token)
	if err != nil {
		return Identity{}, invalid(err)
	}
	remote, err := v.keySet(provider)
	if err != nil {
		return Identity{}, fmt.Errorf("asking %s where its keys are: %w", provider.Issuer, err)
	}
	keys := &watchedKeys{KeySet: remote}
	verified, err := oidc.NewVerifier(provider.Issuer, keys, &oidc.Config{
		SkipClientIDCheck: true, SupportedSigningAlgs: []string{oidc.RS256, oidc.PS256, oidc.ES256, oidc.EdDSA},
	}).Verify(ctx, token)
	if keys.outage != nil {
		return Identity{}, fmt.Errorf("asking %s for its keys: %w", provider.Issuer, keys.outage)
	}
	if err != nil {
		return Identity{}, invalid(err)
	}
	isOurs := func(audience string) bool { return slices.Contains(provider.Audiences, audience) }
	if !slices.ContainsFunc(verified.Audience, isOurs) {
		return Identity{}, invalid(fmt.Errorf("it is for %.200q, which is none of the audiences", verified.Audience))
	}
	if verified.Subject == "" {
		return Identity{}, invalid(errors.New("it names no subject"))
	}
	return Identity{provider.Issuer, verified.Subject, verifiedEmail(verified)}, nil
}

func invalid(cause error) error {
	return protocol.Refuse(wire.ErrUnauthorized, "the ID token is not valid: %v", cause)
}

func verifiedEmail(token *oidc.IDToken) string {
	var claims struct {
		Email      string
		IsVerified bool `json:"email_verified"`
	}
	if token.Claims(&claims) != nil || !claims.IsVerified {
		return ""
	}
	return claims.Email
}

// providerOf only chooses whose keys to try. Google leaves the scheme out of some tokens.
func (v *Verifier) providerOf(token string) (services.Provider, error) {
	claims := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(token, claims); err != nil {
		return services.Provider{}, err
	}
	issuer, _ := claims.GetIssuer() // none matches no provider
	for _, p := range v.providers {
		if issuer == p.Issuer || issuer == strings.TrimPrefix(p.Issuer, "https://") {
			return p, nil
		}
	}
	return services.Provider{}, fmt.Errorf("its issuer %.200q is not among the providers", issuer)
}

func (v *Verifier) keySet(p services.Provider) (oidc.KeySet, error) {
	if known, ok := v.keySets.Load(p.Issuer); ok {
		return known.(oidc.KeySet), nil
	}
	found, err, _ := v.discovery.Do(p.Issuer, func() (any, error) {
		// The key set keeps the context, and the client bounds each request.
		ctx := oidc.ClientContext(context.Background(), services.Client())
		document := struct {
			Keys string `json:"jwks_uri"`
		}{p.Keys}
		if p.Keys == "" {
			discovered, err := oidc.NewProvider(ctx, p.Issuer)
			if err == nil {
				err = discovered.Claims(&document)
			}
			if err != nil {
				return nil, err
			}
		}
		keys, _ := v.keySets.LoadOrStore(p.Issuer, oidc.NewRemoteKeySet(ctx, document.Keys))
		return keys, nil
	})
	if err != nil {
		return nil, err
	}
	return found.(oidc.KeySet), nil
}

// watchedKeys tells a provider that is down from a wrong signature, which the library's verifier turns into text alike.
type watchedKeys struct {
	oidc.KeySet
	outage error
}

func (k *watchedKeys) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	payload, err := k.KeySet.VerifySignature(ctx, token)
	k.outage = errors.Unwrap(err) // only a failure to fetch the keys has a cause
	return payload, err
}
