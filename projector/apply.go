package projector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// ErrUnknownRevision means that the log has run ahead of the timeline at hand.
var ErrUnknownRevision = errors.New("the timeline lacks a revision of the rules")

// Release credits what generators had held, at the instant of an event.
type Release func(in *Instance, held amount.Map)

// Apply does what an event did. The player must have been moved to its time.
//
// A stored event already says what was released, so release is nil for one. It
// is given by whoever is making the event, and has yet to fill in Produced.
// After an error the player is in no defined state.
func (p *Player) Apply(e *event.Event, timeline game.Timeline, release Release) error {
	if e.Version != p.Version+1 || e.At != p.At {
		return fmt.Errorf("event %d at %d cannot follow event %d at %d", e.Version, e.At, p.Version, p.At)
	}
	p.Version = e.Version
	if release == nil {
		release = func(*Instance, amount.Map) {}
	}
	if err := p.apply(e, timeline, release); err != nil {
		return fmt.Errorf("event %d (%s): %w", e.Version, e.Type, err)
	}
	return nil
}

func (p *Player) apply(e *event.Event, timeline game.Timeline, release Release) error {
	if err := p.postProduction(e); err != nil {
		return err
	}
	switch e.Type {
	case event.Skipped:
		p.Skipped += e.Duration
		return p.post(nil, e)
	case event.RulesChanged:
		rules, err := timeline.Load(e.Revision)
		if err != nil {
			return err
		}
		return p.changeRules(e, rules, release)
	case event.Installed:
		if err := p.install(e); err != nil {
			return err
		}
	}
	at, open := p.findInstance(e.Instance)
	if !open {
		return fmt.Errorf("instance %q is not open", e.Instance)
	}
	in := p.Instances[at]
	if err := p.post(in, e); err != nil {
		return err
	}
	if e.Type == event.Ended && in.ID == in.ContentID {
		if p.Ended == nil {
			p.Ended = map[string]int64{}
		}
		p.Ended[in.ID] = e.At
	}
	if e.Type == event.Closed || e.Type == event.Ended {
		p.Instances = slices.Delete(p.Instances, at, at+1)
		return nil
	}
	if in.Content == nil {
		return fmt.Errorf("the rules have no content %q", in.ContentID)
	}
	if err := in.change(e, release); err != nil {
		return err
	}
	release(in, in.settle())
	in.settleRefills(e.At)
	in.noteAbsence(e)
	in.noteActivity(e)
	return nil
}

func (p *Player) install(e *event.Event) error {
	at, open := p.findInstance(e.Instance)
	content := p.Rules.Content(e.Content)
	if open || content == nil {
		return fmt.Errorf("instance %q is open, or the rules have no content %q", e.Instance, e.Content)
	}
	in := &Instance{
		ID: e.Instance, ContentID: e.Content, Ends: e.Until, LastActivity: e.At, AwayAt: e.At + content.Offline.After,
		Balances: amount.Map{}, Generators: map[string]Generator{}, Levels: map[string]int64{},
		Boosts: map[string][]int64{}, Timers: map[string]Timer{},
	}
	in.bind(content)
	in.installItems(e.At)
	p.Instances = slices.Insert(p.Instances, at, in)
	return nil
}

func (p *Player) changeRules(e *event.Event, rules *game.Game, release Release) error {
	if rules == nil {
		return ErrUnknownRevision
	}
	p.Bind(e.Revision, rules)
	if err := p.post(nil, e); err != nil {
		return err
	}
	for in := range p.Active {
		if in.AwayAt > e.At {
			in.AwayAt = max(e.At, in.LastActivity+in.Content.Offline.After)
		}
		in.installItems(e.At)
		release(in, in.settle())
		in.settleRefills(e.At)
	}
	return nil
}

// change does what an event did to the instance's items.
func (in *Instance) change(e *event.Event, release Release) error {
	item := in.Content.Item(e.Item)
	if item == nil && e.Item != "" {
		return fmt.Errorf("the rules have no item %q", e.Item)
	}
	switch e.Type {
	case event.Resumed, event.Paused, event.Installed, event.ItemsInstalled, event.Granted:
	case event.Revoked:
		for id, n := range e.Taken {
			in.take(in.Content.Item(id), n, e.At)
		}
	case event.Bought:
		in.give(item, e.Count, e.At)
		if def, ok := item.(*game.Generator); ok {
			g := in.Generators[def.ID]
			g.Priced = g.Priced.Add(e.Count).Capped()
			in.Generators[def.ID] = g
			in.generatorPrices[slices.Index(in.Content.Generators, def)] = nil
		}
	case event.Started:
		if g, ok := in.Generators[e.Item]; ok {
			g.Running = true
			in.Generators[e.Item] = g
		} else {
			in.give(item, one, e.At)
		}
	case event.Redeemed, event.Awarded:
		if offer, ok := item.(*game.Offer); ok {
			in.noteRedemption(offer, e)
		}
	case event.GoalReached:
		if in.Goals == nil {
			in.Goals = map[string]bool{}
		}
		in.Goals[e.Item] = true
		in.forgetEffects()
	case event.Finished:
		in.Timers[e.Item] = Timer{Start: in.Timers[e.Item].Start, Ends: e.At}
	case event.Stopped:
		delete(in.Timers, e.Item)
	case event.Collected:
		g := in.Generators[e.Item]
		release(in, in.takeHeld(&g))
		in.Generators[e.Item] = g
	case event.Prestiged:
		in.Prestiged = in.Prestiged.Add(e.Count)
		in.resetItems(e.At)
	case event.BoostExpired:
		ends := in.Boosts[e.Item]
		in.setBoost(e.Item, ends[e.Count.UnitsUpTo(int64(len(ends))):])
		in.ExpiredSince.Add(e.Item, e.Count)
	case event.TimerExpired:
		if def, ok := item.(*game.Timer); ok && !def.Repeat {
			delete(in.Timers, e.Item)
		}
		in.ExpiredSince.Add(e.Item, e.Count)
	default:
		return errors.New("this release does not know the type")
	}
	for id, n := range e.Items {
		in.give(in.Content.Item(id), n, e.At)
	}
	return nil
}

// noteActivity makes the instance present or away, if the event is a player's action.
func (in *Instance) noteActivity(e *event.Event) {
	switch e.Type {
	case event.Resumed, event.Bought, event.Started, event.Stopped, event.Collected, event.Prestiged, event.Redeemed, event.Finished:
		in.AwayAt = e.At + in.Content.Offline.After
	case event.Paused:
		if in.AwayAt <= e.At {
			return
		}
		in.AwayAt = e.At
	default:
		return
	}
	in.LastActivity, in.EarnedSince, in.ExpiredSince = e.At, nil, nil
}
