package client

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

// replica is what a session knows of its player.
type replica struct {
	rules *rules
	held  held
	// beforeRequest is what was held before the request under way. A later state may or may not show what that does.
	beforeRequest held
	// heard is the highest version of a live event since the last state came.
	heard int64
	// reconnects is the connection's count of them when the last state came.
	reconnects uint64
	// base is the state that came with the last accepted action. Only such a one is the same for all who name its
	// version.
	base        json.RawMessage
	baseVersion int64
}

type held struct {
	state   *wire.State
	arrived time.Time
}

// follow has the state read again after each event that it does not cover.
func (s *Session) follow(live <-chan Live) {
	for message := range live {
		if message.Event != nil {
			s.mu.Lock()
			s.heard = max(s.heard, message.Event.Version)
			s.mu.Unlock()
			s.signal()
		}
	}
}

// isBehind reports whether there is something to read that no pending action's reply will bring.
func (s *Session) isBehind() bool {
	// The connection holds its lock while it dials, which must not keep Send waiting.
	mayHaveMissed := s.reconnects != s.line.nc.Stats().Reconnects
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.held.state
	if state != nil && state.Rules != s.rules.Hash {
		return true
	}
	return len(s.outbox.actions) == 0 && (mayHaveMissed || s.heard > 0 && (state == nil || s.heard > state.Version))
}

// refresh reads the state, and then the rules that it names, unless those are at hand.
func (s *Session) refresh(ctx context.Context) error {
	reply, err := s.exchange(ctx, wire.Request{Action: wire.ReadState})
	if err != nil {
		return err
	}
	if reply.Error != nil && !errors.Is(reply.Error, wire.ErrUnknownPlayer) {
		return reply.Error
	}
	isCurrent := func(r *rules) bool { return r != nil && reply.State != nil && r.Hash == reply.State.Rules }
	if isCurrent(s.rules) {
		return nil
	}
	key := "idlewell.rules." + s.line.game
	r := s.loadRules(key)
	if !isCurrent(r) {
		if r, err = s.readRules(ctx, key); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = r
	return nil
}

// loadRules returns those in the storage, or nil. They are only a cache, so no fault counts.
func (s *Session) loadRules(key string) *rules {
	if s.storage == nil {
		return nil
	}
	r := new(rules)
	if text, err := s.storage.Load(key); err != nil || json.Unmarshal(text, r) != nil || r.decode() != nil {
		return nil
	}
	return r
}

func (s *Session) readRules(ctx context.Context, key string) (r *rules, err error) {
	answered, err := s.settle(ctx, wire.Request{Action: wire.ReadRules})
	if err != nil {
		return nil, err
	}
	if answered.Error != nil {
		return nil, answered.Error
	}
	r = &rules{Hash: answered.Rules, Game: answered.Game}
	if s.storage != nil {
		text, _ := json.Marshal(r) // it came as JSON
		_ = s.storage.Save(key, text)
	}
	return r, r.decode()
}

func (s *Session) settle(ctx context.Context, request wire.Request) (*response, error) {
	body, _ := json.Marshal(request) // plain data
	defer s.watchdog.expectReply()()
	return s.line.settle(ctx, request.ID, body)
}

// exchange settles a request, and takes the state in its reply, which it makes whole. Only one may run at a time.
func (s *Session) exchange(ctx context.Context, request wire.Request) (*wire.Reply, error) {
	reconnects := s.line.nc.Stats().Reconnects
	// After an outage a version may stand for another state, as a backup may have been restored.
	if reconnects != s.reconnects {
		s.base, s.baseVersion = nil, 0
	}
	request.Since = s.baseVersion
	s.mu.Lock()
	heard := s.heard
	s.mu.Unlock()
	answered, err := s.settle(ctx, request)
	if err != nil {
		return nil, err
	}
	reply := &answered.Reply
	if answered.State == nil && request.Action != wire.ReadState {
		return reply, nil
	}
	text, err := s.whole(answered.State)
	if err == nil && text != nil {
		err = json.Unmarshal(text, &reply.State)
	}
	if err != nil {
		return nil, err
	}
	if len(protocol.EventsOf(reply)) > 0 && !reply.Duplicate {
		s.base, s.baseVersion = text, reply.State.Version
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held, s.reconnects = held{reply.State, time.Now()}, reconnects
	if s.heard == heard {
		s.heard = 0
	}
	return reply, nil
}

// whole applies a state to the base, if it has only what has changed.
func (s *Session) whole(state json.RawMessage) (json.RawMessage, error) {
	var marked struct{ Since int64 }
	if state == nil || json.Unmarshal(state, &marked) != nil || marked.Since == 0 {
		return state, nil
	}
	return jsonpatch.MergePatch(s.base, state)
}
