package catchup

import (
	"encoding/json"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/projector"
)

// Rules is what a decision depends on, besides the player and the request.
type Rules struct {
	Timeline game.Timeline
	// AllowSkip lets the backend move a player's clock forward.
	AllowSkip bool
}

// Outcome is what came of a request.
type Outcome struct {
	// Record is what must be stored before anyone hears of the outcome, or nil.
	Record *eventlog.Record
	// Next is the player after Record.
	Next *projector.Player
	// Present is the player at the time of the request. It is nil after a refusal.
	Present *projector.Player
	Refusal *wire.Error
	// DuplicateOf is the sequence of the record that already carried out the request, or 0.
	DuplicateOf uint64
}

// Reply returns the answer to the request. For a duplicate, the caller adds
// the events of the record at DuplicateOf.
func (o *Outcome) Reply(request wire.Request) (reply wire.Reply, err error) {
	reply = wire.Reply{ID: request.ID, Error: o.Refusal, Duplicate: o.DuplicateOf != 0}
	if o.Record != nil && o.Record.Request != nil {
		reply.Events = o.Record.Events
	}
	switch {
	case o.Refusal != nil:
	case request.Action == wire.ReadRules:
		reply.Rules = o.Present.Rules.Hash
		reply.Game, err = o.Present.Rules.MarshalJSON()
	case request.Action == wire.ReadState || !request.Quiet:
		reply.State = o.Present.State()
	}
	return reply, err
}

// Decide catches a player up to now, in real Unix milliseconds, and carries out
// a well-formed request. It leaves p as it is. A player with no events is
// &projector.Player{ID: id}.
func Decide(rules Rules, p *projector.Player, request wire.Request, now int64) Outcome {
	r, now := begin(rules, p, now)
	r.expire(now)
	r.flow(now)
	if request.Action == wire.ReadState && p.Version == 0 {
		return Outcome{Refusal: protocol.Refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", p.ID)}
	}
	// The versions of expirations are not known for good until they are stored.
	unchanged := func(duplicateOf uint64) Outcome {
		r.player.Version = p.Version
		return Outcome{Present: r.player, DuplicateOf: duplicateOf}
	}
	sender := protocol.SenderOf(request.Action)
	if sender == protocol.Anyone {
		return unchanged(0)
	}
	backend, body := sender == protocol.Backend, canonical(request)
	if seq, same := p.Memory.Recall(backend, request.ID, body); same {
		return unchanged(seq)
	} else if seq != 0 {
		return Outcome{Refusal: protocol.Refuse(wire.ErrIDReused, "the id %q was used for another request", request.ID)}
	}
	if seq := p.Memory.RecallReceipt(request.Receipt); seq != 0 {
		return unchanged(seq)
	}
	if hash := r.player.Rules.Hash; request.Rules != "" && request.Rules != hash {
		return Outcome{Refusal: protocol.Refuse(wire.ErrStaleRules, "the player's rules are now %s", hash)}
	}
	if refusal := r.act(request, rules.AllowSkip); refusal != nil {
		return Outcome{Refusal: refusal}
	}
	record := r.record()
	record.ID, record.Backend, record.Request = request.ID, backend, body
	return Outcome{Record: record, Next: r.player, Present: r.player}
}

// Expire returns the record of all that has ended by now, in real Unix
// milliseconds, and the player after it. Both are nil if nothing has.
func Expire(rules Rules, p *projector.Player, now int64) (*eventlog.Record, *projector.Player) {
	r, now := begin(rules, p, now)
	if r.expire(now); len(r.events) == 0 {
		return nil, nil
	}
	return r.record(), r.player
}

// begin starts a run on a copy of p, and returns now on the player's clock,
// which never goes back.
func begin(rules Rules, p *projector.Player, now int64) (*run, int64) {
	r := &run{player: p.Clone(), timeline: rules.Timeline}
	if p.Version == 0 {
		revision := rules.Timeline.InForce(now)
		r.player.At = now
		r.player.Bind(revision, rules.Timeline.Game(revision))
		r.opening = starts(r.player.Rules.Currencies, nil)
	}
	return r, max(now+p.Skipped, p.At)
}

// canonical returns the form of a request that is stored, and by which a retry
// is told from a reused id. So a field that is added later must be omitempty.
func canonical(request wire.Request) []byte {
	request.ID = ""
	if request.Count == "1" {
		request.Count = ""
	}
	body, _ := json.Marshal(request) // it holds nothing that can fail
	return body
}

func (r *run) record() *eventlog.Record {
	p := r.player
	return &eventlog.Record{Player: p.ID, Rules: p.Rules.Hash, Revision: p.Revision, Events: r.events, Schedule: schedule(p)}
}

func schedule(p *projector.Player) (s eventlog.Schedule) {
	wakeAt := func(at int64) {
		if at -= p.Skipped; s.Due == 0 || at < s.Due {
			s.Due = at
		}
	}
	for in := range p.Active {
		for _, def := range in.Content.Boosts {
			if ends := in.Boosts[def.ID]; len(ends) > 0 {
				wakeAt(ends[0])
			}
		}
		for _, def := range in.Content.Timers {
			t, running := in.Timers[def.ID]
			if running && (!def.Repeat || t.Ends <= in.AwayAt) {
				wakeAt(t.Ends)
			}
			if !running || !def.Continuous || in.AwayAt <= p.At {
				continue
			}
			ticking := eventlog.Ticking{
				Instance: in.ID, Item: def.ID, Start: t.Start, Ends: t.Ends,
				Tick: p.Rules.Tick, Until: in.AwayAt, Skipped: p.Skipped,
			}
			if def.Repeat {
				ticking.Repeat = def.Duration
			}
			s.Ticking = append(s.Ticking, ticking)
		}
	}
	return s
}
