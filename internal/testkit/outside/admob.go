package outside

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
)

// AdMob signs the callbacks of rewarded ads.
type AdMob struct{ key *ecdsa.PrivateKey }

func newAdMob(mux *http.ServeMux) *AdMob {
	a := &AdMob{newECKey()}
	mux.HandleFunc("GET /admob/keys", func(w http.ResponseWriter, _ *http.Request) {
		key := Claims{"keyId": 3335741209, "base64": must(x509.MarshalPKIXPublicKey(a.key.Public()))}
		writeJSON(w, http.StatusOK, Claims{"keys": []Claims{key}})
	})
	return a
}

// Callback returns a signed query. The signature is of its text before that is escaped.
func (a *AdMob) Callback(user, adUnit, transaction, customData string) string {
	fields := url.Values{
		"ad_network": {"5450213213286189855"}, "ad_unit": {adUnit}, "custom_data": {customData},
		"reward_amount": {"1"}, "reward_item": {"Key Doubler"}, "timestamp": {"1584354656623"},
		"transaction_id": {transaction}, "user_id": {user},
	}
	query := strings.ReplaceAll(fields.Encode(), "+", "%20")
	digest := sha256.Sum256([]byte(must(url.PathUnescape(query))))
	signature := must(ecdsa.SignASN1(rand.Reader, a.key, digest[:]))
	return query + "&signature=" + base64.RawURLEncoding.EncodeToString(signature) + "&key_id=3335741209"
}
