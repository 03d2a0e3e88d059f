package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

// evidence is all that is known of one player after a run.
type evidence struct {
	player  string
	history []operation
	log     []*eventlog.Entry
	final   *wire.State
}

// verdict holds the violations by kind, and the totals.
type verdict struct {
	violations map[string][]string
	totals     map[string]int
}

func (v *verdict) fail(kind, format string, args ...any) {
	v.violations[kind] = append(v.violations[kind], fmt.Sprintf(format, args...))
}

func (v *verdict) check(e *evidence) {
	stored := map[string]int{}
	for _, entry := range e.log {
		if !isFromTheBoards(entry) {
			stored[entry.ID]++
		}
	}
	v.checkOnce(e, maps.Clone(stored))
	v.checkExpirations(e)
	v.checkLinearizable(e, stored)
	v.checkReplay(e)
}

func (v *verdict) checkOnce(e *evidence, stored map[string]int) {
	delete(stored, "")
	for _, op := range e.history {
		id := op.request.ID
		switch n := stored[id]; {
		case op.err != nil && !op.refused():
			v.fail("unsettled", "%s: %v", e.player, op.err)
		case id == "":
			v.totals["reads"]++
		case op.err == nil && n == 1:
			v.totals["acknowledged actions"]++
			v.totals["batches"] += min(len(op.request.Actions), 1)
		case op.err != nil && n == 0:
			v.totals["refusals"]++
		case op.err != nil && n == 1 && op.severalSendings:
			// A refusal is not remembered, so another sending of the request may still be accepted.
			v.totals["refused, but another sending was accepted"]++
		default:
			v.fail("once", "%s: request %s (%v) is in the log %d times", e.player, id, op.err, n)
		}
		if op.severalSendings {
			v.totals["retried requests"]++
		}
		delete(stored, id)
	}
	if len(stored) > 0 {
		v.fail("once", "%s: nobody sent %v", e.player, stored)
	}
}

// checkClaims requires that each transaction that was asked for has paid one player, once.
func (v *verdict) checkClaims(all []*evidence) {
	payments := map[string]int{}
	for _, e := range all {
		for _, op := range e.history {
			payments[op.request.Transaction] += 0
		}
		for _, entry := range e.log {
			payments[entry.Events[len(entry.Events)-1].Transaction]++
		}
	}
	delete(payments, "")
	v.totals["transactions"] = len(payments)
	if maps.DeleteFunc(payments, func(_ string, n int) bool { return n == 1 }); len(payments) > 0 {
		v.fail("claims", "these have not paid once: %v", payments)
	}
}

func (v *verdict) checkExpirations(e *evidence) {
	type end struct {
		item string
		at   int64
	}
	owed := map[end]int64{}
	for _, entry := range e.log {
		for _, ev := range entry.Events {
			switch {
			case ev.At > entry.Stored.Add(10*time.Second).UnixMilli():
				v.fail("clock", "%s: event %d lies in the future", e.player, ev.Version)
			case ev.Type == event.Started:
				owed[end{ev.Item, ev.At + 500}]++
			case ev.Type == event.Bought && ev.Item == "rush":
				owed[end{ev.Item, ev.At + 900}]++
			case ev.Type == event.TimerExpired || ev.Type == event.BoostExpired:
				owed[end{ev.Item, ev.At}] -= ev.Count.Units().Int64()
				v.totals["expirations"]++
			}
		}
	}
	maps.DeleteFunc(owed, func(_ end, n int64) bool { return n == 0 })
	if len(owed) > 0 {
		v.fail("expirations", "%s: missing (+) or doubled (-): %v", e.player, owed)
	}
}

type holdings struct{ tokens, gadgets int64 }

func holdingsOf(s *wire.State) holdings {
	return holdings{
		s.Balances["tokens"].Units().Int64(), s.Instances["main"].Generators["gadget"].Count.Units().Int64(),
	}
}

var model = porcupine.Model{
	Init: func() any { return holdings{} },
	Step: func(state, input, _ any) (bool, any) {
		h, op := state.(holdings), input.(operation)
		switch {
		case op.request.Action == wire.Grant || op.request.Action == wire.Batch:
			for _, grant := range append([]wire.Request{op.request}, op.request.Actions...) {
				h.tokens += grant.Items["tokens"].Units().Int64()
			}
		case op.request.Item == "gadget" && op.err != nil:
			return h.tokens < gadgetPrice, h
		case op.request.Item == "gadget":
			h = holdings{h.tokens - gadgetPrice, h.gadgets + 1}
		case op.request.Action == wire.ReadState && op.err != nil:
			return h == holdings{}, h
		}
		// A duplicate's state is from later than its effect.
		shows := op.err == nil && op.reply != nil && !op.reply.Duplicate
		return h.tokens >= 0 && (!shows || holdingsOf(op.reply.State) == h), h
	},
}

func (v *verdict) checkLinearizable(e *evidence, stored map[string]int) {
	var operations []porcupine.Operation
	for _, op := range e.history {
		called := op.called.UnixNano()
		if op.err == nil || op.refused() {
			operations = append(operations, porcupine.Operation{Input: op, Call: called, Return: op.ended.UnixNano()})
		}
		if op.err != nil && op.request.ID != "" && stored[op.request.ID] > 0 { // it took effect at a time unknown
			operations = append(operations, porcupine.Operation{
				Input: operation{request: op.request}, Call: called, Return: math.MaxInt64,
			})
		}
	}
	if result := porcupine.CheckOperationsTimeout(model, operations, time.Minute); result != porcupine.Ok {
		v.fail("linearizable", "%s: %s", e.player, result)
	}
}

func (v *verdict) checkReplay(e *evidence) {
	rules, p := catchup.Rules{Timeline: game.Timeline{{Game: chaosGame()}}}, &projector.Player{ID: e.player}
	for _, entry := range e.log {
		if err := catchup.Fold(rules.Timeline, p, entry); err != nil {
			v.fail("replay", "%v", err)
			return
		}
	}
	if e.final == nil {
		v.fail("unsettled", "%s has no state", e.player)
		return
	}
	replayed := catchup.Decide(rules, p, wire.Request{Action: wire.ReadState}, e.final.At).Present.State()
	if live, again := asJSON(e.final), asJSON(replayed); live != again {
		v.fail("replay", "%s is %s, and a replay gives %s", e.player, live, again)
	}
}

func asJSON(s *wire.State) string {
	text, _ := json.Marshal(s)
	return string(text)
}
