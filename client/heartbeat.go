package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
)

// Heartbeat keeps an instance present until the context ends, or a beat is
// refused. The interval should be well below the content's offline.after, and
// is a minute if 0. It rests from a Pause until the next action.
//
// If a beat finds that the player had been away after all, as after an outage,
// it gives the report to welcome, which may be nil.
func (p *Player) Heartbeat(
	ctx context.Context, interval time.Duration, welcome func(*event.Report), options ...Option,
) error {
	return heartbeat(ctx, interval, welcome, options, p.beat)
}

// heartbeat calls send for each beat, which may return no reply.
func heartbeat(
	ctx context.Context, interval time.Duration, welcome func(*event.Report), options []Option,
	send func(context.Context, wire.Request) (*wire.Reply, error),
) error {
	beat := wire.Request{Action: wire.Resume, Quiet: true}
	if err := apply(&beat, options); err != nil {
		return err
	}
	beat.ID = ""
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(cmp.Or(interval, time.Minute)):
		}
		reply, err := send(ctx, beat)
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
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if paused, err := p.isPaused(ctx, request.Instance); paused || err != nil {
		return nil, err
	}
	return p.Client.line(p.player, p.subject).do(ctx, request)
}

func (p *Player) note(action lastAction) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent = slices.DeleteFunc(p.recent, func(a lastAction) bool { return a.instance == action.instance })
	p.recent = append(p.recent, action)
}

// isPaused reports whether the last action in an instance was a pause. The
// caller must have the line. The default instance has two names: "" and its id.
func (p *Player) isPaused(ctx context.Context, instance string) (bool, error) {
	p.mu.Lock()
	recent := slices.Clone(p.recent)
	p.mu.Unlock()
	for _, action := range slices.Backward(recent) {
		if p.defaultInstance == "" && action.instance != instance {
			if err := p.learnDefaultInstance(ctx); err != nil {
				return false, err
			}
		}
		if cmp.Or(action.instance, p.defaultInstance) == cmp.Or(instance, p.defaultInstance) {
			return action.pause, nil
		}
	}
	return false, nil
}

func (p *Player) learnDefaultInstance(ctx context.Context) error {
	_, file, err := p.Rules(ctx)
	if err != nil {
		return err
	}
	p.defaultInstance, err = firstContent(file)
	return err
}
