package catchup

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// MaxWork bounds a forecast, and an action with a count, which are refused past it. A catch-up is never refused, so
// every mechanic must keep the longest absence well within it. Work is counted and not timed, and one unit is about a
// microsecond of one core.
const MaxWork = 1_000_000

// forecast lets time pass for a copy of the player, until what the request asks about is so.
func (s *stepper) forecast(request wire.Request) (*wire.Forecast, *wire.Error) {
	future := s.fork(s.Player)
	future.IsBlind = true
	p := future.Player
	if request.Instance == "" {
		request.Instance = p.Rules.Contents[0].ID
	}
	question, refusal := rules.Ask(p, request)
	if refusal != nil {
		return nil, refusal
	}
	isSo := question.IsComplete
	if question.When == wire.WhenAffordable {
		try := func(p *projector.Player) *wire.Error {
			trial := future.fork(p)
			trial.IgnoresSchedules = true
			defer trial.ChargeFormulas()
			return trial.Act(question.Purchase(p))
		}
		isSo = func(p *projector.Player) bool { return try(p) == nil }
		if refusal := s.checkPurchase(question, try); refusal != nil {
			return nil, refusal
		}
	}
	future.awaited = func(p *projector.Player) bool {
		in := p.Instance(request.Instance)
		return in != nil && in.Content != nil && isSo(p)
	}

	horizon := p.At + duration.Max
	if request.Present {
		future.StayPresent(p.Instance(request.Instance), horizon)
	}
	forecast := &wire.Forecast{When: question.When}
	if !s.Meter.Within(MaxWork, func() { forecast.At = future.await(question, horizon) }) {
		return nil, errTooMuchWork()
	}
	return forecast, nil
}

func errTooMuchWork() *wire.Error {
	return protocol.Refuse(wire.ErrAtLimit, "this forecast takes more work than one request may")
}

// checkPurchase refuses to forecast a purchase that no wait makes possible, or whose instant cannot be searched for.
func (s *stepper) checkPurchase(question rules.Question, try func(*projector.Player) *wire.Error) *wire.Error {
	var refusal *wire.Error
	switch p := s.Player; {
	case !s.Meter.Within(MaxWork, func() { refusal = try(p) }):
		return errTooMuchWork()
	case refusal != nil && (refusal.Code == wire.ErrNotForSale || refusal.Code == wire.ErrBadRequest):
		return refusal
	case question.IsForeseeable(p) || refusal == nil && question.Opens(p) == p.At:
		return nil
	}
	return protocol.Refuse(wire.ErrWrongItem,
		"this item cannot be forecast, as its formulas do not show that waiting never locks it or raises its price")
}

// await advances to the first time at which what is awaited is so and the item is open, and returns that or nil.
func (s *stepper) await(question rules.Question, horizon int64) *int64 {
	p, awaited := s.Player, s.awaited
	for {
		s.awaited = awaited
		s.Advance(min(horizon, question.HoldsUntil(p)))
		isSo := awaited(p)
		switch {
		case isSo && question.Opens(p) == p.At:
			return &p.At
		case p.At == horizon:
			return nil
		case isSo:
			_, changeAt := s.ChangeAfter(p.Revision)
			s.awaited = nil
			s.Advance(min(horizon, question.Opens(p), changeAt))
		}
	}
}
