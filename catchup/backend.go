package catchup

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
)

const maxInstances = 32

func (r *run) grant(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	var currencies amount.Map
	currencies, e.Items = r.sortReward(in, request.Items)
	for id, gain := range currencies {
		e.Gained.Add(id, r.underCeiling(in, id, gain))
	}
	return nil
}

// revoke takes what there is, and notes what there was not.
func (r *run) revoke(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	for id, asked := range request.Items {
		var taken amount.Amount
		switch def := in.Content.Item(id).(type) {
		case *game.Currency:
			taken = asked.Min(r.player.Balance(in, id))
			e.Lost.Add(id, taken)
		case *game.Boost:
			_, effective := def.Deactivate(in.Boosts[id], r.player.At, asked.UnitsUpTo(duration.Max))
			taken = amount.New(effective)
			e.Taken.Add(id, taken)
		default:
			taken = asked.Min(in.Quantity(def))
			e.Taken.Add(id, taken)
		}
		e.Shortfall.Add(id, asked.Sub(taken))
	}
	return nil
}

func (r *run) open(request wire.Request) *wire.Error {
	rules := r.player.Rules
	content := rules.Content(request.Content)
	if content == nil {
		hint := ident.Suggest(request.Content, slices.Values(contentIDs(rules)))
		return refuse(wire.ErrUnknownContent, "the game has no content %q%s", request.Content, hint)
	}
	if r.player.Instance(request.Instance) != nil {
		return refuse(wire.ErrAlreadyOpen, "instance %s is open", request.Instance)
	}
	if other := rules.Content(request.Instance); other != nil && other != content {
		return refuse(wire.ErrAlreadyOpen, "the instance id %s belongs to the content of that name", request.Instance)
	}
	return r.install(content, request)
}

// install counts no instance whose content was removed, as old events would
// otherwise lock a player out of new ones.
func (r *run) install(content *game.Content, request wire.Request) *wire.Error {
	ends, refusal := r.admit(content, request.Instance, protocol.SenderOf(request.Action) == protocol.Player)
	if refusal != nil {
		return refusal
	}
	if len(slices.Collect(r.player.Active)) >= maxInstances {
		return refuse(wire.ErrAtLimit, "a player has at most %d instances", maxInstances)
	}
	e := event.Event{Type: event.Installed, Instance: request.Instance, Content: content.ID, Gained: starts(content.Currencies, nil), Until: ends}
	if request.Action == wire.Open {
		e.Reason = request.Reason
	}
	r.emit(e)
	r.reachGoals()
	return nil
}

func (r *run) close(request wire.Request) *wire.Error {
	in := r.player.Instance(request.Instance)
	if in == nil {
		return refuse(wire.ErrUnknownInstance, "instance %q is not open", request.Instance)
	}
	e := event.Event{Type: event.Closed, Instance: in.ID, Reason: request.Reason}
	e.Lost.AddAll(in.Balances)
	r.emit(e)
	return nil
}

func (r *run) skip(request wire.Request, allowed bool) *wire.Error {
	p := r.player
	if !allowed {
		return refuse(wire.ErrForbidden, "this server does not skip time; start it with --allow-skip")
	}
	if p.Skipped+request.Duration > duration.Max {
		return refuse(wire.ErrAtLimit, "a player's skips add up to at most %s", duration.Format(duration.Max))
	}
	// Real time stands still in a skip, so it reaches no scheduled change of rules.
	timeline, to := r.timeline, p.At+request.Duration
	r.timeline = timeline[:p.Revision]
	r.advance(to)
	r.timeline = timeline
	r.emit(event.Event{Type: event.Skipped, Duration: request.Duration, Reason: request.Reason})
	return nil
}

func (r *run) unknownInstance(id string) *wire.Error {
	known := contentIDs(r.player.Rules)
	for in := range r.player.Active {
		known = append(known, in.ID)
	}
	return refuse(wire.ErrUnknownInstance, "the player has no instance %q%s", id, ident.Suggest(id, slices.Values(known)))
}

func contentIDs(g *game.Game) []string {
	ids := make([]string, len(g.Contents))
	for i, c := range g.Contents {
		ids[i] = c.ID
	}
	return ids
}
