package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

var errSessionClosed = errors.New("the session is closed")

// Session is a player on one device, for an app that must feel instant on a bad network.
//
// Send returns at once, and Estimate shows the action before its reply has come. Actions that wait go together, and
// are retried until they are answered. A reply carries only what has changed. A pause leaves the player present
// if they are playing in another session.
//
// If the connection falls silent, the session has it dial again. So give it one of its own, made with SignIn and
// nats.MaxReconnects(-1).
type Session struct {
	line     line
	storage  Storage
	watchdog *watchdog
	stop     context.CancelFunc
	work     sync.WaitGroup
	// wake has the session look for something to send or read.
	wake chan struct{}

	mu     sync.Mutex
	outbox *outbox
	replica
	// paused holds the instances whose last action was a pause.
	paused   map[string]bool
	isClosed bool
}

// Open reads a player's state and rules, and goes on with the actions that the storage holds. The storage may be nil.
// The context bounds only the opening.
func (c *Client) Open(ctx context.Context, player string, storage Storage) (*Session, error) {
	s := &Session{line: c.Player(player).line, storage: storage, wake: make(chan struct{}, 1)}
	s.paused, s.watchdog = map[string]bool{}, &watchdog{nc: c.nc}
	s.line.reconnected = make(chan struct{}, 1)
	err := s.line.check()
	if err == nil {
		s.outbox, err = openOutbox(storage, c.game, player)
	}
	if err != nil {
		return nil, err
	}
	var life context.Context
	life, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(func() { s.watchdog.run(life, s.noteReconnect) })
	live, err := s.line.Watch(life)
	if err == nil {
		ctx, cancel := bounded(ctx)
		defer cancel()
		s.work.Go(func() { s.follow(live) })
		err = s.refresh(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.work.Go(func() { s.run(life) })
	return s, nil
}

// Close ends the session, with no pause. Pending actions end with an UnsettledError, and stay in the storage.
func (s *Session) Close() {
	s.stop()
	s.work.Wait()
	s.abandon(errSessionClosed)
}

func (s *Session) abandon(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.outbox.actions {
		p.end(nil, &UnsettledError{p.request.ID, cause})
	}
	s.outbox.actions, s.isClosed = nil, true
}

// Send takes on a player's action or batch. Actions are carried out in the order of the calls. If the storage cannot
// keep it, it is not sent, and Wait returns that error.
func (s *Session) Send(request wire.Request) *Pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.enqueue(request)
}

func (s *Session) enqueue(request wire.Request) *Pending {
	p := &Pending{hasOwnID: request.ID != "", done: make(chan struct{})}
	request.ID, request.Quiet = cmp.Or(request.ID, uuid.NewString()), false
	p.request = request
	// With an id of the caller's it goes alone, as only then does a repeat get the first reply's events.
	if p.hasOwnID || isPresence(request) || request.Action == wire.Batch {
		p.sending = request.ID
	}
	if s.isClosed {
		p.end(nil, errSessionClosed)
		return p
	}
	if protocol.IsAction(request.Action) && protocol.SenderOfRequest(request) != protocol.Player {
		p.end(nil, protocol.Refuse(wire.ErrBadRequest, "a session sends only a player's actions"))
		return p
	}
	s.outbox.actions = append(s.outbox.actions, p)
	if err := s.outbox.save(); err != nil {
		s.outbox.actions = s.outbox.actions[:len(s.outbox.actions)-1]
		p.end(nil, err)
		return p
	}
	s.signal()
	return p
}

// Pending lists the actions that are not settled, oldest first, but for resume and pause.
func (s *Session) Pending() []*Pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.outbox.actions), func(p *Pending) bool { return isPresence(p.request) })
}

// State returns the newest state, which must not be changed, or nil before the player's first action.
func (s *Session) State() *wire.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held.state
}

// Rules returns the game file in force for the player, as JSON, and its hash.
func (s *Session) Rules() (hash string, game json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rules.Hash, s.rules.Game
}

