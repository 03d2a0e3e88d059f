package catchup

import (
	"crypto/rand"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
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
	// Edition is for deciding a stored record again, and is then that record's. nil stands for this release's.
	Edition *int
	// Seed is given to a player who needs one for their draws and has none. If it is empty, a random one is.
	Seed string
	// MostWork, unless 0, bounds the work of one catch-up. One that needs over a third of it gives only its first
	// part: see Outcome.IsPart.
	MostWork int64
	// Recorded is for deciding a stored batch again, and has its results. What was not accepted then is not now.
	Recorded []wire.Result
	// Claimed lists transactions that are known not to be this player's.
	Claimed []string
	// Call runs a custom action, and returns what it stages or its refusal. It may be nil.
	Call func(p *projector.Player, in *projector.Instance, request wire.Request) (*event.Call, *wire.Error)
	// Gifts lists those to all players.
	Gifts []wire.Gift
	// Notifies has Expire log the notices that are due. The caller must publish those.
	Notifies bool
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
	// Present is the player at the time of the request. It is nil if nothing was accepted of a new player,
	// and after a refusal.
	Present *projector.Player
	Refusal *wire.Error
	// Forecast answers that read.
	Forecast *wire.Forecast
	// DuplicateOf is the sequence of the record that already carried out the request, or 0.
	DuplicateOf uint64
	// Work is what the decision cost: see MaxWork.
	Work int64
	// IsPart says that Record holds only a part of the catch-up. Store it, and decide the request again.
	IsPart bool

	// results answers a batch. It is a pointer, so that outcomes can be compared with ==.
	results *[]wire.Result
}

// Reply returns the answer to the request, but for two things that the caller
// adds: the state of shown, unless that is nil, and for a duplicate the events
// or results of the record at DuplicateOf. A board has no other player on it.
func (o *Outcome) Reply(request wire.Request) (reply wire.Reply, shown *projector.Player, err error) {
	reply = wire.Reply{ID: request.ID, Error: o.Refusal, Duplicate: o.DuplicateOf != 0, Forecast: o.Forecast}
	if o.results != nil {
		reply.Results = *o.results
	} else if o.Record != nil && o.Record.Request != nil {
		reply.Events = o.Record.Events
	}
	switch {
	case o.Refusal != nil, o.Forecast != nil, o.Present == nil:
	case request.Action == wire.ReadBoard:
		reply.Board = rules.BoardAlone(o.Present, request.Name)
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
func Decide(given Rules, p *projector.Player, request wire.Request, now int64) Outcome {
	s, now := begin(given, p, now)
	storedVersion := s.Player.Version
	if !s.catchUp(now, given.MostWork/3) {
		record, next := s.part(given, p)
		return Outcome{Record: record, Next: next, Work: 2 * s.Meter.Units(), IsPart: true}
	}
	s.recorded, s.claimed = given.Recorded, given.Claimed
	outcome := s.decide(request, storedVersion)
	s.ChargeFormulas()
	outcome.Work = s.Meter.Units()
	return outcome
}

func (s *stepper) decide(request wire.Request, storedVersion int64) Outcome {
	// A read or a refusal stores nothing, unless it ran a callback or made a seed:
	// what came of that is about to be relied on, and could differ the next time.
	var passive Outcome
	if s.MustStore {
		passive.Record, passive.Next = s.record(s.logged), s.logged
		storedVersion = s.logged.Version
	}
	s.knownVersion = storedVersion
	sender, body := protocol.SenderOfRequest(request), canonical(request)
	passive.DuplicateOf, passive.Refusal = s.screen(request, body)
	if passive.Refusal == nil && request.Action == wire.ReadForecast {
		passive.Forecast, passive.Refusal = s.forecast(request)
	}
	if passive.Refusal != nil {
		return passive
	}
	if passive.DuplicateOf != 0 || sender == protocol.Anyone {
		passive.Present = s.Player
		passive.Present.Version = storedVersion
		return passive
	}
	if request.Action == wire.Batch {
		return s.decideBatch(request, body, passive, storedVersion)
	}
	passive.Refusal = s.act(request)
	if passive.Refusal != nil {
		return passive
	}
	s.finishInstant()
	return s.accepted(request, body)
}

// accepted returns the outcome of a request that has been carried out.
func (s *stepper) accepted(request wire.Request, body []byte) Outcome {
	record := s.record(s.Player)
	record.ID, record.Backend, record.Request = request.ID, protocol.SenderOfRequest(request) == protocol.Backend, body
	return Outcome{Record: record, Next: s.Player, Present: s.Player}
}

// act bounds the work of an action that has a count, as a smaller one can be asked for.
func (s *stepper) act(request wire.Request) (refusal *wire.Error) {
	if request.Count == "" || request.Count == "1" || s.isRedoing {
		return s.Act(request)
	}
	if !s.Meter.Within(MaxWork, func() { refusal = s.Act(request) }) {
		return protocol.Refuse(wire.ErrAtLimit, "so many %s take more work than one request may; ask for fewer",
			request.Item)
	}
	return refusal
}

// Expire returns the record of all that has ended by now, in real Unix
// milliseconds, and the player after it. Both are nil if nothing has. Past Rules.MostWork it returns a Part.
func Expire(given Rules, p *projector.Player, now int64) (*eventlog.Record, *projector.Player) {
	s, now := begin(given, p, now)
	s.keepLogged = true
	if !s.catchUp(now, given.MostWork/3) {
		return s.part(given, p)
	}
	if given.Notifies && s.notify(p) {
		return s.record(s.Player), s.Player
	}
	// The look ahead may have stopped here. Only a record has the player woken again.
	if until, _ := rules.WorthWaking(s.Player); until > 0 && given.MostWork > 0 && s.Meter.Units() > lookAheadWork/2 {
		s.EndPart()
		return s.record(s.Player), s.Player
	}
	if len(s.Events) == 0 || p.Erased {
		return nil, nil
	}
	return s.record(s.logged), s.logged
}

// begin starts a run on a copy of p, and returns now on the player's clock, which never goes back.
func begin(given Rules, p *projector.Player, now int64) (*stepper, int64) {
	meter := &rules.Meter{Costly: given.Costly}
	s := newStepper(rules.Run{
		Player: meter.Clone(p), Timeline: given.Timeline,
		Callback: given.Callback, Call: given.Call, Gifts: given.Gifts, Meter: meter, AllowSkip: given.AllowSkip,
	})
	s.NewSeed = rand.Text
	if seed := given.Seed; seed != "" {
		s.NewSeed = func() string { return seed }
	}
	edition := rules.Edition
	if given.Edition != nil {
		edition, s.isRedoing = *given.Edition, true
	}
	rules.SetEdition(s.Player, edition)
	now = max(now+p.Skipped, p.At)
	if p.Version == 0 {
		s.Welcome(now)
	}
	s.EnsureSeed()
	return s, now
}

// canonical returns the form of a request that is stored, and by which a retry
// is told from a reused id. So a field that is added later must be omitempty.
func canonical(request wire.Request) []byte {
	return make(jsonout.Text, 0, 64*(1+len(request.Actions))).Request(new(essence(request)))
}

// essence leaves out the ids of a request, and what a retry may change.
func essence(request wire.Request) wire.Request {
	request.ID, request.Device, request.Since = "", "", 0
	if request.Count == "1" {
		request.Count = ""
	}
	request.Actions = slices.Clone(request.Actions)
	for i, action := range request.Actions {
		request.Actions[i] = essence(action)
	}
	return request
}
