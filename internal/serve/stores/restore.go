package stores

import (
	"context"
	"errors"
	"fmt"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// Restore is Pay, but takes the upgrades of a non-consumable from whoever has them, and gives them to this player.
// The rest of its reward stays with the one who was paid, so restoring it again and again gains nothing.
func (p *Payments) Restore(ctx context.Context, player string, product Product, v Verified) (*wire.Reply, error) {
	reply, err := p.Pay(ctx, player, product, v)
	if !errors.Is(err, wire.ErrAlreadyClaimed) || !product.NonConsumable {
		return reply, err
	}
	claim, err := registry.Of(p.Log).Move(ctx, v.Transaction, player)
	if err != nil {
		return nil, err
	}
	if claim != nil && claim.Refunded == 0 && claim.Holder() != player {
		return nil, protocol.Refuse(wire.ErrAtLimit, "a purchase moves to another player at most %d times",
			registry.MaxRestores)
	}
	return p.Pay(ctx, player, product, v)
}

// move carries out each of a claim's moves that has not been, and returns the reply to the last.
func (p *Payments) move(
	ctx context.Context, product Product, v Verified, claim *registry.Claim,
) (reply *wire.Reply, err error) {
	holders, moves := claim.Holders(), len(claim.RestoredTo)
	receipt := func(move int) string { return fmt.Sprintf("restore %d %s", move, v.Transaction) }
	give := func(move int) (*wire.Reply, error) {
		return p.Client.Backend(holders[move]).Do(ctx, wire.Request{
			Action: wire.Grant, Instance: product.Content, Items: product.lasting,
			Receipt: receipt(move), Reason: record.ReasonRestored + v.Transaction,
		})
	}
	if claim.Moved == moves {
		return give(moves) // a duplicate
	}
	// The first holder may have been cut short after their claim, and must not be paid once it has been taken back.
	if _, err := p.award(ctx, claim.Player, product, v); err != nil && !errors.Is(err, wire.ErrErased) {
		return nil, err
	}
	for move := claim.Moved + 1; move <= moves; move++ {
		if err := p.takeAway(ctx, holders[move-1], product, receipt(move)); err != nil {
			return nil, err
		}
		reply, err = give(move)
		if err != nil && (move == moves || !errors.Is(err, wire.ErrErased)) {
			return nil, err
		}
	}
	return reply, registry.Of(p.Log).MarkMoved(ctx, v.Transaction, moves)
}

func (p *Payments) takeAway(ctx context.Context, player string, product Product, receipt string) error {
	held, err := p.holdingsOf(ctx, player)
	if err != nil {
		return err
	}
	return p.revoke(ctx, player, wire.Request{
		Instance: product.Content, Items: held.takeable(product.Content, product.lasting),
		Receipt: receipt, Reason: record.ReasonMoved,
	})
}
