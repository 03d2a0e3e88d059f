package stores

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// holdings is what a player has had from the stores.
type holdings struct {
	// payments and lasting are by transaction. The latter has the non-consumables that the player has ever held.
	payments map[string]*event.Event
	lasting  map[string]promise
	// spare has, by instance, the items that purchases gave and that no non-consumable of the player's promises.
	spare map[string]amount.Map
}

// promise is the upgrades of a non-consumable, whether or not the player had room for them.
type promise struct {
	instance string
	upgrades amount.Map
}

// takeable cuts items down to what is spare, as two purchases may both promise one upgrade.
func (h *holdings) takeable(instance string, items amount.Map) (cut amount.Map) {
	for id, wanted := range items {
		cut.Add(id, wanted.Min(h.spare[instance][id]))
	}
	return cut
}

// holdingsOf needs no archive, as a checkpoint keeps the player's purchases.
func (p *Payments) holdingsOf(ctx context.Context, player string) (*holdings, error) {
	known, err := p.catalogueOf(ctx, player)
	if errors.Is(err, wire.ErrErased) {
		return new(holdings), nil
	}
	if err != nil {
		return nil, err
	}
	h := &holdings{map[string]*event.Event{}, map[string]promise{}, map[string]amount.Map{}}
	purchases, err := checkpoint.Purchases(ctx, p.Log, player)
	if err != nil {
		return nil, err
	}
	for i := range purchases {
		h.note(&purchases[i], known)
	}
	for transaction, promised := range h.lasting {
		claim, err := registry.Of(p.Log).ClaimOf(ctx, transaction)
		if err != nil {
			return nil, err
		}
		if claim != nil && claim.Refunded == 0 && claim.Holder() == player {
			h.lower(promised.instance, promised.upgrades)
		}
	}
	return h, nil
}

func (h *holdings) note(purchase *record.Purchase, known *catalogue) {
	e := &purchase.Event
	transaction, isRestored := strings.CutPrefix(e.Reason, record.ReasonRestored)
	switch {
	case e.Type == event.Revoked && (e.Reason == record.ReasonMoved || e.Reason == record.ReasonRefunded):
		h.lower(e.Instance, e.Taken)
	case e.Type == event.Granted && isRestored:
		var request struct{ Items amount.Map }
		_ = json.Unmarshal(purchase.Request, &request) // a worker has written it
		h.lasting[transaction] = promise{e.Instance, request.Items}
		h.raise(e.Instance, e.Items)
	case e.Transaction != "" && e.Purchase != nil:
		h.payments[e.Transaction] = e
		product := known.products[game.Product{Store: e.Purchase.Store, ID: e.Purchase.Product}]
		if product.NonConsumable {
			h.lasting[e.Transaction] = promise{e.Instance, product.lasting}
		}
		h.raise(e.Instance, e.Items)
	}
}

func (h *holdings) raise(instance string, items amount.Map) {
	spare := h.spare[instance]
	spare.AddAll(items)
	h.spare[instance] = spare
}

func (h *holdings) lower(instance string, items amount.Map) {
	for id, spare := range h.spare[instance] {
		h.spare[instance][id] = spare.Sub(items[id])
	}
}
