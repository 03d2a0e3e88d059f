package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/stores"
)

// purchase pays a player for what they hand in.
func (a *API) purchase(w http.ResponseWriter, r *http.Request) error {
	player := r.PathValue("player")
	if !a.handIns.Allow(player) {
		return protocol.Refuse(wire.ErrRateLimited, "too many purchases are handed in")
	}
	var given wire.StorePurchase
	if err := readFields(w, r, &given); err != nil {
		return err
	}
	ctx, cancel := within(r)
	defer cancel()
	given.Token = strings.TrimSpace(given.Token)
	var reply *wire.Reply
	var err error
	switch {
	case given.Token == "":
		err = badRequest(`a purchase needs the store's "token"`)
	case given.Store == stores.AppleStore:
		reply, err = a.payForApple(ctx, player, given)
	case given.Store == stores.GoogleStore:
		reply, err = a.payForGoogle(ctx, player, given)
	default:
		err = badRequest(`the "store" is "apple" or "google"`)
	}
	if err == nil {
		reply.ID = ""
		writeJSON(w, http.StatusOK, reply)
	}
	return err
}

// notSetUp is no refusal, so that the app keeps the purchase until the studio has set its store up.
func notSetUp(store string) error {
	return protocol.Refuse(wire.ErrUnavailable, "this server's --services has no %s", store)
}

func (a *API) payForApple(ctx context.Context, player string, given wire.StorePurchase) (*wire.Reply, error) {
	if a.apple == nil {
		return nil, notSetUp(stores.AppleStore)
	}
	verified, err := a.apple.Verify(given.Token)
	if err != nil {
		return nil, err
	}
	if given.Product != "" && given.Product != verified.Product {
		return nil, protocol.Refuse(wire.ErrInvalidPurchase, "it is of another product, %.150q", verified.Product)
	}
	product, err := a.payments.Product(ctx, player, stores.AppleStore, verified.Product)
	if err != nil {
		return nil, err
	}
	return a.pay(ctx, player, given, product, verified)
}

func (a *API) payForGoogle(ctx context.Context, player string, given wire.StorePurchase) (*wire.Reply, error) {
	if a.google == nil {
		return nil, notSetUp(stores.GoogleStore)
	}
	if given.Product == "" {
		return nil, badRequest(`a purchase from Google Play needs its "product"`)
	}
	product, err := a.payments.Product(ctx, player, stores.GoogleStore, given.Product)
	if err != nil {
		return nil, err
	}
	verified, err := a.google.Verify(ctx, given.Product, given.Token)
	if err != nil {
		return nil, err
	}
	reply, err := a.pay(ctx, player, given, product, verified)
	// The device may have changed its player since the payment, and Google Play refunds what is not acknowledged.
	if errors.Is(err, wire.ErrAlreadyClaimed) && a.payments.PayClaimant(ctx, product, verified) == nil {
		return nil, cmp.Or(a.google.Acknowledge(ctx, product, given.Token), err)
	}
	if err != nil {
		return nil, err
	}
	return reply, a.google.Acknowledge(ctx, product, given.Token)
}

func (a *API) pay(
	ctx context.Context, player string, given wire.StorePurchase, product stores.Product, verified stores.Verified,
) (*wire.Reply, error) {
	if given.Restore {
		return a.payments.Restore(ctx, player, product, verified)
	}
	return a.payments.Pay(ctx, player, product, verified)
}

// readNotification passes over unknown fields, which a store may add at any time.
func readNotification[T any](w http.ResponseWriter, r *http.Request, into *T) error {
	body, err := readBody(w, r, maxSignedBody)
	if err == nil && json.Unmarshal(body, into) != nil {
		return badRequest("the body is not the store's notification")
	}
	return err
}

func (a *API) appleNotification(w http.ResponseWriter, r *http.Request) error {
	if a.apple == nil {
		return notSetUp(stores.AppleStore)
	}
	var notification struct{ SignedPayload string }
	if err := readNotification(w, r, &notification); err != nil {
		return err
	}
	transaction, err := a.apple.Refunded(notification.SignedPayload)
	if err != nil {
		return err
	}
	ctx, cancel := within(r)
	defer cancel()
	if transaction != "" {
		err = a.payments.Refund(ctx, transaction)
	}
	return a.confirm(w, r, err)
}

func (a *API) googleNotification(w http.ResponseWriter, r *http.Request) error {
	if a.google == nil {
		return notSetUp(stores.GoogleStore)
	}
	ctx, cancel := within(r)
	defer cancel()
	if err := a.google.CheckPush(ctx, bearer(r)); err != nil {
		return err
	}
	var push struct{ Message struct{ Data []byte } }
	if err := readNotification(w, r, &push); err != nil {
		return err
	}
	return a.confirm(w, r, a.google.Notify(ctx, a.payments, push.Message.Data))
}

func (a *API) adCallback(w http.ResponseWriter, r *http.Request) error {
	if a.adMob == nil {
		return notSetUp(stores.AdMobStore)
	}
	ctx, cancel := within(r)
	defer cancel()
	player, ad, err := a.adMob.Verify(ctx, r.URL.RawQuery)
	if err != nil {
		return err
	}
	product, err := a.payments.Product(ctx, player, stores.AdMobStore, ad.Product)
	if err == nil {
		_, err = a.payments.Pay(ctx, player, product, ad)
	}
	if err != nil {
		err = fmt.Errorf("awarding %s to player %.70q: %w", ad.Transaction, player, err)
	}
	return a.confirm(w, r, err)
}

// confirm answers a store whose message is genuine. It sends that again after any status but 200, which cannot help
// where the game has refused.
func (a *API) confirm(w http.ResponseWriter, r *http.Request, err error) error {
	refusal, isRefusal := errors.AsType[*wire.Error](err)
	if _, isUnsettled := errors.AsType[*client.UnsettledError](err); isUnsettled || err != nil && !isRefusal {
		return err
	}
	if isRefusal {
		a.Logger.Warn("the game has refused what a store announced", "route", r.Pattern, "error", err)
	}
	writeJSON(w, http.StatusOK, wire.Reply{Error: refusal})
	return nil
}
