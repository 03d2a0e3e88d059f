package catchup

import (
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/record"
)

// A batch gives what its actions would, if each were sent alone in the same millisecond.

// decideBatch carries out a batch. passive is the outcome if none of its actions is accepted.
func (s *stepper) decideBatch(batch wire.Request, body []byte, passive Outcome, storedVersion int64) Outcome {
	results, refusal := s.actOnBatch(batch)
	if refusal != nil {
		passive.Refusal = refusal
		return passive
	}
	if slices.ContainsFunc(results, isAccepted) {
		outcome := s.accepted(batch, body)
		outcome.Record.Results = results
		outcome.results = new(record.Results(outcome.Record))
		return outcome
	}
	passive.results = new(record.Results(&record.Record{Results: results}))
	if storedVersion > 0 {
		passive.Present = s.Player
		passive.Present.Version = storedVersion
	}
	return passive
}

func isAccepted(result record.Result) bool { return result.Events > 0 }

// actOnBatch returns the result of each action, or the refusal of an atomic batch, which spoils the run.
func (s *stepper) actOnBatch(batch wire.Request) ([]record.Result, *wire.Error) {
	if slices.ContainsFunc(s.recorded, func(result wire.Result) bool { return result.Error != nil }) {
		batch.Atomic = false
	}
	mayDraw := s.Player.Chance.Seed != "" && protocol.SenderOfRequest(batch) == protocol.Player
	if !batch.Atomic || !mayDraw {
		return s.actInOrder(batch, MaxWork)
	}
	// A player must not learn a draw from a refusal that undoes it. So whether they get all or nothing is decided with
	// no draw made. Should a draw then stand in the way of an action, that one alone is refused.
	refusal := s.Blindly(func() *wire.Error {
		_, refusal := s.actInOrder(batch, MaxWork/2)
		return refusal
	})
	if refusal != nil {
		return nil, refusal
	}
	batch.Atomic = false
	return s.actInOrder(batch, MaxWork)
}

// actInOrder begins no action once the batch has cost so much work.
func (s *stepper) actInOrder(batch wire.Request, mostWork int64) ([]record.Result, *wire.Error) {
	results := make([]record.Result, len(batch.Actions))
	began, counted := s.Meter.Units(), 0
	for i, action := range batch.Actions {
		result := &results[i]
		result.ID = action.ID
		switch {
		case i < len(s.recorded) && s.recorded[i].Events == nil:
			result.Error, result.Duplicate = s.recorded[i].Error, s.recorded[i].Duplicate
		case s.Meter.Units()-began > mostWork && !s.isRedoing:
			result.Error = refuseAsTooCostly(batch)
		case repeatsPayment(action, batch.Actions[:i], results):
			result.Duplicate = true
		default:
			result.Duplicate, result.Error = s.actInBatch(action, batch)
		}
		if result.Error != nil && batch.Atomic {
			refusal := *result.Error
			refusal.Message, refusal.Index = fmt.Sprintf("actions[%d]: %s", i, refusal.Message), &i
			return nil, &refusal
		}
		if result.Error == nil && !result.Duplicate {
			result.Events, counted = len(s.Events)-counted, len(s.Events)
		}
	}
	return results, nil
}

func (s *stepper) actInBatch(action, batch wire.Request) (isDuplicate bool, refusal *wire.Error) {
	var body []byte
	if action.ID != "" {
		body = canonical(action)
	}
	if duplicateOf, refusal := s.screen(action, body); duplicateOf != 0 || refusal != nil {
		return duplicateOf != 0, refusal
	}
	action.Device = batch.Device
	if batch.Atomic {
		refusal = s.act(action)
	} else {
		refusal = s.Attempt(func() *wire.Error { return s.act(action) })
	}
	if refusal == nil {
		s.finishInstant()
		s.knownVersion = s.Player.Version
	}
	return false, refusal
}

func repeatsPayment(action wire.Request, earlier []wire.Request, results []record.Result) bool {
	for i := range earlier {
		if isAccepted(results[i]) && record.IsSamePayment(action, earlier[i]) {
			return true
		}
	}
	return false
}

func refuseAsTooCostly(batch wire.Request) *wire.Error {
	if batch.Atomic {
		return protocol.Refuse(wire.ErrAtLimit, "the batch takes more work than one request may; make it shorter")
	}
	return protocol.Refuse(wire.ErrRateLimited, "the actions before it took all of a request's work; send it again")
}
