package stores

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// paymentTime outlasts a payment that was under way when its claim was marked as refunded.
const paymentTime = 30 * time.Second

var errMayYetBePaid = errors.New("the purchase is claimed, and its payment may be under way")

// Refund takes back all that a transaction gave, once. If it has given nothing, it never will.
func (p *Payments) Refund(ctx context.Context, transaction string) error {
	claim, err := registry.Of(p.Log).MarkRefunded(ctx, transaction, time.Now().UnixMilli())
	if err != nil || claim.Player == "" {
		return err
	}
	paid, err := p.paymentOf(ctx, claim.Player, transaction)
	switch {
	case err != nil:
		return err
	case paid == nil && time.Since(time.UnixMilli(claim.Refunded)) < paymentTime:
		return errMayYetBePaid
	case len(claim.RestoredTo) > 0:
		return p.refundRestored(ctx, transaction, claim, paid)
	case paid == nil:
		return nil
	}
	return p.takeBack(ctx, claim.Player, paid, paid.Purchase.Quantity)
}

// RefundPart takes back all but as many units as are left, which it asks by the product's id.
func (p *Payments) RefundPart(ctx context.Context, transaction string, left func(string) (int64, error)) error {
	claim, err := registry.Of(p.Log).ClaimOf(ctx, transaction)
	if err != nil || claim == nil || claim.Player == "" {
		return err // whoever hands it in is paid what is left by then
	}
	paid, err := p.paymentOf(ctx, claim.Player, transaction)
	if err != nil || paid == nil {
		return err
	}
	kept, err := left(paid.Purchase.Product)
	if err != nil {
		return err
	}
	return p.takeBack(ctx, claim.Player, paid, paid.Purchase.Quantity-kept)
}

// paymentOf returns the event in which a store's transaction paid a player, or nil.
func (p *Payments) paymentOf(ctx context.Context, player, transaction string) (*event.Event, error) {
	return p.find(ctx, player, func(e *event.Event) bool { return e.Transaction == transaction && e.Purchase != nil })
}

func (p *Payments) find(ctx context.Context, player string, isWanted func(*event.Event) bool) (*event.Event, error) {
	h, err := history.Open(ctx, p.Log)
	if err != nil {
		return nil, err
	}
	for entry, err := range h.Records(ctx, player) {
		if errors.Is(err, wire.ErrUnknownPlayer) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i := range entry.Events {
			if isWanted(&entry.Events[i]) {
				return &entry.Events[i], nil
			}
		}
	}
	return nil, nil
}

// takeBack revokes the first so many units of a payment. Each has a receipt of its own, so none is revoked twice.
func (p *Payments) takeBack(ctx context.Context, player string, paid *event.Event, units int64) error {
	var given amount.Map
	for _, part := range []amount.Map{paid.Gained, paid.Earned, paid.Items} {
		given.AddAll(part)
	}
	quantity := paid.Purchase.Quantity
	for unit := range units {
		refunded := *paid.Purchase
		refunded.Quantity = 1
		refunded.Price = share(refunded.Price, unit+1, quantity).Sub(share(refunded.Price, unit, quantity))
		var items amount.Map
		for id, all := range given {
			items.Add(id, nthShare(all, unit, quantity))
		}
		err := p.revoke(ctx, player, wire.Request{
			Instance: paid.Instance, Items: items, Purchase: &refunded,
			Receipt: fmt.Sprintf("refund %d %s", unit+1, paid.Transaction),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// refundRestored takes the upgrades from whoever has them now, and the rest from the one who was paid.
func (p *Payments) refundRestored(
	ctx context.Context, transaction string, claim *registry.Claim, paid *event.Event,
) error {
	last := claim.RestoredTo[len(claim.RestoredTo)-1]
	restored, err := p.find(ctx, last, func(e *event.Event) bool { return e.Reason == restoredReason(transaction) })
	if err == nil && restored != nil && restored.Items != nil {
		err = p.revoke(ctx, last, wire.Request{
			Instance: restored.Instance, Items: restored.Items, Receipt: "refund restored " + transaction,
		})
	}
	if err != nil || paid == nil {
		return err
	}
	rest := *paid
	if restored != nil {
		rest.Items = maps.Clone(paid.Items)
		maps.DeleteFunc(rest.Items, func(id string, _ amount.Amount) bool { return !restored.Items[id].IsZero() })
	}
	return p.takeBack(ctx, claim.Player, &rest, rest.Purchase.Quantity)
}

func (p *Payments) revoke(ctx context.Context, player string, request wire.Request) error {
	request.Action, request.Reason, request.Quiet = wire.Revoke, "refunded", true
	_, err := p.Client.Backend(player).Do(ctx, request)
	if errors.Is(err, wire.ErrErased) {
		return nil
	}
	return err
}

// share returns so many parts of an amount, rounded down.
func share(all amount.Amount, parts, of int64) amount.Amount {
	return amount.FromMillionths(new(big.Int).Quo(all.Times(big.NewInt(parts)).Millionths(), big.NewInt(of)))
}

// nthShare returns one of so many shares, counted from 0, which add up to all. Those of a whole amount are whole, as
// items come in whole units.
func nthShare(all amount.Amount, n, of int64) amount.Amount {
	upTo := func(parts int64) amount.Amount {
		if all.IsWhole() {
			return amount.New(1).Times(share(all, parts, of).Units())
		}
		return share(all, parts, of)
	}
	return upTo(n + 1).Sub(upTo(n))
}
