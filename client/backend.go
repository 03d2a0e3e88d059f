package client

import (
	"context"
	"slices"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Backend sends the studio's actions about one player, one at a time.
type Backend struct{ line }

// Backend returns the studio's side of the protocol, for one player.
func (c *Client) Backend(player string) *Backend {
	return &Backend{c.line(player, protocol.Subjects(c.game).Admin(player))}
}

// Do sends any request. With a refusal, it returns the reply as well.
func (b *Backend) Do(ctx context.Context, request wire.Request, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, request, options...)
}

// Batch has up to 100 actions decided at one instant. The reply has a result for each.
func (b *Backend) Batch(ctx context.Context, actions []wire.Request, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Batch, Actions: actions}, options...)
}

// Grant gives items. For real money, add WithTransaction.
func (b *Backend) Grant(ctx context.Context, items amount.Map, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Grant, Items: items}, options...)
}

// Award redeems an offer for the player, within its limits. For a verified ad, add WithReceipt.
func (b *Backend) Award(ctx context.Context, offer string, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Award, Item: offer}, options...)
}

// Revoke takes items back, never below zero. Its event names any shortfall.
func (b *Backend) Revoke(ctx context.Context, items amount.Map, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Revoke, Items: items}, options...)
}

// Open installs a further instance of a content.
func (b *Backend) Open(ctx context.Context, content, instance string, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Open, Content: content},
		append(slices.Clip(options), WithInstance(instance))...)
}

// Close removes an instance and all that is in it.
func (b *Backend) Close(ctx context.Context, instance string, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Close}, append(slices.Clip(options), WithInstance(instance))...)
}

// Ban has the player's actions and sign-ins refused, and ends their connections.
func (b *Backend) Ban(ctx context.Context, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Ban}, options...)
}

// Unban ends a ban.
func (b *Backend) Unban(ctx context.Context, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Unban}, options...)
}

// Pin puts the player into a variant of the experiment, or into "control". Reports then leave them out.
func (b *Backend) Pin(ctx context.Context, variant string, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Pin, Name: variant}, options...)
}

// Skip moves the player's clock forward for good, where the server allows it.
func (b *Backend) Skip(ctx context.Context, d time.Duration, options ...Option) (*wire.Reply, error) {
	return b.do(ctx, wire.Request{Action: wire.Skip, Duration: d.Milliseconds()}, options...)
}
