package worker

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/projector"
)

var errWaitedTooLong = errors.New("the request waited too long for its turn")

// serve carries a request out and answers it, on its player's turn.
func (w *node) serve(in incoming, request wire.Request) {
	// The requests that were ahead of this one have been charged since it came.
	if refusal := w.checkBudget(in, request); refusal != nil {
		w.refuseAsLimited(in, request, refusal)
		return
	}
	if request.Action == wire.ReadForecast {
		w.serveForecast(in, request)
		return
	}
	if request.Action == wire.ReadBoard {
		request.Since = 0
		w.serveBoard(in, request)
		return
	}
	if request.Action == wire.ReadRules || request.Quiet && request.Action != wire.ReadState {
		request.Since = 0 // the reply has no state
	}
	d := drafts.Get().(*draft)
	defer d.release()
	reply, err := w.answer(in, request, d)
	if err != nil {
		w.fail(in, request, err)
		return
	}
	w.charge(in, request, int64(len(d.body)+len(d.base)+len(d.state))/bytesPerWork)
	w.send(in, request, &reply, d.body)
}

// answer writes the reply's body in a draft.
func (w *node) answer(in incoming, request wire.Request, d *draft) (reply wire.Reply, err error) {
	outcome, err := w.takeTurn(in, request, d)
	if err != nil {
		return reply, err
	}
	if request.Action == wire.ReadRules && outcome.Refusal == nil {
		d.body, err = w.rulesReplies.encode(d.body[:0], request.ID, outcome.Present.Rules)
		return reply, err
	}
	reply, state, err := outcome.Reply(request)
	if err == nil && reply.Duplicate {
		err = w.repeat(&reply, in, request, outcome.DuplicateOf)
	}
	if err != nil {
		return reply, err
	}
	if state == nil || state == d.shows || !w.isHeavy(in, request) {
		return reply, d.encode(&reply, state)
	}
	turnedAway := w.lane.run(w.ranking(in, request), in.arrived.Add(requestTimeout), func(costly func()) {
		costly()
		err = d.encode(&reply, state)
	})
	return reply, errors.Join(turnedAway, err)
}

// repeat gives the reply to a duplicate what the record at a sequence says.
func (w *node) repeat(reply *wire.Reply, in incoming, request wire.Request, seq uint64) error {
	stored, err := w.log.Recent().RecordAt(context.Background(), in.player, seq)
	if errors.Is(err, eventlog.ErrArchived) { // no player's request may cost a read of the archive
		for range request.Actions {
			reply.Results = append(reply.Results, wire.Result{Duplicate: true})
		}
		return nil
	}
	if err != nil {
		return err
	}
	return record.Repeat(reply, request, &stored)
}

// takeTurn returns the outcome of a request once it is stored or confirmed. The draft may be nil for a read.
func (w *node) takeTurn(in incoming, request wire.Request, d *draft) (catchup.Outcome, error) {
	deadline := in.arrived.Add(requestTimeout)
	if time.Now().After(deadline) {
		return catchup.Outcome{}, errWaitedTooLong
	}
	showsEarly := !request.Quiet && !w.isHeavy(in, request)
	var t *turn
	t = w.newTurn(in.player, func(rules catchup.Rules, p *projector.Player, now int64) catchup.Outcome {
		if p.Version == 0 && slices.ContainsFunc(protocol.ActionsOf(request), needsPlayer) {
			return catchup.Outcome{Refusal: protocol.Refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", p.ID)}
		}
		outcome := catchup.Decide(rules, p, request, now)
		if request.Since != 0 && outcome.Present != nil {
			d.setBase(t.base.find(p, request.Since))
		}
		if outcome.Record != nil && outcome.Record.Request != nil && showsEarly {
			// The player is in the CPU's cache now, and no longer once the broker has answered.
			reply, state, _ := outcome.Reply(request) // an error comes again later
			_ = d.encode(&reply, state)
		}
		return outcome
	})
	t.ranking, t.since = w.ranking(in, request), request.Since
	t.givesBase = request.Since != 0 || request.Device != "" && !request.Quiet
	outcome, err := t.run(deadline)
	w.charge(in, request, t.work+int64(len(request.Actions))*workPerBatchedAction)
	return outcome, err
}

// needsPlayer holds for a refund or a ban, which for a mistyped id must not seem to succeed.
func needsPlayer(request wire.Request) bool {
	return request.Action == wire.Revoke || request.Action == wire.Ban || request.Action == wire.Unban
}

// fail refuses a request for a fault that is not the sender's.
func (w *node) fail(in incoming, request wire.Request, err error) {
	w.logFault("a request failed", in.player, err)
	w.refuse(in, request, protocol.Refuse(wire.ErrUnavailable, "%v", err))
}

// logFault logs a few faults a second, as an outage fails every request alike.
func (w *node) logFault(message, player string, err error) {
	if w.metrics.faultLog.Allow() {
		w.config.Logger.Warn(message, "player", player, "error", err)
	}
}

func (w *node) refuse(in incoming, request wire.Request, refusal *wire.Error) {
	reply := wire.Reply{ID: request.ID, Error: refusal}
	body, _ := json.Marshal(reply) // only strings
	w.send(in, request, &reply, body)
}

// respond sends a reply that has no state or, in its place, a refusal or a fault. It returns the size of the reply.
func (w *node) respond(in incoming, request wire.Request, reply wire.Reply, err error) int {
	if refusal, isRefusal := errors.AsType[*wire.Error](err); isRefusal {
		w.refuse(in, request, refusal)
		return 0
	}
	if err != nil {
		w.fail(in, request, err)
		return 0
	}
	reply.ID = request.ID
	body, _ := json.Marshal(reply) // plain data
	w.send(in, request, &reply, body)
	return len(body)
}

// send sends a reply: in parts, after one that counts them, if it is too large for a message.
func (w *node) send(in incoming, request wire.Request, reply *wire.Reply, body []byte) {
	w.metrics.observe(request.Action, reply, time.Since(in.arrived))
	if in.replyTo == "" {
		return
	}
	var parts [][]byte
	if limit := int(w.nc.MaxPayload()); len(body) > limit && limit > 0 {
		parts = slices.Collect(slices.Chunk(body, limit))
		head := wire.Reply{ID: reply.ID, Duplicate: reply.Duplicate, Parts: len(parts)}
		body, _ = json.Marshal(head) // nothing that can fail
	}
	err := w.nc.Publish(in.replyTo, body)
	for _, part := range parts {
		err = errors.Join(err, w.nc.Publish(in.replyTo, part))
	}
	if err != nil {
		w.logFault("a reply was not sent", in.player, err)
	}
}
