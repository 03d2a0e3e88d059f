package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// maxGifts bounds those that can be had at one time, as every resume looks at each.
const maxGifts = 32

// giftsKey lists the gifts that can be had, so that a worker has one entry to watch.
const giftsKey = "gifts"

// sentGift stays for good. Players forget a gift once it expires, so its name must never come again.
type sentGift struct {
	wire.Gift
	Withdrawn bool `json:"withdrawn,omitempty"`
}

func giftKey(name string) string { return "gift." + name }

// Gifts lists those that have not expired by now.
func (r Registry) Gifts(ctx context.Context, now int64) ([]wire.Gift, error) {
	list, err := peek[[]wire.Gift](ctx, r, giftsKey)
	return unexpired(list, now), err
}

func unexpired(list *[]wire.Gift, now int64) []wire.Gift {
	if list == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*list), func(g wire.Gift) bool { return g.Expires <= now })
}

// SendGift stores a gift, or finishes an earlier call for the same one. Its error may be a *wire.Error.
func (r Registry) SendGift(ctx context.Context, gift wire.Gift) (isRepeat bool, err error) {
	sent, err := update(ctx, r, giftKey(gift.Name), func(old *sentGift) *sentGift {
		if isRepeat = old != nil; isRepeat {
			return old
		}
		return &sentGift{Gift: gift}
	})
	if err != nil {
		return false, err
	}
	if sent.Withdrawn || !isSameGift(sent.Gift, gift) {
		return false, protocol.Refuse(wire.ErrIDReused, "another gift was called %s; each needs a new name", gift.Name)
	}
	isListed := false
	_, err = update(ctx, r, giftsKey, func(old *[]wire.Gift) *[]wire.Gift {
		list := unexpired(old, gift.Sent)
		isListed = sent.Expires <= gift.Sent || slices.ContainsFunc(list, isCalled(gift.Name))
		if isListed || len(list) >= maxGifts {
			return old
		}
		isListed, isRepeat = true, false
		return new(append(list, sent.Gift))
	})
	if err == nil && !isListed {
		err = protocol.Refuse(wire.ErrAtLimit, "%d gifts can be had already; withdraw one", maxGifts)
	}
	return isRepeat, err
}

func isSameGift(a, b wire.Gift) bool {
	return a.Instance == b.Instance && a.Reason == b.Reason && a.Expires-a.Sent == b.Expires-b.Sent &&
		maps.EqualFunc(a.Items, b.Items, func(x, y amount.Amount) bool { return x.Cmp(y) == 0 })
}

func isCalled(name string) func(wire.Gift) bool {
	return func(g wire.Gift) bool { return g.Name == name }
}

// WithdrawGift keeps a gift from those who have not had it yet. Its error may be a *wire.Error.
func (r Registry) WithdrawGift(ctx context.Context, name string) error {
	sent, err := update(ctx, r, giftKey(name), func(old *sentGift) *sentGift {
		if old == nil || old.Withdrawn {
			return old
		}
		return &sentGift{old.Gift, true}
	})
	if err != nil {
		return err
	}
	if sent == nil {
		return protocol.Refuse(wire.ErrUnknownName, "no gift is called %q", name)
	}
	_, err = update(ctx, r, giftsKey, func(old *[]wire.Gift) *[]wire.Gift {
		if old == nil || !slices.ContainsFunc(*old, isCalled(name)) {
			return old
		}
		return new(slices.DeleteFunc(slices.Clone(*old), isCalled(name)))
	})
	return err
}
