package stores

import (
	"cmp"
	"context"
	"encoding/json"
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
	known, err := p.catalogueOf(ctx, player)
	if err != nil {
		return Product{}, err
	}
	product, found := known.products[game.Product{Store: store, ID: id}]
	if !found {
		return product, protocol.Refuse(wire.ErrUnknownItem, "no offer has the product %.150q of %s", id, store)
	}
	return product, nil
}

func (p *Payments) catalogueOf(ctx context.Context, player string) (*catalogue, error) {
	hash, file, err := p.Client.Backend(player).Rules(ctx)
	if err != nil {
		return nil, err
	}
	if known := p.catalogue.Load(); known != nil && known.hash == hash {
		return known, nil
	}
	known, err := readCatalogue(hash, file)
	p.catalogue.Store(known)
	return known, err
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

// Pay awards a product's offer, once in the whole game. A non-consumable that has moved is its present holder's.
func (p *Payments) Pay(ctx context.Context, player string, product Product, v Verified) (*wire.Reply, error) {
	if product.NonConsumable {
		claim, err := registry.Of(p.Log).ClaimOf(ctx, v.Transaction)
		switch {
		case err != nil:
			return nil, err
		case claim == nil:
		case claim.Refunded != 0:
			return nil, invalid("it has been refunded")
		case claim.Holder() != player:
			return nil, protocol.Refuse(wire.ErrAlreadyClaimed, "another player has the purchase; it can be restored")
		case len(claim.RestoredTo) > 0:
			return p.move(ctx, product, v, claim)
		}
	}
	return p.award(ctx, player, product, v)
}

func (p *Payments) award(ctx context.Context, player string, product Product, v Verified) (*wire.Reply, error) {
	if v.Quantity < 1 || v.Quantity > protocol.MaxQuantity || product.NonConsumable && v.Quantity > 1 {
		return nil, invalid("it has a quantity of %d", v.Quantity)
	}
	if v.isSpent {
		claim, err := registry.Of(p.Log).ClaimOf(ctx, v.Transaction)
		if err != nil || claim == nil {
			return nil, cmp.Or(err, invalid("it has been consumed, and not by this server"))
		}
	}
	return p.Client.Backend(player).Do(ctx, wire.Request{
		Action: wire.Award, Instance: product.Content, Item: product.Offer,
		Transaction: v.Transaction, Purchase: &v.Purchase,
	})
}

// PayClaimant sees that whoever has claimed a purchase is paid, as they may have been cut short.
func (p *Payments) PayClaimant(ctx context.Context, product Product, v Verified) error {
	claim, err := registry.Of(p.Log).ClaimOf(ctx, v.Transaction)
	if err != nil || claim == nil || claim.Refunded != 0 {
		return cmp.Or(err, invalid("it is nobody's"))
	}
	_, err = p.award(ctx, claim.Player, product, v)
	return err
}
