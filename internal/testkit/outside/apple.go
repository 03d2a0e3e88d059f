package outside

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Apple signs as the App Store does, with a chain of three certificates.
type Apple struct {
	leaf, intermediate, root certificate
}

type certificate struct {
	*x509.Certificate
	key *ecdsa.PrivateKey
}

// NewApple makes one with a root of its own. Its certificates have been valid for a year.
func NewApple() *Apple {
	a := new(Apple)
	a.root = issue(authority("root"), nil)
	a.intermediate = issue(marked(authority("intermediate"), 2, 1), &a.root)
	a.leaf = issue(marked(named("App Store"), 11, 1), &a.intermediate)
	return a
}

// Developer returns a signer whose certificate has the same root, but is not the App Store's.
func (a *Apple) Developer() *Apple {
	return &Apple{issue(named("developer"), &a.intermediate), a.intermediate, a.root}
}

// Impostor returns a signer that shows the true root after certificates that another has signed.
func (a *Apple) Impostor() *Apple {
	other := NewApple()
	return &Apple{other.leaf, other.intermediate, a.root}
}

// WithStolenChain returns a signer that shows the true certificates, but lacks their key.
func (a *Apple) WithStolenChain() *Apple {
	return &Apple{certificate{a.leaf.Certificate, newECKey()}, a.intermediate, a.root}
}

// Lapsed returns a signer whose certificate ran out a week ago.
func (a *Apple) Lapsed() *Apple {
	template := marked(named("App Store"), 11, 1)
	template.NotAfter = time.Now().AddDate(0, 0, -7)
	return &Apple{issue(template, &a.intermediate), a.intermediate, a.root}
}

// Root returns the fingerprint of the root certificate.
func (a *Apple) Root() string {
	sum := sha256.Sum256(a.root.Raw)
	return hex.EncodeToString(sum[:])
}

// Transaction returns a signed one of a consumable, for 4.99 USD.
func (a *Apple) Transaction(id, product string, changes ...Claims) string {
	return a.sign(merge(Claims{
		"transactionId": id, "originalTransactionId": id, "bundleId": App, "productId": product, "quantity": 1,
		"type": "Consumable", "environment": "Production", "inAppOwnershipType": "PURCHASED",
		"price": 4990, "currency": "USD", "signedDate": time.Now().UnixMilli(),
	}, changes))
}

// Notification returns the body of a server notification about a signed transaction.
func (a *Apple) Notification(kind, transaction string) Claims {
	return Claims{"signedPayload": a.sign(Claims{
		"notificationType": kind, "notificationUUID": rand.Text(), "version": "2.0",
		"signedDate": time.Now().UnixMilli(),
		"data":       Claims{"bundleId": App, "environment": "Production", "signedTransactionInfo": transaction},
	})}
}

func (a *Apple) sign(claims Claims) string {
	var chain []string
	for _, c := range []certificate{a.leaf, a.intermediate, a.root} {
		chain = append(chain, base64.StdEncoding.EncodeToString(c.Raw))
	}
	token := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	token.Header["x5c"] = chain
	return must(token.SignedString(a.leaf.key))
}

func named(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.AddDate(1, 0, 0),
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature,
	}
}

func authority(name string) *x509.Certificate {
	template := named(name)
	template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
	return template
}

// marked adds one of Apple's extensions.
func marked(template *x509.Certificate, arcs ...int) *x509.Certificate {
	id := append(asn1.ObjectIdentifier{1, 2, 840, 113635, 100, 6}, arcs...)
	template.ExtraExtensions = []pkix.Extension{{Id: id, Value: asn1.NullBytes}}
	return template
}

// issue has a certificate sign itself if it has no parent.
func issue(template *x509.Certificate, parent *certificate) certificate {
	key := newECKey()
	if parent == nil {
		parent = &certificate{template, key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, parent.Certificate, key.Public(), parent.key))
	return certificate{must(x509.ParseCertificate(der)), key}
}
