package stores

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/serve/services"
)

// Apple's root also signs certificates that any developer can get. These extensions mark those of the App Store.
var (
	appStoreLeaf         = asn1.ObjectIdentifier{1, 2, 840, 113635, 100, 6, 11, 1}
	appStoreIntermediate = asn1.ObjectIdentifier{1, 2, 840, 113635, 100, 6, 2, 1}
)

const (
	appleChainLength = 3
	// appleClockSkew is how far ahead of this machine's clock something may have been signed.
	appleClockSkew = time.Hour
)

// Apple checks what the App Store has signed. It makes no request.
type Apple struct{ services.Apple }

// appleClaims is a transaction or a notification.
type appleClaims struct {
	jwt.RegisteredClaims
	SignedDate int64

	TransactionID, OriginalTransactionID string
	BundleID, ProductID, Environment     string
	Type, Currency                       string
	Quantity, RevocationDate             int64
	// Price is in thousandths, for the whole quantity.
	Price *int64

	NotificationType string
	Data             struct{ SignedTransactionInfo string }
}

// transaction names a purchase. Restoring one gives it another id, but keeps the original's.
func (c *appleClaims) transaction() string {
	if c.Type == "Non-Consumable" {
		return AppleStore + ":" + c.Environment + ":" + cmp.Or(c.OriginalTransactionID, c.TransactionID)
	}
	return AppleStore + ":" + c.Environment + ":" + c.TransactionID
}

// Verify checks a signed transaction, as StoreKit 2 gives it.
func (a Apple) Verify(signed string) (Verified, error) {
	c, err := a.readTransaction(signed)
	switch {
	case err != nil:
		return Verified{}, err
	case c.Environment != "Production" && (c.Environment != "Sandbox" || !a.Sandbox):
		return Verified{}, invalid("it is from the environment %.40q, which this server does not take", c.Environment)
	case c.Type != "Consumable" && c.Type != "Non-Consumable":
		return Verified{}, invalid("it is of the type %.40q, and only one-time purchases are taken", c.Type)
	case c.RevocationDate != 0:
		return Verified{}, invalid("it has been refunded")
	}
	purchase := event.Purchase{
		Store: AppleStore, Product: c.ProductID, Order: c.TransactionID, Quantity: c.Quantity,
		Sandbox: c.Environment != "Production",
	}
	if c.Price != nil && *c.Price >= 0 && c.Currency != "" {
		purchase.Price, purchase.Currency = amount.FromMillionths(big.NewInt(*c.Price*1000)), c.Currency
	}
	return Verified{Transaction: c.transaction(), Purchase: purchase}, nil
}

// Refunded checks a notification of version 2, and returns the transaction that it takes back, or "".
func (a Apple) Refunded(signed string) (string, error) {
	notification, err := a.read(signed)
	if err != nil || notification.NotificationType != "REFUND" && notification.NotificationType != "REVOKE" {
		return "", err
	}
	c, err := a.readTransaction(notification.Data.SignedTransactionInfo)
	if err != nil {
		return "", err
	}
	return c.transaction(), nil
}

func (a Apple) readTransaction(signed string) (*appleClaims, error) {
	c, err := a.read(signed)
	switch {
	case err != nil:
		return nil, err
	case c.TransactionID == "":
		return nil, invalid("it is not a transaction")
	case c.BundleID != a.BundleID:
		return nil, invalid("it is for another app, %.100q", c.BundleID)
	}
	return c, nil
}

func (a Apple) read(signed string) (*appleClaims, error) {
	c := new(appleClaims)
	_, err := jwt.ParseWithClaims(signed, c, func(token *jwt.Token) (any, error) {
		return a.signingKey(token, time.UnixMilli(c.SignedDate))
	}, jwt.WithValidMethods([]string{jwt.SigningMethodES256.Alg()}))
	if err != nil {
		return nil, invalid("the App Store has not signed it: %v", err)
	}
	return c, nil
}

// signingKey checks the certificates as of the signing, as a device may keep a transaction for longer than they last.
func (a Apple) signingKey(token *jwt.Token, signed time.Time) (any, error) {
	chain, err := readChain(token)
	if err != nil {
		return nil, err
	}
	leaf, intermediate, root := chain[0], chain[1], chain[2]
	fingerprint := sha256.Sum256(root.Raw)
	if !strings.EqualFold(hex.EncodeToString(fingerprint[:]), strings.ReplaceAll(a.Root, ":", "")) {
		return nil, errors.New("its root is not Apple's")
	}
	if !hasExtension(leaf, appStoreLeaf) || !hasExtension(intermediate, appStoreIntermediate) {
		return nil, errors.New("its certificates are not the App Store's")
	}
	if time.Until(signed) > appleClockSkew {
		return nil, errors.New("it is dated in the future")
	}
	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: signed,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	options.Roots.AddCert(root)
	options.Intermediates.AddCert(intermediate)
	verified, err := leaf.Verify(options)
	if err == nil && len(verified[0]) != appleChainLength {
		err = errors.New("its intermediate certificate has no part in its chain")
	}
	return leaf.PublicKey, err
}

func readChain(token *jwt.Token) (chain []*x509.Certificate, err error) {
	list, _ := token.Header["x5c"].([]any)
	if len(list) != appleChainLength {
		return nil, fmt.Errorf("it has %d certificates, and not %d", len(list), appleChainLength)
	}
	for _, entry := range list {
		text, _ := entry.(string)
		der, _ := base64.StdEncoding.DecodeString(text) // what is left then does not parse
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		chain = append(chain, certificate)
	}
	return chain, nil
}

func hasExtension(certificate *x509.Certificate, id asn1.ObjectIdentifier) bool {
	return slices.ContainsFunc(certificate.Extensions, func(e pkix.Extension) bool { return e.Id.Equal(id) })
}
