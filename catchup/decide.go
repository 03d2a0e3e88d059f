package catchup

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/projector"
)

// Rules is what a decision depends on, besides the player and the request.
type Rules struct {
	Timeline game.Timeline
	// AllowSkip lets the backend move a player's clock forward.
	AllowSkip bool
	// Callback may be nil.
	Callback Callback
	// Costly, if set, is called once a decision has done a millisecond's work. It
	// may wait, so that cheaper ones go first. If it panics, no player is changed.
	Costly func()
}

// Callback is called as a timer ends count times, with the player at that
// instant, before its reward. It must not change the player. It returns nil if
// the timer has no callback.
type Callback func(p *projector.Player, in *projector.Instance, timer *game.Timer, count amount.Amount) *event.Callback

// Outcome is what came of a request.
type Outcome struct {
	// Record is what must be stored before anyone hears of the outcome, or nil.
	Record *eventlog.Record
	// Next is the player after Record.
	Next *projector.Player
	// Present is the player at the time of the request. It is nil after a refusal.
	Present *projector.Player
	Refusal *wire.Error
	// Forecast answers that read.
	Forecast *wire.Forecast
	// DuplicateOf is the sequence of the record that already carried out the request, or 0.
	DuplicateOf uint64
	// Work is what the decision cost: see MaxWork.
	Work int64
}

// Reply returns the answer to the request, but for two things that the caller
// adds: the state of shown, unless that is nil, and for a duplicate the events
// of the record at DuplicateOf.
func (o *Outcome) Reply(request wire.Request) (reply wire.Reply, shown *projector.Player, err error) {
	reply = wire.Reply{ID: request.ID, Error: o.Refusal, Duplicate: o.DuplicateOf != 0, Forecast: o.Forecast}
	if o.Record != nil && o.Record.Request != nil {
		reply.Events = o.Record.Events
	}
	switch {
	case o.Refusal != nil, o.Forecast != nil:
	case request.Action == wire.ReadRules:
		reply.Rules = o.Present.Rules.Hash
		reply.Game, err = o.Present.Rules.MarshalJSON()
	case request.Action == wire.ReadState || !request.Quiet:
		shown = o.Present
	}
	return reply, shown, err
}

// Decide catches a player up to now, in real Unix milliseconds, and carries out
// a well-formed request. It leaves p as it is. A player with no events is
// &projector.Player{ID: id}.
func Decide(rules Rules, p *projector.Player, request wire.Request, now int64) Outcome {
	r, now := begin(rules, p, now)
	outcome := r.decide(rules, request, now)
	outcome.Work = r.meter.units()
	return outcome
}

func (r *run) decide(rules Rules, request wire.Request, now int64) Outcome {
	storedVersion := r.player.Version
	r.advance(now)
	// A read or a refusal stores nothing, unless it ran a callback: what that
	// staged is about to be relied on, and could differ the next time.
	var passive Outcome
	if r.called {
		passive.Record, passive.Next, storedVersion = r.record(r.logged), r.logged, r.logged.Version
	}
	backend, body := protocol.SenderOf(request.Action) == protocol.Backend, canonical(request)
	passive.DuplicateOf, passive.Refusal = screen(r.player, request, backend, body)
	if passive.Refusal == nil && request.Action == wire.ReadForecast {
		passive.Forecast, passive.Refusal = r.forecast(request)
	}
	if passive.Refusal == nil && (passive.DuplicateOf != 0 || protocol.SenderOf(request.Action) == protocol.Anyone) {
		passive.Present = r.player
		passive.Present.Version = storedVersion
		return passive
	}
	if passive.Refusal == nil {
		passive.Refusal = r.act(request, rules.AllowSkip)
	}
	if passive.Refusal != nil {
		return passive
	}
	r.advanceInPlace()
	record := r.record(r.player)
	record.ID, record.Backend, record.Request = request.ID, backend, body
	return Outcome{Record: record, Next: r.player, Present: r.player}
}

// advanceInPlace logs what an action has brought about in its own millisecond:
// the end of a timer that it finished, and goals.
func (r *run) advanceInPlace() {
	_, endings := r.nextEndings(r.player.At, r.player.At)
	r.passInstant(endings)
}

// screen makes the checks of the protocol, which come before those of the rules.
func screen(p *projector.Player, request wire.Request, backend bool, body []byte) (duplicateOf uint64, _ *wire.Error) {
	readsPlayer := request.Action == wire.ReadState || request.Action == wire.ReadForecast
	if readsPlayer && p.Version == 0 {
		return 0, refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", p.ID)
	}
	if readsPlayer && p.Erased {
		return 0, refuse(wire.ErrUnknownPlayer, "player %q has been erased", p.ID)
	}
	if protocol.SenderOf(request.Action) == protocol.Anyone {
		return 0, nil
	}
	if p.Erased {
		return 0, refuse(wire.ErrErased, "player %q has been erased, and the id cannot be used again", p.ID)
	}
	if seq, same := p.Memory.Recall(backend, request.ID, body); same {
		return seq, nil
	} else if seq != 0 {
		return 0, refuse(wire.ErrIDReused, "the id %q was used for another request", request.ID)
	}
	if seq := p.Memory.RecallReceipt(request.Action, request.Receipt); seq != 0 {
		return seq, nil
	}
	if request.Rules != "" && request.Rules != p.Rules.Hash {
		return 0, refuse(wire.ErrStaleRules, "the player's rules are now %s", p.Rules.Hash)
	}
	return 0, nil
}

// Expire returns the record of all that has ended by now, in real Unix
// milliseconds, and the player after it. Both are nil if nothing has.
func Expire(rules Rules, p *projector.Player, now int64) (*eventlog.Record, *projector.Player) {
	r, now := begin(rules, p, now)
	r.keepLogged = true
	if r.advance(now); len(r.events) == 0 || p.Erased {
		return nil, nil
	}
	return r.record(r.logged), r.logged
}

// begin starts a run on a copy of p, and returns now on the player's clock,
// which never goes back.
func begin(rules Rules, p *projector.Player, now int64) (*run, int64) {
	r := &run{timeline: rules.Timeline, callback: rules.Callback, meter: &meter{costly: rules.Costly}}
	r.player = r.meter.copyOf(p)
	now = max(now+p.Skipped, p.At)
	if p.Version == 0 {
		revision := rules.Timeline.InForce(now)
		r.player.At = now
		r.player.Bind(revision, rules.Timeline.Game(revision))
		r.opening = starts(r.player.Rules.Currencies, nil)
	}
	return r, now
}

// canonical returns the form of a request that is stored, and by which a retry
// is told from a reused id. So a field that is added later must be omitempty.
func canonical(request wire.Request) []byte {
	request.ID = ""
	if request.Count == "1" {
		request.Count = ""
	}
	return make(jsonout.Text, 0, 64).Request(&request)
}

// record returns the record of the events so far, after which the player is p.
func (r *run) record(p *projector.Player) *eventlog.Record {
	return &eventlog.Record{Player: p.ID, Rules: p.Rules.Hash, Revision: p.Revision, Events: r.events, Schedule: schedule(p)}
}
