package client

import (
	"context"
	"strconv"
	"sync"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Player sends one player's actions, one at a time. Keep one for each player.
type Player struct {
	line
	// defaultInstance is "" until a heartbeat needs it. Only whoever has the line touches it.
	defaultInstance string

	mu sync.Mutex
	// recent lists the instances, as requests named them, in the order of their last actions.
	recent []lastAction
}

type lastAction struct {
	instance string
	pause    bool
}

// Player returns the player's side of the protocol.
func (c *Client) Player(id string) *Player {
	return &Player{line: c.line(id, protocol.Subjects(c.game).Act(id))}
}

// Do sends any request. With a refusal, it returns the reply as well.
func (p *Player) Do(ctx context.Context, request wire.Request, options ...Option) (*wire.Reply, error) {
	if err := apply(&request, options); err != nil {
		return nil, err
	}
	if request.Action == wire.Pause {
		p.note(lastAction{request.Instance, true})
	}
	reply, err := p.do(ctx, request)
	if err != nil || request.Action == wire.Pause {
		return reply, err
	}
	for i, action := range protocol.ActionsOf(request) {
		isRefused := i < len(reply.Results) && reply.Results[i].Error != nil
		if described := protocol.Describe(action.Action); !isRefused && described.Sender == protocol.Player &&
			!described.OnPlayer {
			p.note(lastAction{action.Instance, action.Action == wire.Pause})
		}
	}
	return reply, nil
}

// Batch has up to 100 actions decided at one instant. The reply has a result for each.
func (p *Player) Batch(ctx context.Context, actions []wire.Request, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Batch, Actions: actions}, options...)
}

// Resume makes the player present. Its event reports what happened meanwhile.
func (p *Player) Resume(ctx context.Context, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Resume}, options...)
}

// Pause makes the player away.
func (p *Player) Pause(ctx context.Context, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Pause}, options...)
}

// Buy buys units of a generator, levels of an upgrade, or one boost.
func (p *Player) Buy(ctx context.Context, item string, count int64, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Buy, Item: item, Count: strconv.FormatInt(count, 10)}, options...)
}

// BuyMax buys as many as the player can afford.
func (p *Player) BuyMax(ctx context.Context, item string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Buy, Item: item, Count: wire.CountMax}, options...)
}

// Sell sells units of a generator that has a refund.
func (p *Player) Sell(ctx context.Context, item string, count int64, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Sell, Item: item, Count: strconv.FormatInt(count, 10)}, options...)
}

// SellMax sells all the units that were bought.
func (p *Player) SellMax(ctx context.Context, item string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Sell, Item: item, Count: wire.CountMax}, options...)
}

// Start starts a timer, or one cycle of a generator.
func (p *Player) Start(ctx context.Context, item string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Start, Item: item}, options...)
}

// Stop cancels a timer.
func (p *Player) Stop(ctx context.Context, item string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Stop, Item: item}, options...)
}

// Collect credits what a generator holds.
func (p *Player) Collect(ctx context.Context, item string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Collect, Item: item}, options...)
}

// Prestige resets the instance for its prestige currency.
func (p *Player) Prestige(ctx context.Context, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Prestige}, options...)
}

// Redeem pays for an offer and takes its reward. WithCount has it do so several times, or not at all.
func (p *Player) Redeem(ctx context.Context, offer string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Redeem, Item: offer}, options...)
}

// RedeemMax redeems an offer as often as would be accepted.
func (p *Player) RedeemMax(ctx context.Context, offer string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Redeem, Item: offer, Count: wire.CountMax}, options...)
}

// Finish pays to end a running timer now.
func (p *Player) Finish(ctx context.Context, timer string, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Finish, Item: timer}, options...)
}

// Report returns the report that a reply carries, or nil.
func Report(reply *wire.Reply) *event.Report {
	events := protocol.EventsOf(reply)
	for i := range events {
		if report := events[i].Report; report != nil {
			return report
		}
	}
	return nil
}
