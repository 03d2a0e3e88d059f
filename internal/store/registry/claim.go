package registry

import (
	"context"
	"slices"
)

// MaxRestores is how often one purchase may move to another player.
const MaxRestores = 10

// Claim says whom a transaction pays. It is stored before the payment, and never removed.
type Claim struct {
	// Player is "" if the transaction was refunded before anyone claimed it.
	Player string `json:"player,omitempty"`
	// RestoredTo lists, in order, the players to whom what lasts of the purchase has moved since.
	RestoredTo []string `json:"restored_to,omitempty"`
	// Moved counts those of the moves that have been carried out.
	Moved int `json:"moved,omitempty"`
	// Refunded is when its refund was first heard of, in Unix milliseconds, or 0.
	Refunded int64 `json:"refunded,omitempty"`
}

// Holder returns the player who has the purchase now.
func (c *Claim) Holder() string { return c.Holders()[len(c.RestoredTo)] }

// Holders lists, in order, all who have had the purchase.
func (c *Claim) Holders() []string { return append([]string{c.Player}, c.RestoredTo...) }

func claimKey(transaction string) string { return "claim." + digest(transaction) }

// Claim reports whether a transaction may pay a player: if they are the first to claim it, and it is not refunded.
func (r Registry) Claim(ctx context.Context, transaction, player string) (bool, error) {
	claim, err := update(ctx, r, claimKey(transaction), func(old *Claim) *Claim {
		if old == nil {
			return &Claim{Player: player}
		}
		return old
	})
	return err == nil && claim.Player == player && claim.Refunded == 0, err
}

// ClaimOf returns that of a transaction, or nil.
func (r Registry) ClaimOf(ctx context.Context, transaction string) (*Claim, error) {
	claim, _, err := get[Claim](ctx, r, claimKey(transaction))
	return claim, err
}

// MarkRefunded sees that a transaction pays nobody from now on.
func (r Registry) MarkRefunded(ctx context.Context, transaction string, now int64) (*Claim, error) {
	return update(ctx, r, claimKey(transaction), func(old *Claim) *Claim {
		switch {
		case old == nil:
			return &Claim{Refunded: now}
		case old.Refunded == 0:
			next := *old
			next.Refunded = now
			return &next
		}
		return old
	})
}

// Move makes a player the holder of a claim, unless it is refunded or has moved MaxRestores times.
// It returns the claim as it then is, or nil if there is none.
func (r Registry) Move(ctx context.Context, transaction, player string) (*Claim, error) {
	return update(ctx, r, claimKey(transaction), func(old *Claim) *Claim {
		if old == nil || old.Refunded != 0 || len(old.RestoredTo) == MaxRestores {
			return old
		}
		if old.Holder() == player {
			return old
		}
		next := *old
		next.RestoredTo = append(slices.Clone(old.RestoredTo), player)
		return &next
	})
}

// MarkMoved notes that so many of a claim's moves have been carried out.
func (r Registry) MarkMoved(ctx context.Context, transaction string, moved int) error {
	_, err := update(ctx, r, claimKey(transaction), func(old *Claim) *Claim {
		if old == nil || old.Moved >= moved {
			return old
		}
		next := *old
		next.Moved = moved
		return &next
	})
	return err
}
