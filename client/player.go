package client

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Player sends one player's actions, one at a time. Keep one for each player.
type Player struct {
	line
	// paused holds the instances, as named in requests, whose last action here was a pause.
	paused sync.Map
}

// Player returns the player's side of the protocol.
func (c *Client) Player(id string) *Player {
	return &Player{line: c.line(id, protocol.Subjects(c.game).Act(id))}
}

// Do sends any request. With a refusal, it returns the reply as well.
func (p *Player) Do(ctx context.Context, request wire.Request, options ...Option) (*wire.Reply, error) {
	for _, option := range options {
		option(&request)
	}
	if request.Action == wire.Pause {
		p.paused.Store(request.Instance, true)
	}
	reply, err := p.do(ctx, request)
	if err == nil && request.Action != wire.Pause && protocol.SenderOf(request.Action) == protocol.Player {
		p.paused.Delete(request.Instance)
	}
	return reply, err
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

// Heartbeat keeps an instance present until the context ends, or a beat is
// refused. The interval should be well below the content's offline.after, and
// is a minute if 0. It rests from a Pause until the next action.
//
// If a beat finds that the player had been away after all, as after an outage,
// it gives the report to welcome, which may be nil.
func (p *Player) Heartbeat(ctx context.Context, interval time.Duration, welcome func(*event.Report), options ...Option) error {
	beat := wire.Request{Action: wire.Resume, Quiet: true}
	for _, option := range options {
		option(&beat)
	}
	beat.ID = ""
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(cmp.Or(interval, time.Minute)):
		}
		reply, err := p.beat(ctx, beat)
		if err != nil && ctx.Err() == nil && !errors.Is(err, wire.ErrUnavailable) {
			return err
		}
		if err == nil && reply != nil && welcome != nil {
			if report := Report(reply); report != nil && report.AwaySince != nil {
				welcome(report)
			}
		}
	}
}

// beat looks for a pause only once it has the line, so it never overtakes one.
func (p *Player) beat(ctx context.Context, request wire.Request) (*wire.Reply, error) {
	select {
	case p.busy <- struct{}{}:
		defer func() { <-p.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if _, paused := p.paused.Load(request.Instance); paused {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	return p.Client.line(p.player, p.subject).do(ctx, request)
}

// Report returns the report that a reply carries, or nil.
func Report(reply *wire.Reply) *event.Report {
	if len(reply.Events) == 0 {
		return nil
	}
	return reply.Events[len(reply.Events)-1].Report
}
