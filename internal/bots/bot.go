package bots

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/duration"
)

// habit is a kind of player.
type habit struct {
	// gap is the mean time between sessions, and moves the most actions in one.
	gap   int64
	moves int
	// churn is the chance that a session is the last.
	churn float64
}

// habits lists each kind as often as it is common.
var habits = []habit{
	{30 * duration.Hour, 4, 0.6}, {30 * duration.Hour, 4, 0.6}, {30 * duration.Hour, 4, 0.6}, // tourists
	{48 * duration.Hour, 5, 0.08}, {48 * duration.Hour, 5, 0.08}, {48 * duration.Hour, 5, 0.08}, // casual
	{24 * duration.Hour, 7, 0.03}, {24 * duration.Hour, 7, 0.03}, {24 * duration.Hour, 7, 0.03}, // daily
	{10 * duration.Hour, 9, 0.01}, // devoted
}

type bot struct {
	player   *client.Player
	backend  *client.Backend
	contents map[string]content
	random   *rand.Rand
	count    func(events int)
	state    *wire.State
}

func (b *bot) chance(p float64) bool { return b.random.Float64() < p }

// live starts with a skip, so a server that forbids them is left as it was.
func (b *bot) live(ctx context.Context, days int) error {
	h, span := habits[b.random.IntN(len(habits))], int64(days)*duration.Day
	wait := 1 + b.random.Int64N(span/3)
	for elapsed := wait; elapsed < span; elapsed += wait {
		if err := b.skip(ctx, wait, client.Quiet()); err != nil {
			return err
		}
		if err := b.session(ctx, h); err != nil || b.chance(h.churn) {
			return err
		}
		wait = h.gap/4 + b.random.Int64N(h.gap*3/2)
	}
	return nil
}

func (b *bot) skip(ctx context.Context, ms int64, options ...client.Option) error {
	// Whole seconds, as a duration may have to be a multiple of the game's tick.
	ms += duration.Second - ms%duration.Second
	return b.note(b.backend.Do(ctx, wire.Request{Action: wire.Skip, Duration: ms}, options...))
}

func (b *bot) note(reply *wire.Reply, err error) error {
	if err != nil {
		return err
	}
	if b.count(len(reply.Events)); reply.State != nil {
		b.state = reply.State
	}
	return nil
}

func (b *bot) session(ctx context.Context, h habit) error {
	resume := wire.Request{Action: wire.Resume}
	if b.chance(0.25) {
		resume.Instance = slices.Sorted(maps.Keys(b.contents))[b.random.IntN(len(b.contents))]
	}
	reply, err := b.player.Do(ctx, resume)
	if err := b.note(reply, err); err != nil {
		return err
	}
	instance := reply.Events[len(reply.Events)-1].Instance
	for move := range 2 + b.random.IntN(h.moves-1) {
		if move%4 == 1 {
			if err := b.skip(ctx, 10*duration.Second+b.random.Int64N(2*duration.Minute)); err != nil {
				return err
			}
		}
		if err := b.move(ctx, instance); err != nil {
			return err
		}
	}
	if b.chance(0.15) { // the app is killed
		return nil
	}
	return b.note(b.player.Pause(ctx, client.WithInstance(instance), client.Quiet()))
}

// move takes one action that the state seems to allow. The rules may still refuse it.
func (b *bot) move(ctx context.Context, instance string) error {
	request, found := b.choose(b.state.Instances[instance])
	if !found {
		return nil
	}
	send := b.player.Do
	if request.Action == wire.Grant {
		send = b.backend.Do
	}
	err := b.note(send(ctx, request, client.WithInstance(instance)))
	if _, refused := errors.AsType[*wire.Error](err); refused && !errors.Is(err, wire.ErrUnavailable) {
		return nil
	}
	return err
}

func (b *bot) affords(in wire.Instance, price amount.Map) bool {
	for currency, cost := range price {
		if in.Balances[currency].Add(b.state.Balances[currency]).Cmp(cost) < 0 {
			return false
		}
	}
	return price != nil
}

// choose draws among the possible actions, each with the weight of its appeal.
func (b *bot) choose(in wire.Instance) (chosen wire.Request, found bool) {
	var total float64
	offer := func(possible bool, weight float64, request wire.Request) {
		if !possible {
			return
		}
		if total += weight; b.chance(weight / total) {
			chosen = request
		}
	}
	rules := b.contents[in.Content]
	for _, id := range slices.Sorted(maps.Keys(in.Generators)) {
		g, buy := in.Generators[id], wire.Request{Action: wire.Buy, Item: id}
		if g.Count.IsZero() {
			offer(b.affords(in, g.Price), 12, buy)
			continue
		}
		buy.Count = wire.CountMax
		offer(b.affords(in, g.Price), 2, buy)
		offer(rules.Generators[id].Mode == "start" && !g.Running, 6, wire.Request{Action: wire.Start, Item: id})
		offer(len(g.Held) > 0, 12, wire.Request{Action: wire.Collect, Item: id})
	}
	for _, id := range slices.Sorted(maps.Keys(in.Upgrades)) {
		offer(b.affords(in, in.Upgrades[id].Price), 20, wire.Request{Action: wire.Buy, Item: id})
	}
	for _, id := range slices.Sorted(maps.Keys(rules.Boosts)) {
		cost := rules.Boosts[id].Cost
		offer(b.affords(in, cost), 1, wire.Request{Action: wire.Buy, Item: id})
		offer(cost == nil, 0.5, wire.Request{Action: wire.Grant, Items: amount.Map{id: amount.New(1)}, Reason: "watched an ad"})
	}
	for _, id := range slices.Sorted(maps.Keys(rules.Timers)) {
		_, running := in.Timers[id]
		offer(!running && b.affords(in, rules.Timers[id].Cost), 1, wire.Request{Action: wire.Start, Item: id})
	}
	offer(!in.PrestigeGain.IsZero(), 2, wire.Request{Action: wire.Prestige})
	return chosen, total > 0
}
