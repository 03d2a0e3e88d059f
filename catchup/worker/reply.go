package worker

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/jsonout"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/projector"
)

// serve carries a request out and answers it, on its player's turn.
func (w *node) serve(in incoming, request wire.Request) {
	reply, state, err := w.answer(in, request)
	if err != nil {
		w.logFault("a request failed", in.player, err)
		reply, state = wire.Reply{ID: request.ID, Error: protocol.Refuse(wire.ErrUnavailable, "%v", err)}, nil
	}
	w.reply(in, request, &reply, state)
}

// answer returns a reply, and apart from it the player whose state it must show, or nil.
func (w *node) answer(in incoming, request wire.Request) (wire.Reply, *projector.Player, error) {
	deadline := in.arrived.Add(requestTimeout)
	if time.Now().After(deadline) {
		return wire.Reply{}, nil, errors.New("the request waited too long for its turn")
	}
	outcome, err := w.newTurn(in.player, func(rules catchup.Rules, p *projector.Player, now int64) catchup.Outcome {
		// A refund for a mistyped id must not seem to succeed.
		if request.Action == wire.Revoke && p.Version == 0 {
			return catchup.Outcome{Refusal: protocol.Refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", p.ID)}
		}
		return catchup.Decide(rules, p, request, now)
	}).run(deadline)
	if err != nil {
		return wire.Reply{}, nil, err
	}
	reply, state, err := outcome.Reply(request)
	if err == nil && reply.Duplicate {
		reply.Events, err = w.log.Events(context.Background(), in.player, outcome.DuplicateOf)
	}
	return reply, state, err
}

// logFault logs a few faults a second, as an outage fails every request alike.
func (w *node) logFault(message, player string, err error) {
	if w.metrics.faultLog.Allow() {
		w.config.Logger.Warn(message, "player", player, "error", err)
	}
}

func (w *node) refuse(in incoming, request wire.Request, refusal *wire.Error) {
	w.reply(in, request, &wire.Reply{ID: request.ID, Error: refusal}, nil)
}

// reply sends a reply: in parts, after one that counts them, if it is too large for a message.
func (w *node) reply(in incoming, request wire.Request, reply *wire.Reply, state *projector.Player) {
	w.metrics.observe(request.Action, reply, time.Since(in.arrived))
	if in.replyTo == "" {
		return
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	body, err := encode((*buffer)[:0], reply, state)
	*buffer = body
	var parts [][]byte
	if limit := int(w.nc.MaxPayload()); len(body) > limit && limit > 0 {
		parts = slices.Collect(slices.Chunk(body, limit))
		body, err = json.Marshal(wire.Reply{ID: reply.ID, Duplicate: reply.Duplicate, Parts: len(parts)})
	}
	if err == nil {
		err = w.nc.Publish(in.replyTo, body)
	}
	for _, part := range parts {
		err = errors.Join(err, w.nc.Publish(in.replyTo, part))
	}
	if err != nil {
		w.logFault("a reply was not sent", in.player, err)
	}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// encode writes a reply. One that has a state has no other field but these.
func encode(text jsonout.Text, reply *wire.Reply, state *projector.Player) ([]byte, error) {
	if state == nil {
		whole, err := json.Marshal(reply)
		return append(text, whole...), err
	}
	if text = text.Raw("{").MaybeString("id", reply.ID); len(reply.Events) > 0 {
		text = text.Events(reply.Events)
	}
	text, err := state.AppendState(text.MaybeTrue("duplicate", reply.Duplicate).Key("state"))
	return text.Close(), err
}

// publishStored tells the player's listeners of a record that is now in the log.
func (t *turn) publishStored(record *eventlog.Record) {
	t.metrics.observeRecord(record)
	buffer := buffers.Get().(*[]byte)
	for i := range record.Events {
		*buffer = jsonout.Text((*buffer)[:0]).Event(&record.Events[i])
		t.sendLive(record.Player, *buffer)
	}
	buffers.Put(buffer)
	t.publishNotices()
}

func (t *turn) publishNotices() {
	for _, notice := range t.notices {
		t.publishLive(t.playerID, notice)
	}
	t.notices = nil
}

func (w *node) publishLive(player string, message any) {
	if body, err := json.Marshal(message); err != nil {
		w.logFault("a live message was not encoded", player, err)
	} else {
		w.sendLive(player, body)
	}
}

// sendLive does its best. A listener that misses an event sees the gap in versions.
func (w *node) sendLive(player string, body []byte) {
	if err := w.nc.Publish(w.subjects.Live(player), body); err != nil {
		w.logFault("a live message was not sent", player, err)
	}
}
