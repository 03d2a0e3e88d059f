package script

import (
	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/projector"
)

// Simulation is one player of a game, with a log in memory.
type Simulation struct {
	Rules  catchup.Rules
	Player *projector.Player
	Log    []*eventlog.Entry

	// reached holds when bots first reached each thing.
	reached map[string]string
}

// NewSimulation returns a simulation whose player has not acted yet. Its seed is always the same.
func NewSimulation(g *game.Game) *Simulation {
	return &Simulation{
		Rules:  catchup.Rules{Timeline: game.Timeline{{Game: g}}, AllowSkip: true, Seed: "1"},
		Player: &projector.Player{ID: "player"},
	}
}

// Play answers one step as a worker would.
func (s *Simulation) Play(step Step) (wire.Reply, error) {
	if step.Malformed != nil {
		return wire.Reply{ID: step.Request.ID, Error: step.Malformed}, nil
	}
	outcome := catchup.Decide(s.Rules, s.Player, step.Request, step.At)
	if outcome.Record != nil {
		if err := s.Store(outcome.Record, outcome.Next); err != nil {
			return wire.Reply{}, err
		}
	}
	reply, shown, err := outcome.Reply(step.Request)
	if shown != nil {
		reply.State = shown.State()
	}
	if reply.Duplicate && err == nil {
		err = record.Repeat(&reply, step.Request, &s.Log[outcome.DuplicateOf-1].Record)
	}
	return reply, err
}

// Store appends a record, and takes next as the player after it.
func (s *Simulation) Store(record *eventlog.Record, next *projector.Player) error {
	entry := &eventlog.Entry{Record: *record, Seq: uint64(len(s.Log) + 1)}
	s.Log, s.Player = append(s.Log, entry), next
	return next.Stored(record, entry.Seq)
}
