package outside

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/golang-jwt/jwt/v5"
)

const (
	pushAudience = "https://game.example/v1/stores/google"
	pushEmail    = "push@game.example"
	accessToken  = "access"
)

// Google is the Google Play Developer API, its token endpoint, and Pub/Sub.
type Google struct {
	provider *Provider
	tokenURL string

	mu        sync.Mutex
	purchases map[string]Claims
	// settling is called before a purchase is consumed or acknowledged. That fails if it returns false.
	settling func() bool
}

func newGoogle(mux *http.ServeMux, url string, provider *Provider) *Google {
	g := &Google{provider: provider, tokenURL: url + "/token", purchases: map[string]Claims{}}
	const app = "/androidpublisher/v3/applications/{app}/"
	mux.HandleFunc("POST /token", g.issueToken)
	mux.HandleFunc(app+"purchases/products/{product}/tokens/{token}", guard(g.servePurchase))
	mux.HandleFunc("GET "+app+"orders/{order}", guard(func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, Claims{"total": Claims{"currencyCode": "EUR", "units": "5", "nanos": 970_000_000}})
	}))
	return g
}

// Buy returns the token of a new purchase, whose order comes to 5.97 EUR.
func (g *Google) Buy(product string, changes ...Claims) string {
	token := strings.ToLower(rand.Text()) + ".AO-J1O" + rand.Text()
	g.Change(token, merge(Claims{
		"kind": "androidpublisher#productPurchase", "productId": product, "orderId": "GPA." + rand.Text(),
		"purchaseState": 0, "consumptionState": 0, "acknowledgementState": 0,
	}, changes))
	return token
}

// Change sets fields of a purchase.
func (g *Google) Change(token string, change Claims) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.purchases[token] = merge(Claims{}, []Claims{g.purchases[token], change})
}

// Purchase returns the fields of one.
func (g *Google) Purchase(token string) Claims {
	g.mu.Lock()
	defer g.mu.Unlock()
	return maps.Clone(g.purchases[token])
}

// BeforeSettling sets what is called before a purchase is consumed or acknowledged, which fails on false.
func (g *Google) BeforeSettling(allow func() bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.settling = allow
}

// PushToken returns the bearer token of the push subscription.
func (g *Google) PushToken(changes ...Claims) string {
	claims := merge(Claims{"aud": pushAudience, "email": pushEmail, "email_verified": true}, changes)
	return g.provider.Token("113774264463038321964", claims)
}

// Voided returns the body of a push that announces a refund: of type 1 in full, and of type 2 in part.
func Voided(app, token string, refundType int) Claims {
	data := must(json.Marshal(Claims{
		"version": "1.0", "packageName": app, "eventTimeMillis": "1503349566168",
		"voidedPurchaseNotification": Claims{"purchaseToken": token, "productType": 2, "refundType": refundType},
	}))
	return Claims{"message": Claims{"data": data, "messageId": rand.Text()}, "subscription": "s"}
}

func (g *Google) accountKey() []byte {
	der := must(x509.MarshalPKCS8PrivateKey(rsaKeys()[1]))
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	return must(json.Marshal(Claims{
		"type": "service_account", "client_email": "play@game.example", "private_key_id": "1",
		"private_key": string(private), "token_uri": g.tokenURL,
	}))
}

func (g *Google) issueToken(w http.ResponseWriter, r *http.Request) {
	claims := Claims{}
	_, err := jwt.ParseWithClaims(r.FormValue("assertion"), claims, func(*jwt.Token) (any, error) {
		return rsaKeys()[1].Public(), nil
	}, jwt.WithAudience(g.tokenURL))
	if err != nil || claims["scope"] != "https://www.googleapis.com/auth/androidpublisher" {
		writeJSON(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
		return
	}
	writeJSON(w, http.StatusOK, Claims{"access_token": accessToken, "token_type": "Bearer", "expires_in": 3600})
}

func guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+accessToken:
			writeGoogleError(w, http.StatusUnauthorized, "authError")
		case r.PathValue("app") != App:
			writeGoogleError(w, http.StatusNotFound, "applicationNotFound")
		default:
			next(w, r)
		}
	}
}

func (g *Google) servePurchase(w http.ResponseWriter, r *http.Request) {
	token, verb, _ := strings.Cut(r.PathValue("token"), ":")
	purchase := g.Purchase(token)
	state := map[string]string{"consume": "consumptionState", "acknowledge": "acknowledgementState"}[verb]
	switch {
	case purchase == nil:
		writeGoogleError(w, http.StatusBadRequest, "invalid")
	case purchase["productId"] != r.PathValue("product"):
		writeGoogleError(w, http.StatusBadRequest, "purchaseTokenDoesNotMatchProductId")
	case r.Method == http.MethodGet:
		writeJSON(w, http.StatusOK, purchase)
	case purchase[state] != 0:
		writeGoogleError(w, http.StatusBadRequest, "invalidPurchaseState")
	case !g.maySettle():
		writeGoogleError(w, http.StatusServiceUnavailable, "backendError")
	default:
		g.Change(token, Claims{state: 1, "acknowledgementState": 1})
		w.WriteHeader(http.StatusNoContent)
	}
}

func (g *Google) maySettle() bool {
	g.mu.Lock()
	allow := g.settling
	g.mu.Unlock()
	return allow == nil || allow()
}

func writeGoogleError(w http.ResponseWriter, status int, reason string) {
	detail := Claims{"code": status, "message": http.StatusText(status), "errors": []Claims{{"reason": reason}}}
	writeJSON(w, status, Claims{"error": detail})
}
