package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	secretKey, refreshKey = "idlewell.secret", "idlewell.refresh"
	// accountTimeout outlasts the time for which a server tries a store.
	accountTimeout = 30 * time.Second
)

// Account is who plays on a device: its guest, until a provider's account signs in. It uses the HTTP API.
//
// A refusal is a *wire.Error. After ErrUnavailable, ErrRateLimited or any other error, the same call may be repeated.
type Account struct {
	url     string
	storage Storage

	mu   sync.Mutex
	last *wire.Session
	// changes counts how often the device has changed who it plays as.
	changes int
}

// NewAccount takes the URL of a server's --http. The storage keeps the guest's secret and the refresh token.
func NewAccount(url string, storage Storage) *Account {
	return &Account{url: strings.TrimSuffix(url, "/"), storage: storage}
}

// Session returns a new one. ErrUnauthorized means that the account must sign in again.
func (a *Account) Session(ctx context.Context) (*wire.Session, error) {
	given, changes, err := a.credential()
	if err != nil {
		return nil, err
	}
	session, err := post[wire.Session](ctx, a.url+"/v1/session", "", given)
	a.mu.Lock()
	defer a.mu.Unlock()
	// A renewal must not undo a sign-in or a sign-out that has overtaken it.
	if err != nil || a.changes != changes {
		return session, err
	}
	return session, a.keep(session)
}

func (a *Account) credential() (given wire.SignIn, changes int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	refresh, err := a.storage.Load(refreshKey)
	if err != nil || len(refresh) > 0 {
		return wire.SignIn{RefreshToken: string(refresh)}, a.changes, err
	}
	secret, err := a.storage.Load(secretKey)
	if err == nil && secret == nil {
		secret = newSecret()
		err = a.storage.Save(secretKey, secret)
	}
	return wire.SignIn{Secret: string(secret)}, a.changes, err
}

func newSecret() []byte { return []byte(rand.Text() + rand.Text()) }

// Credentials is SignIn for a session's player, with a new token at each reconnect.
func (a *Account) Credentials(session *wire.Session) nats.Option {
	var isUsed atomic.Bool
	return SignIn(session.Game, session.Player, func() string {
		if isUsed.Swap(true) {
			if next, err := a.Session(context.Background()); err == nil && next.Player == session.Player {
				return next.Token
			}
		}
		return session.Token // if it has expired, the connection is refused and tries again
	})
}

// SignIn has the device play as the player of a provider's account, who is new if it has none.
func (a *Account) SignIn(ctx context.Context, idToken string) (*wire.Session, error) {
	return a.change(post[wire.Session](ctx, a.url+"/v1/session", "", wire.SignIn{IDToken: idToken}))
}

// SignOut has the device play as its guest again.
func (a *Account) SignOut() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.last, a.changes = nil, a.changes+1
	return a.storage.Save(refreshKey, []byte{})
}

// StartOver signs out, and has the device play as a new guest. The old one is lost, unless they are linked.
func (a *Account) StartOver() error {
	return errors.Join(a.storage.Save(secretKey, newSecret()), a.SignOut())
}

// Link gives the device's player to a provider's account. If that has another, the error is a *wire.Conflict.
func (a *Account) Link(ctx context.Context, link wire.Link) (*wire.Session, error) {
	return a.change(postAsPlayer[wire.Session](ctx, a, "/v1/link/", link))
}

// Purchase hands in one from a store. Finish it with the store only once this has succeeded.
func (a *Account) Purchase(ctx context.Context, purchase wire.StorePurchase) (*wire.Reply, error) {
	return postAsPlayer[wire.Reply](ctx, a, "/v1/purchase/", purchase)
}

func (a *Account) change(session *wire.Session, err error) (*wire.Session, error) {
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.changes++
	return session, a.keep(session)
}

func (a *Account) keep(session *wire.Session) error {
	a.last = session
	if session.RefreshToken == "" {
		return nil
	}
	return a.storage.Save(refreshKey, []byte(session.RefreshToken))
}

// postAsPlayer leaves it to the server to say that a token has expired, as the device's clock may be wrong.
func postAsPlayer[Answer, Body any](ctx context.Context, a *Account, route string, body Body) (*Answer, error) {
	a.mu.Lock()
	session := a.last
	a.mu.Unlock()
	if session != nil {
		answer, err := post[Answer](ctx, a.url+route+session.Player, session.Token, body)
		if !errors.Is(err, wire.ErrUnauthorized) {
			return answer, err
		}
	}
	session, err := a.Session(ctx)
	if err != nil {
		return nil, err
	}
	return post[Answer](ctx, a.url+route+session.Player, session.Token, body)
}

func post[Answer, Body any](ctx context.Context, url, token string, body Body) (*Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, accountTimeout)
	defer cancel()
	text, _ := json.Marshal(body) // strings
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	if response.StatusCode != http.StatusOK {
		return nil, refusalIn(response)
	}
	answer := new(Answer)
	return answer, json.NewDecoder(response.Body).Decode(answer)
}

func refusalIn(response *http.Response) error {
	var conflict wire.Conflict
	_ = json.NewDecoder(response.Body).Decode(&conflict) // a proxy's page has no refusal
	switch {
	case conflict.Refusal == nil:
		return protocol.Refuse(wire.ErrUnavailable, "the answer has status %d", response.StatusCode)
	case conflict.Refusal.Code == wire.ErrAlreadyLinked:
		return &conflict
	}
	return conflict.Refusal
}
