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
	"github.com/idlewell/idlewell/internal/record"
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
	first, err := p.holdingsOf(ctx, claim.Player)
	if err != nil {
		return err
	}
	paid := first.payments[transaction]
	if paid == nil && time.Since(time.UnixMilli(claim.Refunded)) < paymentTime {
		return errMayYetBePaid
	}
	// What lasts is taken from whoever has it now, and the rest from the one who was paid.
	last := first
	if claim.Holder() != claim.Player {
		if last, err = p.holdingsOf(ctx, claim.Holder()); err != nil {
			return err
		}
	}
	lasting := last.lasting[transaction]
	err = p.revoke(ctx, claim.Holder(), wire.Request{
		Instance: lasting.instance, Items: last.takeable(lasting.instance, lasting.upgrades),
		Receipt: "refund lasting " + transaction, Reason: record.ReasonRefunded,
	})
	if err != nil || paid == nil {
		return err
	}
	maps.DeleteFunc(paid.Items, func(id string, _ amount.Amount) bool { return !lasting.upgrades[id].IsZero() })
	return p.takeBack(ctx, claim.Player, first, paid, paid.Purchase.Quantity)
}

// RefundPart takes back all but as many units as are left, which it asks by the product's id.
func (p *Payments) RefundPart(ctx context.Context, transaction string, left func(string) (int64, error)) error {
	claim, err := registry.Of(p.Log).ClaimOf(ctx, transaction)
	if err != nil || claim == nil || claim.Player == "" {
		return err // whoever hands it in is paid what is left by then
	}
	held, err := p.holdingsOf(ctx, claim.Player)
	if err != nil || held.payments[transaction] == nil {
		return err
	}
	paid := held.payments[transaction]
	kept, err := left(paid.Purchase.Product)
	if err != nil {
		return err
	}
	return p.takeBack(ctx, claim.Player, held, paid, paid.Purchase.Quantity-kept)
}

// takeBack revokes the first so many units of a payment. Each has a receipt of its own, so none is revoked twice.
func (p *Payments) takeBack(ctx context.Context, player string, held *holdings, paid *event.Event, units int64) error {
	quantity := paid.Purchase.Quantity
	for unit := range units {
		shareOf := func(all amount.Map) (part amount.Map) {
			for id, whole := range all {
				part.Add(id, nthShare(whole, unit, quantity))
			}
			return part
		}
		items := held.takeable(paid.Instance, shareOf(paid.Items))
		items.AddAll(shareOf(paid.Gained))
		items.AddAll(shareOf(paid.Earned))
		refunded := *paid.Purchase
		refunded.Quantity = 1
		refunded.Price = share(refunded.Price, unit+1, quantity).Sub(share(refunded.Price, unit, quantity))
		err := p.revoke(ctx, player, wire.Request{
			Instance: paid.Instance, Items: items, Purchase: &refunded,
			Receipt: fmt.Sprintf("refund %d %s", unit+1, paid.Transaction), Reason: record.ReasonRefunded,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// revoke passes over a player who is erased, and a request that would record nothing.
func (p *Payments) revoke(ctx context.Context, player string, request wire.Request) error {
	if request.Items == nil && request.Purchase == nil {
		return nil
	}
	request.Action, request.Quiet = wire.Revoke, true
	_, err := p.Client.Backend(player).Do(ctx, request)
	if err == nil || errors.Is(err, wire.ErrErased) {
		return nil
	}
	return fmt.Errorf("taking %s from player %s, as %q: %w", request.Items.Short(), player, request.Receipt, err)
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
