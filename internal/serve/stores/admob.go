package stores

import (
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/serve/services"
)

const (
	// adKeysLife is how long AdMob lets its keys be kept.
	adKeysLife = 24 * time.Hour
	// adKeysPause is the least time between two requests for them, which any stranger's key_id would cause.
	adKeysPause = 2 * time.Second
)

// adCallback splits a query, once its escapes are undone, into what is signed, the signature and the key's id.
var adCallback = regexp.MustCompile(`^(?s)(.+)&signature=([\w-]+)=*&key_id=(\d+)$`)

// AdMob checks the callbacks of rewarded ads. It is safe for concurrent use.
type AdMob struct {
	services.AdMob

	mu             sync.Mutex
	keys           map[string]*ecdsa.PublicKey
	fetched, asked time.Time
}

// Verify checks a callback's query, and returns the user that the app named and the ad that they watched.
// Every publisher's callbacks are signed with the same keys, so only the ad unit says that it is this game's.
func (a *AdMob) Verify(ctx context.Context, rawQuery string) (user string, ad Verified, err error) {
	query, _ := url.PathUnescape(rawQuery) // "" does not match
	parts := adCallback.FindStringSubmatch(query)
	if parts == nil {
		return "", ad, invalid("it does not end in a signature and a key_id")
	}
	key, err := a.key(ctx, parts[3])
	if err != nil {
		return "", ad, err
	}
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2]) // what is left then does not verify
	digest := sha256.Sum256([]byte(parts[1]))
	if !ecdsa.VerifyASN1(key, digest[:], signature) {
		return "", ad, invalid("AdMob has not signed it")
	}
	// The signature does not cover the escapes, so the fields are read from the signed text. An app's custom_data
	// can add fields to that, and must not pass for AdMob's own.
	fields := map[string]string{}
	for field := range strings.SplitSeq(parts[1], "&") {
		name, value, _ := strings.Cut(field, "=")
		if _, isRepeated := fields[name]; isRepeated {
			return "", ad, invalid("it has the field %.40q twice", name)
		}
		fields[name] = value
	}
	if fields["transaction_id"] == "" {
		return "", ad, invalid("it has no transaction_id")
	}
	watched := event.Purchase{Store: AdMobStore, Product: fields["ad_unit"], Quantity: 1, Ad: true}
	ad = Verified{Transaction: AdMobStore + ":" + fields["transaction_id"], Purchase: watched}
	return fields["user_id"], ad, nil
}

func (a *AdMob) key(ctx context.Context, id string) (*ecdsa.PublicKey, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if key := a.keys[id]; key != nil && time.Since(a.fetched) < adKeysLife {
		return key, nil
	}
	if time.Since(a.asked) < adKeysPause {
		return nil, fmt.Errorf("AdMob's key %s is not known, and its keys were asked for a moment ago", id)
	}
	keys, err := fetchAdKeys(context.WithoutCancel(ctx), a.Keys)
	a.asked = time.Now()
	if err != nil {
		return nil, fmt.Errorf("asking AdMob for its keys: %w", err)
	}
	a.keys, a.fetched = keys, a.asked
	if keys[id] == nil {
		return nil, invalid("AdMob has no key %.20s", id)
	}
	return keys[id], nil
}

func fetchAdKeys(ctx context.Context, address string) (map[string]*ecdsa.PublicKey, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := services.Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answers with status %d", response.StatusCode)
	}
	var listed struct {
		Keys []struct {
			KeyID  json.Number
			Base64 []byte
		}
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&listed); err != nil {
		return nil, err
	}
	keys := map[string]*ecdsa.PublicKey{}
	for _, entry := range listed.Keys {
		parsed, _ := x509.ParsePKIXPublicKey(entry.Base64) // one on another curve must not spoil the rest
		keys[entry.KeyID.String()], _ = parsed.(*ecdsa.PublicKey)
	}
	return keys, nil
}
