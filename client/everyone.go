package client

import (
	"context"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Everyone sends the studio's requests that are about all players.
type Everyone struct{ line line }

// Everyone returns that side of the protocol. It needs the backend's rights.
func (c *Client) Everyone() *Everyone {
	l := c.line("", protocol.Subjects(c.game).Admin(protocol.Everyone))
	l.isForAll = true
	return &Everyone{l}
}

// Do sends any such request. With a refusal, it returns the reply as well.
func (e *Everyone) Do(ctx context.Context, request wire.Request, options ...Option) (*wire.Reply, error) {
	return e.line.do(ctx, request, options...)
}

// SendGift gives items to each player who visits within some time. A name is good for one gift, so this is safe to
// repeat. It takes WithReason and WithInstance.
func (e *Everyone) SendGift(
	ctx context.Context, name string, items amount.Map, within time.Duration, options ...Option,
) (*wire.Reply, error) {
	request := wire.Request{Action: wire.SendGift, Name: name, Items: items, Duration: within.Milliseconds()}
	return e.Do(ctx, request, options...)
}

// WithdrawGift keeps a gift from those who have not had it yet.
func (e *Everyone) WithdrawGift(ctx context.Context, name string) (*wire.Reply, error) {
	return e.Do(ctx, wire.Request{Action: wire.WithdrawGift, Name: name})
}

// Gifts lists those that can still be had.
func (e *Everyone) Gifts(ctx context.Context) ([]wire.Gift, error) {
	reply, err := e.Do(ctx, wire.Request{Action: wire.ReadGifts})
	if err != nil {
		return nil, err
	}
	return reply.Gifts, nil
}

// Board reads the top of a leaderboard. On one with groups that is of the first, unless WithGroup names another.
func (e *Everyone) Board(ctx context.Context, name string, options ...Option) (*wire.Board, error) {
	return e.line.Board(ctx, name, options...)
}
