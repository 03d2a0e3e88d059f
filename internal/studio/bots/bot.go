package bots

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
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
	id       string
	player   *client.Player
	backend  *client.Backend
	contents map[string]content
	random   *rand.Rand
	count    func(events int)
	state    *wire.State

	habit habit
	// next is when its next session is, counted from its start, and wait is how long that is after its last.
	next, wait int64
	hasChurned bool
}

func (b *bot) chance(p float64) bool { return b.random.Float64() < p }

// arrive picks a habit, and a first session in the first third of a span.
func (b *bot) arrive(span int64) {
	b.habit = habits[b.random.IntN(len(habits))]
	b.wait = 1 + b.random.Int64N(span/3)
	b.next = b.wait
}

// live plays the sessions before a time. Each starts with a skip, so a server that forbids them is left as it was.
func (b *bot) live(ctx context.Context, player *client.Player, until int64) error {
	b.player = player
	for b.next < until && !b.hasChurned {
		if err := b.skip(ctx, b.wait, client.Quiet()); err != nil {
			return err
		}
		if err := b.session(ctx, b.habit); err != nil {
			return err
		}
		b.hasChurned = b.chance(b.habit.churn)
		b.wait = b.habit.gap/4 + b.random.Int64N(b.habit.gap*3/2)
		b.next += b.wait
	}
	b.state = nil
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
	b.count(len(reply.Events))
	if reply.State != nil {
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
	if errors.Is(err, wire.ErrLocked) || errors.Is(err, wire.ErrNotOpen) ||
		resume.Instance != "" && errors.Is(err, wire.ErrUnknownInstance) {
		reply, err = b.player.Resume(ctx) // the first content is always open
	}
	if err := b.note(reply, err); err != nil {
		return err
	}
	resumed := slices.IndexFunc(reply.Events, func(e event.Event) bool { return e.Type == event.Resumed })
	if resumed < 0 { // it is a duplicate, whose record has been archived
		return nil
	}
	instance := reply.Events[resumed].Instance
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
	if _, open := b.state.Instances[instance]; b.chance(0.15) || !open { // the app is killed, or the event is over
		return nil
	}
	return unlessRefused(b.note(b.player.Pause(ctx, client.WithInstance(instance), client.Quiet())))
}

// move takes one action that the state seems to allow. The rules may still refuse it.
func (b *bot) move(ctx context.Context, instance string) error {
	request, found := b.choose(b.state.Instances[instance])
	if !found {
		return nil
	}
	send := b.player.Do
	if protocol.SenderOf(request.Action) == protocol.Backend {
		send = b.backend.Do
	}
	return unlessRefused(b.note(send(ctx, request, client.WithInstance(instance))))
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[*wire.Error](err); refused && !errors.Is(err, wire.ErrUnavailable) {
		return nil
	}
	return err
}

// appeal is the weight with which each kind of move is drawn.
var appeal = map[kind]float64{
	collect: 12, runCycle: 6, takeOffer: 4, buyFirstUnit: 12, buyUpgrade: 20, startTimer: 1,
	finishTimer: 0.5, buyBoost: 1, trade: 1, buyUnits: 2, prestige: 2, grantBoost: 0.5, sellUnit: 0.1,
}

func (b *bot) choose(in wire.Instance) (chosen wire.Request, found bool) {
	var total float64
	for _, m := range b.contents[in.Content].moves(in, b.state.Balances) {
		total += appeal[m.kind]
		if b.chance(appeal[m.kind] / total) {
			chosen = m.request
		}
	}
	return chosen, total > 0
}
