package stores

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/url"
	"os"
	"regexp"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	oauthjwt "golang.org/x/oauth2/jwt"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/identity"
	"github.com/idlewell/idlewell/internal/serve/services"
)

const (
	googleScope = "https://www.googleapis.com/auth/androidpublisher"
	maxAnswer   = 1 << 20
)

// The values of a purchase's state and of its type.
const (
	statePurchased, statePending = 0, 2
	typeTest                     = 0
)

// purchaseToken keeps a client's text from steering a request's path.
var purchaseToken = regexp.MustCompile(`^[\w-][\w.-]*$`)

// Google asks Google Play about purchases. The official library would add a hundred packages for three requests.
type Google struct {
	config services.Google
	client *http.Client
	pushes *identity.Verifier
}

// NewGoogle reads the service account's key, and makes no request.
func NewGoogle(config services.Google) (*Google, error) {
	text, err := os.ReadFile(config.ServiceAccount)
	if err != nil {
		return nil, fmt.Errorf("google.service_account: %w", err)
	}
	var key struct {
		Email      string `json:"client_email"`
		ID         string `json:"private_key_id"`
		PrivateKey string `json:"private_key"`
		TokenURL   string `json:"token_uri"`
	}
	_ = json.Unmarshal(text, &key) // what is missing shows below
	if _, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(key.PrivateKey)); err != nil || key.TokenURL == "" {
		return nil, fmt.Errorf("%s is not the JSON key of a service account, as Google Cloud gives it",
			config.ServiceAccount)
	}
	account := oauthjwt.Config{
		Email: key.Email, PrivateKey: []byte(key.PrivateKey), PrivateKeyID: key.ID, TokenURL: key.TokenURL,
		Scopes: []string{googleScope},
	}
	g := &Google{config: config, client: account.Client(
		context.WithValue(context.Background(), oauth2.HTTPClient, services.Client()))}
	g.client.Timeout = services.Timeout
	if push := config.Push; push != nil {
		g.pushes = identity.New(services.Provider{Issuer: push.Issuer, Audiences: []string{push.Audience}})
	}
	return g, nil
}

// googlePurchase is a ProductPurchase of the Google Play Developer API.
type googlePurchase struct {
	PurchaseState, PurchaseType, RefundableQuantity *int64
	AcknowledgementState, ConsumptionState          int64
	OrderID, ProductID                              string
	Quantity                                        int64
}

// owned returns the quantity that has not been refunded.
func (p *googlePurchase) owned() int64 {
	if p.RefundableQuantity != nil && p.Quantity > 1 {
		return *p.RefundableQuantity
	}
	return cmp.Or(p.Quantity, 1)
}

// googleTransaction keeps the token itself, with which a purchase can be consumed, out of the log.
func googleTransaction(token string) string {
	sum := sha256.Sum256([]byte(token))
	return GoogleStore + ":" + hex.EncodeToString(sum[:])
}

// Verify asks about a purchase token.
func (g *Google) Verify(ctx context.Context, product, token string) (Verified, error) {
	p, err := g.lookUp(ctx, product, token)
	if err != nil {
		return Verified{}, err
	}
	isTest := p.PurchaseType != nil && *p.PurchaseType == typeTest
	switch {
	case *p.PurchaseState == statePending:
		return Verified{}, protocol.Refuse(wire.ErrPendingPurchase, "Google Play is still waiting for the payment")
	case *p.PurchaseState != statePurchased || p.owned() == 0:
		return Verified{}, invalid("it has been cancelled or refunded")
	case p.ProductID != "" && p.ProductID != product:
		return Verified{}, invalid("it is of another product, %.150q", p.ProductID)
	case isTest && !g.config.Sandbox:
		return Verified{}, invalid("it is a tester's, which this server does not take")
	}
	purchase := event.Purchase{
		Store: GoogleStore, Product: product, Order: p.OrderID, Quantity: p.owned(), Sandbox: isTest,
	}
	g.addPrice(ctx, &purchase, cmp.Or(p.Quantity, 1))
	return Verified{googleTransaction(token), purchase, p.ConsumptionState == 1}, nil
}

