package catchup

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// MaxWork bounds a forecast, which is refused past it. A catch-up is never refused, so every mechanic must keep the
// longest absence well within it. Work is counted and not timed, and one unit is about a microsecond of one core.
const MaxWork = 1_000_000

// forecast lets time pass for a copy of the player, until what the request asks about is so.
func (s *stepper) forecast(request wire.Request) (*wire.Forecast, *wire.Error) {
	future := s.fork(s.Player)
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
		try := func(p *projector.Player) *wire.Error { return s.fork(p).Act(question.Purchase(p)) }
		if refusal := try(p); isForGood(refusal) {
			return nil, refusal
		}
		isSo = func(p *projector.Player) bool { return try(p) == nil }
	}
	future.awaited = func(p *projector.Player) bool {
		in := p.Instance(request.Instance)
		return in != nil && in.Content != nil && isSo(p)
	}

	horizon := p.At + duration.Max
	if request.Present {
		future.StayPresent(p.Instance(request.Instance), horizon)
	}
	if !s.Meter.Within(MaxWork, func() { future.Advance(horizon) }) {
		return nil, protocol.Refuse(wire.ErrAtLimit, "this forecast takes more work than one request may")
	}
	forecast := &wire.Forecast{When: question.When}
	if future.awaited(p) {
		forecast.At = &p.At
	}
	return forecast, nil
}

// isForGood reports whether a purchase is refused for a reason that no wait mends.
func isForGood(refusal *wire.Error) bool {
	return refusal != nil && (refusal.Code == wire.ErrNotForSale || refusal.Code == wire.ErrBadRequest)
}
