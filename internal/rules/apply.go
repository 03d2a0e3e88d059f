package rules

import (
	"errors"
	"fmt"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// ErrUnknownRevision means that the log has run ahead of the timeline at hand.
var ErrUnknownRevision = errors.New("the timeline lacks a revision of the rules")

// Release credits what generators had held, at the instant of an event.
type Release func(in *Instance, held amount.Map)

// change is an event that is being applied.
type change struct {
	*event.Event
	player   *Player
	timeline game.Timeline
	release  Release
	// in and item are those that the event names, or nil.
	in   *Instance
	item game.Item
	// reset says what a reset did, or is nil.
	reset *resetting
}

type (
	// playerApplier does all that an event does, its ledger included.
	playerApplier func(c *change) error
	// applier does what an event does besides its ledger, its Taken and its Items.
	applier func(c *change)
)

// Apply does what an event did. The player must have been moved to its time.
//
// A stored event already says what was released, so release is nil for one. It
// is given by whoever is making the event, and has yet to fill in Produced.
// After an error the player is in no defined state.
func (p *Player) Apply(e *event.Event, timeline game.Timeline, release Release) error {
	return p.replay(e, timeline, release, func(string, int64) {})
}

// Replay is Apply for a stored event. It also runs the event's warps, as generators hold and make in them.
func (r *Run) Replay(e *event.Event) error {
	return r.Player.replay(e, r.Timeline, nil, r.Stepper.Warp)
}

func (p *Player) replay(e *event.Event, timeline game.Timeline, release Release, warp func(string, int64)) error {
	if e.Version != p.Version+1 || e.At != p.At {
		return fmt.Errorf("event %d at %d cannot follow event %d at %d", e.Version, e.At, p.Version, p.At)
	}
	p.Version = e.Version
	if release == nil {
		release = func(*Instance, amount.Map) {}
	}
	for step := range stepsOf(e) {
		warp(step.Instance, step.Warp)
		if err := p.applyStep(step, timeline, release); err != nil {
			return fmt.Errorf("event %d (%s): %w", e.Version, e.Type, err)
		}
	}
	return nil
}

// applyStep applies an event that has no Steps, and leaves the player's version alone.
func (p *Player) applyStep(e *event.Event, timeline game.Timeline, release Release) error {
	c := &change{Event: e, player: p, timeline: timeline, release: release}
	if err := c.apply(); err != nil {
		return err
	}
	c.noteNews()
	return nil
}

func (c *change) apply() error {
	if err := c.postProduction(); err != nil {
		return err
	}
	for _, m := range Mechanics {
		if apply := m.playerApplier(c.Type); apply != nil {
			return apply(c)
		}
	}
	return c.applyInInstance()
}

func (c *change) applyInInstance() error {
	if err := c.findInstance(); err != nil {
		return err
	}
	if c.in.Content == nil {
		return fmt.Errorf("the rules have no content %q", c.in.ContentID)
	}
	c.item = c.in.Content.Item(c.Item)
	if c.item == nil && c.Item != "" {
		return fmt.Errorf("the rules have no item %q", c.Item)
	}
	apply := findApplier(c.Type, c.item)
	if apply == nil {
		return errors.New("this release does not know the type")
	}
	if err := c.post(); err != nil {
		return err
	}
	c.take()
	for _, m := range Mechanics {
		m.note(c)
	}
	apply(c)
	c.postEarned()
	for id, n := range c.Items {
		item := c.in.Content.Item(id)
		mechanicOf(item).give(c.in, item, n, c.At)
	}
	c.settle()
	return nil
}

func (c *change) take() {
	for id, n := range c.Taken {
		item := c.in.Content.Item(id)
		mechanicOf(item).take(c.in, item, n, c.At)
	}
}

func (c *change) findInstance() error {
	c.in = c.player.Instance(c.Instance)
	if c.in == nil {
		return fmt.Errorf("instance %q is not open", c.Instance)
	}
	return nil
}

func findApplier(t event.Type, item game.Item) applier {
	for _, m := range Mechanics {
		if apply := m.applier(t, item); apply != nil {
			return apply
		}
	}
	return nil
}

// ledgerOnly applies an event that does nothing but what every event may.
func ledgerOnly(*change) {}

func (c *change) settle() {
	for _, m := range Mechanics {
		m.settle(c)
	}
}
