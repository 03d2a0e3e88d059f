package client

import (
	"context"

	"github.com/idlewell/idlewell/client/wire"
)

// Board reads the top of a leaderboard, and the rows around the player's own.
func (l line) Board(ctx context.Context, name string, options ...Option) (*wire.Board, error) {
	reply, err := l.do(ctx, wire.Request{Action: wire.ReadBoard, Name: name}, options...)
	if err != nil {
		return nil, err
	}
	return reply.Board, nil
}

// WithRows has a board show so many rows from the top, and on each side of the player's. The defaults are 10 and 3.
func WithRows(top, around int64) Option {
	return func(r *wire.Request) error { r.Top, r.Around = &top, &around; return nil }
}

// RoundsBack has a board show the round that is so many before its latest.
func RoundsBack(rounds int64) Option {
	return func(r *wire.Request) error { r.Back = rounds; return nil }
}

// WithGroup has a board show a group other than the player's own.
func WithGroup(group int64) Option {
	return func(r *wire.Request) error { r.Group = group; return nil }
}