// Estimate returns State with what automated generators have paid since, and with what pending purchases and
// redemptions will most likely do. It must not be changed.
func (s *Session) Estimate() *wire.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := cmp.Or(s.beforeRequest, s.held)
	if from.state == nil {
		return nil
	}
	var actions []wire.Request
	for _, p := range s.outbox.actions {
		// What an earlier run of the app has sent may be in the state already.
		if !p.isRestored || p.sending == "" {
			actions = append(actions, protocol.ActionsOf(p.request)...)
		}
	}
	return estimate(from.state, s.rules, time.Since(from.arrived).Milliseconds(), actions)
}

// Heartbeat is Player.Heartbeat, for this device.
func (s *Session) Heartbeat(
	ctx context.Context, interval time.Duration, welcome func(*event.Report), options ...Option,
) error {
	return heartbeat(ctx, interval, welcome, options, s.beat)
}

func (s *Session) beat(ctx context.Context, request wire.Request) (*wire.Reply, error) {
	if p := s.enqueueUnlessPaused(request); p != nil {
		return p.Wait(ctx)
	}
	return nil, nil
}

func (s *Session) enqueueUnlessPaused(beat wire.Request) *Pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	// An action that waits may be a pause, and any other but set does what the beat would.
	decidesPresence := func(p *Pending) bool { return p.request.Action != wire.Set }
	if slices.ContainsFunc(s.outbox.actions, decidesPresence) || s.paused[cmp.Or(beat.Instance, s.rules.firstContent)] {
		return nil
	}
	return s.enqueue(beat)
}

func (s *Session) signal() { notify(s.wake) }

func (s *Session) noteReconnect() {
	notify(s.line.reconnected)
	s.signal()
}

// notify leaves a token in a channel that has room for one.
func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// run has one request under way at a time, until the context ends or the connection is closed.
func (s *Session) run(ctx context.Context) {
	for {
		began := time.Now()
		err := s.sendNext(ctx)
		if err == nil && s.isBehind() {
			err = s.refresh(ctx)
		}
		if unsettled, ok := errors.AsType[*UnsettledError](err); ok {
			s.abandon(unsettled.Cause)
			return
		}
		if err != nil { // a reply that cannot be read
			time.AfterFunc(longestWait, s.signal)
		}
		var gathered <-chan time.Time
		if until := s.outbox.gathersUntil; until.After(began) {
			gathered = time.After(time.Until(until))
		}
		select {
		case <-gathered:
		case <-s.wake:
		case <-ctx.Done():
			return
		}
	}
}

// sendNext settles the next request, if there is one.
func (s *Session) sendNext(ctx context.Context) error {
	s.mu.Lock()
	groups := s.outbox.next(s.isTap)
	if len(groups) == 0 {
		s.mu.Unlock()
		return nil
	}
	// Should this fail, the storage still has each action under its own id.
	_ = s.outbox.save()
	request := requestOf(groups)
	if request.Device = s.outbox.device; !isPresence(request) {
		s.beforeRequest = s.held
	}
	s.mu.Unlock()

	reply, err := s.exchange(ctx, request)
	if refusal, isTooLarge := err.(*wire.Error); isTooLarge { //nolint:errorlint // one that is wrapped is only a cause
		reply, err = &wire.Reply{Error: refusal}, nil
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range protocol.EventsOf(reply) {
		if protocol.IsPlayersOwn(&e) {
			s.paused[e.Instance] = e.Type == event.Paused
		}
	}
	s.outbox.conclude(groups, reply)
	s.beforeRequest = held{}
	// Should this fail, the next run of the app repeats a request, which changes nothing.
	_ = s.outbox.save()
	s.signal()
	return nil
}

func (s *Session) isTap(request wire.Request) bool {
	content := cmp.Or(request.Instance, s.rules.firstContent)
	if s.held.state != nil {
		content = cmp.Or(s.held.state.Instances[content].Content, content)
	}
	isOne := request.Count == "" || request.Count == "1"
	return request.Action == wire.Redeem && isOne && s.rules.contents[content].Offers[request.Item].Charges > 1
}
