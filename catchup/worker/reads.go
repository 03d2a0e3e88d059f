package worker

import (
	"encoding/json"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/projector"
)

// concurrentSlowReads is how many players' forecasts, and reads of boards, are under way at once.
const concurrentSlowReads = 128

// serveForecast catches the player up on their turn, and looks ahead from a copy
// outside it. So no action waits for a forecast, not even the same player's.
func (w *node) serveForecast(in incoming, request wire.Request) {
	outcome, err := w.takeTurn(in, wire.Request{ID: request.ID, Action: wire.ReadState}, nil)
	switch {
	case err != nil:
		w.fail(in, request, err)
	case outcome.Refusal != nil:
		w.refuse(in, request, outcome.Refusal)
	case w.slowReads.Do(in.player, func() { w.lookAhead(in, request, outcome.Present) }) != nil:
		w.refuse(in, request, protocol.Refuse(wire.ErrUnavailable, "too many forecasts are waiting"))
	}
}

func (w *node) lookAhead(in incoming, request wire.Request, present *projector.Player) {
	// The player's earlier forecasts have been charged since this one came.
	if refusal := w.checkBudget(in, request); refusal != nil {
		w.refuseAsLimited(in, request, refusal)
		return
	}
	deadline := in.arrived.Add(requestTimeout)
	if time.Now().After(deadline) {
		w.fail(in, request, errWaitedTooLong)
		return
	}
	var outcome catchup.Outcome
	err := w.lane.run(w.ranking(in, request), deadline, func(costly func()) {
		rules := catchup.Rules{Timeline: w.timeline.current(), Costly: costly}
		outcome = catchup.Decide(rules, present, request, present.At-present.Skipped)
	})
	w.charge(in, request, outcome.Work)
	reply, _, replyErr := outcome.Reply(request)
	body, encodeErr := json.Marshal(reply)
	if err := errors.Join(err, replyErr, encodeErr); err != nil {
		w.fail(in, request, err)
		return
	}
	w.send(in, request, &reply, body)
}

// rulesReplies holds the answer to the read of the rules, which is the same for all who have them.
type rulesReplies struct{ byHash *lru.Cache[string, []byte] }

func newRulesReplies() rulesReplies {
	const revisionsInUse = 4
	byHash, _ := lru.New[string, []byte](revisionsInUse) // the size is above 0
	return rulesReplies{byHash}
}

// encode appends the reply to a request of some id.
func (r rulesReplies) encode(to jsonout.Text, id string, rules *game.Game) (jsonout.Text, error) {
	whole, isKnown := r.byHash.Get(rules.Hash)
	if !isKnown {
		text, err := rules.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if whole, err = json.Marshal(wire.Reply{Rules: rules.Hash, Game: text}); err != nil {
			return nil, err
		}
		r.byHash.Add(rules.Hash, whole)
	}
	if id == "" {
		return append(to, whole...), nil
	}
	return append(to.Raw("{").String("id", id).Raw(","), whole[1:]...), nil
}
