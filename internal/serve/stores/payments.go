package stores

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// Payments turns what stores vouch for into the backend's actions. Each step can be repeated, so whoever is cut
// short just starts again. It is safe for concurrent use.
type Payments struct {
	Log    *eventlog.Log
	Client *client.Client
	// catalogue is that of the rules that were last read.
	catalogue atomic.Pointer[catalogue]
}

// Product is what the game file says of one.
type Product struct {
	game.Product
	Content, Offer string
	NonConsumable  bool
	// lasting is the upgrades of its reward.
	lasting amount.Map
}

type catalogue struct {
	hash     string
	products map[game.Product]Product
}

// Product finds one in the rules that are in force for a player.
func (p *Payments) Product(ctx context.Context, player, store, id string) (Product, error) {
	hash, file, err := p.Client.Backend(player).Rules(ctx)
	if err != nil {
		return Product{}, err
	}
	known := p.catalogue.Load()
	if known == nil || known.hash != hash {
		if known, err = readCatalogue(hash, file); err != nil {
			return Product{}, err
		}
		p.catalogue.Store(known)
	}
	product, found := known.products[game.Product{Store: store, ID: id}]
	if !found {
		return product, protocol.Refuse(wire.ErrUnknownItem, "no offer has the product %.150q of %s", id, store)
	}
	return product, nil
}

func readCatalogue(hash string, file json.RawMessage) (*catalogue, error) {
	var rules struct {
		Contents map[string]struct {
			Upgrades map[string]struct{}
			Offers   map[string]struct {
				Reward        amount.Map
				Products      []game.Product
				NonConsumable bool `json:"non_consumable"`
			}
		}
	}
	if err := json.Unmarshal(file, &rules); err != nil {
		return nil, err
	}
	c := &catalogue{hash, map[game.Product]Product{}}
	for contentID, content := range rules.Contents {
		for offerID, offer := range content.Offers {
			maps.DeleteFunc(offer.Reward, func(id string, _ amount.Amount) bool {
				_, isUpgrade := content.Upgrades[id]
				return !isUpgrade
			})
			for _, product := range offer.Products {
				c.products[product] = Product{product, contentID, offerID, offer.NonConsumable, offer.Reward}
			}
		}
	}
	return c, nil
}

// Pay awards a product's offer, once in the whole game.
func (p *Payments) Pay(ctx context.Context, player string, product Product, v Verified) (*wire.Reply, error) {
	if v.Quantity < 1 || v.Quantity > protocol.MaxQuantity || product.NonConsumable && v.Quantity > 1 {
		return nil, invalid("it has a quantity of %d", v.Quantity)
	}
	return p.Client.Backend(player).Do(ctx, wire.Request{
		Action: wire.Award, Instance: product.Content, Item: product.Offer,
		Transaction: v.Transaction, Purchase: &v.Purchase,
	})
}

// Restore is Pay, but takes the upgrades of a non-consumable from whoever has them, and gives them to this player.
// The rest of its reward stays with the one who was paid, so restoring it again and again gains nothing.
func (p *Payments) Restore(ctx context.Context, player string, product Product, v Verified) (*wire.Reply, error) {
	reply, err := p.Pay(ctx, player, product, v)
	isKnown := errors.Is(err, wire.ErrAlreadyClaimed) || err == nil && reply.Duplicate
	if !isKnown || !product.NonConsumable {
		return reply, err
	}
	claim, moveErr := registry.Of(p.Log).Move(ctx, v.Transaction, player)
	switch {
	case moveErr != nil:
		return nil, moveErr
	case claim == nil:
		return reply, err
	case claim.Refunded != 0:
		return nil, invalid("it has been refunded")
	case claim.Holders()[len(claim.RestoredTo)] != player:
		return nil, protocol.Refuse(wire.ErrAtLimit, "a purchase moves to another player at most %d times",
			registry.MaxRestores)
	case len(claim.RestoredTo) == 0:
		return reply, err
	}
	// The first holder may have been cut short after their claim, and must not be paid once it has been taken back.
	if _, err := p.Pay(ctx, claim.Player, product, v); err != nil && !errors.Is(err, wire.ErrErased) {
		return nil, err
	}
	return p.move(ctx, v.Transaction, product, claim)
}

// move carries out each of a claim's moves that has not been, and returns the reply to the last.
func (p *Payments) move(
	ctx context.Context, transaction string, product Product, claim *registry.Claim,
) (reply *wire.Reply, err error) {
	holders := claim.Holders()
	for i := range claim.RestoredTo {
		request := wire.Request{
			Action: wire.Revoke, Instance: product.Content, Items: product.lasting,
			Receipt: fmt.Sprintf("restore %d %s", i+1, transaction), Reason: "restored to another player",
		}
		if _, err := p.Client.Backend(holders[i]).Do(ctx, request); err != nil && !errors.Is(err, wire.ErrErased) {
			return nil, err
		}
		request.Action, request.Reason = wire.Grant, restoredReason(transaction)
		reply, err = p.Client.Backend(holders[i+1]).Do(ctx, request)
		if err != nil && !errors.Is(err, wire.ErrErased) {
			return nil, err
		}
	}
	return reply, err
}

// restoredReason marks the grant of a restore, so that a refund can find it.
func restoredReason(transaction string) string { return "restored " + transaction }
