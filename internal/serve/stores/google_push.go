package stores

import (
	"context"
	"encoding/json"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

// The values of a voided purchase's product type and refund type.
const (
	oneTimeProduct = 2
	partialRefund  = 2
)

// CheckPush checks that a bearer token is that of the studio's push subscription.
func (g *Google) CheckPush(ctx context.Context, bearer string) error {
	if g.pushes == nil {
		return protocol.Refuse(wire.ErrForbidden, "this server takes no notifications from Google Play")
	}
	sender, err := g.pushes.Verify(ctx, bearer)
	if err == nil && sender.Email != g.config.Push.Email {
		return protocol.Refuse(wire.ErrUnauthorized, "the token is of another service account")
	}
	return err
}

// Notify takes a real-time developer notification, and has what it voids taken back.
func (g *Google) Notify(ctx context.Context, payments *Payments, message []byte) error {
	var notification struct {
		PackageName string
		Voided      struct {
			PurchaseToken           string
			ProductType, RefundType int
		} `json:"voidedPurchaseNotification"`
	}
	if json.Unmarshal(message, &notification) != nil {
		return protocol.Refuse(wire.ErrBadRequest, "the message is not a notification from Google Play")
	}
	voided := notification.Voided
	// Several apps may share a topic.
	if notification.PackageName != g.config.Package || voided.ProductType != oneTimeProduct {
		return nil
	}
	transaction := googleTransaction(voided.PurchaseToken)
	if voided.RefundType != partialRefund {
		return payments.Refund(ctx, transaction)
	}
	return payments.RefundPart(ctx, transaction, func(product string) (int64, error) {
		p, err := g.lookUp(ctx, product, voided.PurchaseToken)
		if err != nil {
			return 0, err
		}
		return p.owned(), nil
	})
}
