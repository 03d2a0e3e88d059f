package rules

import (
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const maxInstances = 32

// instances are installed by the first action that names them, or by the backend, which may also close them.
type instances struct{ inert }

// enter finds the request's instance, or installs it, once it is known to have the items that the request names.
func (d *decision) enter() *wire.Error {
	p, id := d.Player, d.request.Instance
	d.in = p.Instance(id)
	if d.in != nil && d.in.Content == nil {
		return refuse(wire.ErrUnknownInstance,
			"instance %s is of the content %s, which the rules no longer have; the backend can close it",
			id, d.in.ContentID)
	}
	if d.in != nil {
		return checkItems(d.in.Content, d.request)
	}
	content := p.Rules.Content(id)
	if content == nil {
		return unknownInstance(p, id)
	}
	if refusal := checkItems(content, d.request); refusal != nil {
		return refusal
	}
	installed := event.Event{Type: event.Installed}
	if refusal := d.prepareInstall(&installed, content); refusal != nil {
		return refusal
	}
	d.emit(installed)
	d.concludeBeforehand()
	d.in = p.Instance(id)
	return nil
}

// prepareInstall checks that the request's instance may be installed, and fills in the event that does it.
func (d *decision) prepareInstall(e *event.Event, content *game.Content) *wire.Error {
	ends, refusal := checkOpen(d.Player, content, d.request.Instance)
	if refusal == nil && protocol.SenderOf(d.request.Action) == protocol.Player {
		refusal = d.checkContentUnlocked(content)
	}
	if refusal != nil {
		return refusal
	}
	// An instance whose content was removed does not count, or old events would lock a player out of new ones.
	if len(slices.Collect(d.Player.Active)) >= maxInstances {
		return refuse(wire.ErrAtLimit, "a player has at most %d instances", maxInstances)
	}
	e.Instance, e.Content, e.Until = d.request.Instance, content.ID, ends
	e.Gained = startValues(content.Currencies, nil)
	return nil
}

func unknownInstance(p *Player, id string) *wire.Error {
	known := contentIDs(p.Rules)
	for in := range p.Active {
		known = append(known, in.ID)
	}
	return refuse(wire.ErrUnknownInstance, "the player has no instance %q%s",
		id, ident.Suggest(id, slices.Values(known)))
}

func contentIDs(g *game.Game) []string {
	ids := make([]string, len(g.Contents))
	for i, c := range g.Contents {
		ids[i] = c.ID
	}
	return ids
}

func (instances) decider(action wire.Action, _ game.Item) decider {
	switch action {
	case wire.Open:
		return openInstance
	case wire.Close:
		return closeInstance
	}
	return nil
}

func openInstance(d *decision) *wire.Error {
	g, request := d.Player.Rules, d.request
	content := g.Content(request.Content)
	if content == nil {
		hint := ident.Suggest(request.Content, slices.Values(contentIDs(g)))
		return refuse(wire.ErrUnknownContent, "the game has no content %q%s", request.Content, hint)
	}
	if d.Player.Instance(request.Instance) != nil {
		return refuse(wire.ErrAlreadyOpen, "instance %s is open", request.Instance)
	}
	if other := g.Content(request.Instance); other != nil && other != content {
		return refuse(wire.ErrAlreadyOpen, "the instance id %s belongs to the content of that name", request.Instance)
	}
	return d.prepareInstall(&d.event, content)
}

func closeInstance(d *decision) *wire.Error {
	in := d.Player.Instance(d.request.Instance)
	if in == nil {
		return refuse(wire.ErrUnknownInstance, "instance %q is not open", d.request.Instance)
	}
	d.event.Instance = in.ID
	d.event.Lost.AddAll(in.Balances)
	return nil
}

func (instances) playerApplier(t event.Type) playerApplier {
	switch t {
	case event.Installed:
		return applyInstalled
	case event.Closed:
		return removeInstance
	}
	return nil
}

func applyInstalled(c *change) error {
	p := c.player
	at, open := p.findInstance(c.Instance)
	content := p.Rules.Content(c.Content)
	if open || content == nil {
		return fmt.Errorf("instance %q is open, or the rules have no content %q", c.Instance, c.Content)
	}
	c.in = &Instance{
		ID: c.Instance, ContentID: c.Content, Ends: c.Until,
		LastActivity: c.At, AwayAt: c.At + content.Offline.After,
		Balances: amount.Map{}, Generators: make(map[string]Generator, len(content.Generators)),
		Levels: map[string]int64{}, Boosts: map[string][]int64{}, Timers: map[string]Timer{},
	}
	c.in.bind(p, content)
	installItems(c.in, c.At)
	p.Instances = slices.Insert(p.Instances, at, c.in)
	if err := c.post(); err != nil {
		return err
	}
	c.settle()
	return nil
}

func installItems(in *Instance, now int64) {
	for _, m := range Mechanics {
		m.install(in, now)
	}
}

func removeInstance(c *change) error {
	if err := c.findInstance(); err != nil {
		return err
	}
	if err := c.post(); err != nil {
		return err
	}
	c.player.Instances = slices.DeleteFunc(c.player.Instances, func(in *Instance) bool { return in == c.in })
	return nil
}
