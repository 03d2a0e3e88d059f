package outside

import (
	"crypto/rsa"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Provider issues OpenID Connect ID tokens.
type Provider struct{ Issuer string }

func newProvider(mux *http.ServeMux, url string) *Provider {
	p := &Provider{url + "/provider"}
	mux.HandleFunc("GET /provider/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, Claims{"issuer": p.Issuer, "jwks_uri": p.Issuer + "/keys"})
	})
	mux.HandleFunc("GET /provider/keys", func(w http.ResponseWriter, _ *http.Request) {
		modulus := base64.RawURLEncoding.EncodeToString(rsaKeys()[0].N.Bytes())
		key := Claims{"kty": "RSA", "use": "sig", "alg": "RS256", "kid": "1", "e": "AQAB", "n": modulus}
		writeJSON(w, http.StatusOK, Claims{"keys": []Claims{key}})
	})
	return p
}

// Token returns one for a subject.
func (p *Provider) Token(subject string, changes ...Claims) string {
	return p.sign(rsaKeys()[0], subject, changes)
}

// Forged returns one that a stranger has signed.
func (p *Provider) Forged(subject string, changes ...Claims) string {
	return p.sign(rsaKeys()[2], subject, changes)
}

func (p *Provider) sign(key *rsa.PrivateKey, subject string, changes []Claims) string {
	now := time.Now()
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, merge(Claims{
		"iss": p.Issuer, "aud": App, "sub": subject, "iat": now.Unix(), "exp": now.Add(time.Hour).Unix(),
	}, changes))
	token.Header["kid"] = "1"
	return must(token.SignedString(key))
}
