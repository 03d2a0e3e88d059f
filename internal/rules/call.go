package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
)

// calls are a studio's own actions. Its code stages a result, and the event keeps that, so no fold runs the code.
type calls struct{ inert }

// Caller runs the code of a custom action. It must not change the player.
type Caller = func(p *Player, in *Instance, request wire.Request) (*event.Call, *wire.Error)

func (calls) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Call {
		return call
	}
	return nil
}

func call(d *decision) *wire.Error {
	if d.Call == nil {
		return refuse(wire.ErrUnknownName, "there is no custom action %q; only an embedded worker has any",
			d.request.Name)
	}
	staged, refusal := d.Call(d.Player, d.in, d.request)
	if refusal == nil {
		refusal = CheckStaged(d.Player.Rules, d.in.Content, staged)
	}
	if refusal == nil {
		refusal = d.pay(staged.Cost)
	}
	if refusal == nil {
		refusal = d.checkDraws(staged.Reward)
	}
	if refusal != nil {
		return refusal
	}
	e := &d.event
	e.Name, e.Call = d.request.Name, staged
	e.Gained, e.Items = fitReward(d.in, d.draw(e, d.in, staged.Reward), e.Spent)
	return nil
}

// CheckStaged holds what a custom action has staged against the game file.
func CheckStaged(g *game.Game, content *game.Content, staged *event.Call) *wire.Error {
	if refusal := checkItems(content, wire.Request{Items: staged.Reward, Cost: staged.Cost}); refusal != nil {
		return refusal
	}
	return CheckData(g, staged.Data, protocol.Backend)
}

func (calls) applier(t event.Type, _ game.Item) applier {
	if t != event.Called {
		return nil
	}
	return func(c *change) {
		if c.Call != nil {
			c.player.keep(c.Call.Data)
		}
	}
}
