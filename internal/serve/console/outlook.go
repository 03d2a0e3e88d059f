package console

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/projector"
)

// trial is a player, on whom requests are decided and never stored.
type trial struct {
	rules  catchup.Rules
	player *projector.Player
	now    int64
}

func (c *Console) trial(ctx context.Context, id string) (t trial, err error) {
	if t.rules.Timeline, err = catchup.OpenTimeline(ctx, c.config.Game.Log, nil); err != nil {
		return t, err
	}
	loader := catchup.Loader{Log: c.config.Game.Log}
	if loader.Snapshots, err = c.config.Game.Snapshots(ctx); err != nil {
		return t, err
	}
	t.player, _, err = loader.Load(ctx, t.rules.Timeline, id, nil)
	if err == nil && (t.player.Version == 0 || t.player.Erased) {
		err = protocol.Refuse(wire.ErrUnknownPlayer, "there is no player %q", id)
	}
	t.now = time.Now().UnixMilli()
	return t, err
}

func (t trial) decide(request wire.Request) catchup.Outcome {
	return catchup.Decide(t.rules, t.player, request, t.now)
}

// outlook is what the Play page shows, and a state does not have.
type outlook struct {
	Instances map[string]instanceOutlook `json:"instances"`
	// Closed says why the player cannot enter each content that they cannot.
	Closed map[string]closure `json:"closed"`
}

type instanceOutlook struct {
	// Offline has the effects in force.
	Offline game.Offline `json:"offline"`
	// Firsts holds each generator that the player has none of, as it would be with one unit.
	Firsts map[string]wire.Generator `json:"firsts"`
}

type closure struct {
	Code wire.Code `json:"code"`
	// Opens is the start of its next occurrence, or 0. Lacks holds the requirements that are not met.
	Opens int64      `json:"opens,omitempty"`
	Lacks amount.Map `json:"lacks,omitempty"`
}

func (c *Console) outlook(ctx context.Context, r *http.Request) (outlook, error) {
	o := outlook{map[string]instanceOutlook{}, map[string]closure{}}
	t, err := c.trial(ctx, r.PathValue("player"))
	if err != nil {
		return o, err
	}
	t.player = history.Present(t.rules.Timeline, t.player, t.now)
	for in := range t.player.Active {
		o.Instances[in.ID] = instanceOutlook{in.Limits().Offline, t.firsts(in)}
	}
	for _, content := range t.player.Rules.Contents {
		if refusal := t.decide(wire.Request{Action: wire.Resume, Instance: content.ID}).Refusal; refusal != nil {
			o.Closed[content.ID] = t.closure(content, refusal.Code)
		}
	}
	return o, nil
}

func (t trial) firsts(in *projector.Instance) map[string]wire.Generator {
	firsts := map[string]wire.Generator{}
	for _, def := range in.Content.Generators {
		if !in.Quantity(def).IsZero() {
			continue
		}
		grant := wire.Request{Action: wire.Grant, Instance: in.ID, Items: amount.Map{def.ID: amount.New(1)}}
		if given := t.decide(grant).Present; given != nil {
			firsts[def.ID] = given.State().Instances[in.ID].Generators[def.ID]
		}
	}
	return firsts
}

func (t trial) closure(content *game.Content, code wire.Code) closure {
	p, closed := t.player, closure{Code: code}
	if content.Schedule != nil {
		if start, _, ok := content.Schedule.Occurrence(p.At); ok && start > p.At {
			closed.Opens = start
		}
	}
	for _, needed := range content.Requires {
		has := p.Balances[needed.ID]
		if instance, item, ok := strings.Cut(needed.ID, "."); ok && p.Instance(instance) != nil {
			has = p.Instance(instance).Quantity(p.Rules.Content(instance).Item(item))
		}
		closed.Lacks.Add(needed.ID, needed.Amount.Sub(has))
	}
	return closed
}

// preview answers a player's request as the rules would now, and stores nothing.
func (c *Console) preview(ctx context.Context, r *http.Request) (*wire.Reply, error) {
	if !c.config.AllowSkip {
		return nil, errNoPlay()
	}
	t, err := c.trial(ctx, r.PathValue("player"))
	if err != nil {
		return nil, err
	}
	return relay(ctx, r, func(_ context.Context, request wire.Request, _ ...client.Option) (*wire.Reply, error) {
		outcome := t.decide(request)
		reply, shown, err := outcome.Reply(request)
		if shown != nil {
			reply.State = shown.State()
		}
		return &reply, err
	})
}