// addPrice does its best. A service account may lack the right to see orders, and nobody's payment waits for that.
func (g *Google) addPrice(ctx context.Context, purchase *event.Purchase, ordered int64) {
	var order struct {
		Total struct {
			CurrencyCode string
			Units        int64 `json:",string"`
			Nanos        int64
		}
	}
	if purchase.Order == "" || g.call(ctx, http.MethodGet, "orders/"+url.PathEscape(purchase.Order), &order) != nil {
		return
	}
	if total := order.Total; total.CurrencyCode != "" {
		price := amount.New(total.Units).Add(amount.FromMillionths(big.NewInt(total.Nanos / 1000)))
		purchase.Price, purchase.Currency = share(price, purchase.Quantity, ordered), total.CurrencyCode
	}
}

// Acknowledge tells Google Play that a purchase has been paid out, or it would refund it after three days.
// Consuming one does that too, and lets the player buy it again.
func (g *Google) Acknowledge(ctx context.Context, product Product, token string) error {
	verb := ":consume"
	if product.NonConsumable {
		verb = ":acknowledge"
	}
	err := g.call(ctx, http.MethodPost, purchasePath(product.ID, token)+verb, nil)
	if err == nil {
		return nil
	}
	// It is an error to do so twice, as a repeated hand-in does.
	if p, lookErr := g.lookUp(ctx, product.ID, token); lookErr == nil {
		if p.ConsumptionState == 1 || product.NonConsumable && p.AcknowledgementState == 1 {
			return nil
		}
	}
	return fmt.Errorf("the purchase is paid out, but not acknowledged: %w", err)
}

func purchasePath(product, token string) string {
	return "purchases/products/" + url.PathEscape(product) + "/tokens/" + token
}

func (g *Google) lookUp(ctx context.Context, product, token string) (*googlePurchase, error) {
	if !purchaseToken.MatchString(token) {
		return nil, invalid("it is not a purchase token")
	}
	p := new(googlePurchase)
	err := g.call(ctx, http.MethodGet, purchasePath(product, token), p)
	if failure, ok := errors.AsType[*googleError](err); ok && failure.isAboutThePurchase() {
		return nil, invalid("Google Play knows no such purchase of %q in this app", product)
	}
	if err == nil && p.PurchaseState == nil {
		err = errors.New("the answer from Google Play has no purchaseState")
	}
	return p, err
}

// googleError is an answer other than a success.
type googleError struct {
	status int
	Detail struct {
		Message string
		Errors  []struct{ Reason string }
	} `json:"error"`
}

func (e *googleError) Error() string {
	return fmt.Sprintf("Google Play answers with status %d: %.200s", e.status, e.Detail.Message)
}

// isAboutThePurchase does not hold for a fault in the studio's setup, which must not cost a player their purchase.
func (e *googleError) isAboutThePurchase() bool {
	for _, detail := range e.Detail.Errors {
		if detail.Reason == "applicationNotFound" {
			return false
		}
	}
	isRefusal := e.status == http.StatusBadRequest || e.status == http.StatusNotFound || e.status == http.StatusGone
	return isRefusal && e.Detail.Message != ""
}

// call makes a request below the app's path. The answer may be nil.
func (g *Google) call(ctx context.Context, method, path string, answer any) error {
	address := g.config.API + "/androidpublisher/v3/applications/" + url.PathEscape(g.config.Package) + "/" + path
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return err
	}
	response, err := g.client.Do(request)
	if err != nil {
		return fmt.Errorf("asking Google Play: %w", errors.Unwrap(err)) // without the URL, which has the token
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	body := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode >= http.StatusMultipleChoices {
		failure := &googleError{status: response.StatusCode}
		_ = body.Decode(failure) // a proxy's answer has no details
		return failure
	}
	if answer == nil {
		return nil
	}
	return body.Decode(answer)
}
