package auth

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	// MaxLifetime bounds a token, as nothing but its key's removal can revoke one.
	MaxLifetime  = 24 * time.Hour
	maxTokenSize = 4096
)

// Sign makes a token with the newest key.
func (k Keys) Sign(game, player string, expires time.Time) (string, error) {
	if err := errors.Join(ident.Check(game), ident.Check(player)); err != nil {
		return "", err
	}
	return k.sign(jwt.RegisteredClaims{
		Audience: jwt.ClaimStrings{game}, Subject: player, ExpiresAt: jwt.NewNumericDate(expires),
	})
}

func (k Keys) sign(claims jwt.RegisteredClaims) (string, error) {
	id := strconv.Itoa(k.newest(".pem"))
	if id == "0" {
		return "", fmt.Errorf("%s has no key to sign tokens with; `idlewell keys` or `idlewell serve --auth` makes one",
			string(k))
	}
	text, err := os.ReadFile(k.tokenKey(id, ".pem"))
	if err != nil {
		return "", err
	}
	key, err := jwt.ParseEdPrivateKeyFromPEM(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", k.tokenKey(id, ".pem"), err)
	}
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = id
	return token.SignedString(key)
}

// Verifier checks tokens against the trusted keys of a folder. It is safe for concurrent use.
type Verifier struct {
	keys Keys
	// known maps a key's id to its *trustedKey.
	known sync.Map
}

// trustedKey is a public key, and the file that it was read from.
type trustedKey struct {
	public crypto.PublicKey
	file   fs.FileInfo
}

// Verifier returns one that reads a key at its first use, and again only if its file changes.
func (k Keys) Verifier() *Verifier { return &Verifier{keys: k} }

// Verify returns whom a token of the game names, and until when.
func (v *Verifier) Verify(game, token string) (player string, expires time.Time, err error) {
	claims, err := v.parse(game, token)
	if err != nil {
		return "", expires, err
	}
	if time.Until(claims.ExpiresAt.Time) > MaxLifetime+time.Minute {
		return "", expires, errors.New("the token lasts for more than 24 hours")
	}
	// The player becomes part of subjects, where a wildcard would mean everyone.
	return claims.Subject, claims.ExpiresAt.Time, ident.Check(claims.Subject)
}

// parse lets the type of the key that a token names decide its algorithm: each method refuses the other's.
func (v *Verifier) parse(audience, token string) (claims jwt.RegisteredClaims, err error) {
	if len(token) > maxTokenSize {
		return claims, errors.New("the token is too long")
	}
	_, err = jwt.ParseWithClaims(token, &claims, v.trusted,
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg(), jwt.SigningMethodES256.Alg()}),
		jwt.WithAudience(audience), jwt.WithExpirationRequired())
	return claims, err
}

// trusted looks at the key's file each time, so that deleting it takes effect at once.
// That needs no file descriptor, of which a crowd of connections may have left none.
func (v *Verifier) trusted(token *jwt.Token) (any, error) {
	id, _ := token.Header["kid"].(string)
	if ident.Check(id) != nil {
		return nil, errors.New("the token names no key")
	}
	path := v.keys.tokenKey(id, ".pub.pem")
	file, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("the key %q is not trusted", id)
	}
	known, _ := v.known.Load(id)
	if key, ok := known.(*trustedKey); ok && isUnchanged(key.file, file) {
		return key.public, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("%s is not a public key in PEM", path)
	}
	public, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	v.known.Store(id, &trustedKey{public, file})
	return public, nil
}

func isUnchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
