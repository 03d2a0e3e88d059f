package auth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
)

func aBackendSignsWithES256(s site) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(s, err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	require.NoError(s, err)
	file := filepath.Join(string(s.keys), "token-100.pub.pem")
	require.NoError(s, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600))
	s.Cleanup(func() { require.NoError(s, os.Remove(file)) })
	sign := func(kid string) string {
		token := jwt.NewWithClaims(jwt.SigningMethodES256,
			jwt.MapClaims{"aud": "g", "sub": "ada", "exp": time.Now().Add(time.Hour).Unix()})
		token.Header["kid"] = kid
		signed, err := token.SignedString(key)
		require.NoError(s, err)
		return signed
	}
	s.connect(nats.Token(sign("100")))
	s.assertRefused(sign("1"), "that key is Ed25519")
	s.player("ada")
}
