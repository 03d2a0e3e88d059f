package registry

import (
	"context"
	"strings"
)

// erasure is that of a player whom the archive may still hold.
type erasure struct {
	Pending bool `json:"pending"`
}

func erasureKey(player string) string { return "erasure." + player }

// BeginErasure lists a player whose tombstone is in the log, until the archive has forgotten them.
func (r Registry) BeginErasure(ctx context.Context, player string) error {
	return create(ctx, r, erasureKey(player), &erasure{Pending: true})
}

// EndErasure takes a player off that list.
func (r Registry) EndErasure(ctx context.Context, player string) error {
	_, err := update(ctx, r, erasureKey(player), func(*erasure) *erasure { return nil })
	return err
}

// Erasures returns that list.
func (r Registry) Erasures(ctx context.Context) (players []string, err error) {
	err = r.Each(ctx, erasureKey("*"), func(e Entry) error {
		players = append(players, strings.TrimPrefix(e.Key, erasureKey("")))
		return nil
	})
	return players, err
}
