package catchup_test

import (
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// epoch is when drawn histories begin. A day ends in the middle of most.
const epoch = duration.Day - 100

// history is a timeline and a script, which ends with a read.
type history struct {
	timeline game.Timeline
	steps    []script.Step
}

// drawHistory draws up to so many changes of rules. They may return to earlier
// rules, share a millisecond, or withdraw one another.
func drawHistory(t *rapid.T, changes int) history { return drawHistoryOf(t, changes, drawGame) }

func drawHistoryOf(t *rapid.T, changes int, drawGame func(*rapid.T) *game.Game) history {
	h := history{timeline: game.Timeline{{Game: drawGame(t)}}}
	for range roll(t, changes+1) {
		next := game.Revision{
			Game: pick(t, h.timeline...).Game,
			At:   max(epoch, h.timeline[len(h.timeline)-1].At) + pick[int64](t, 20, 0, 3, 50, 100, -10),
		}
		if chance(t, 70) {
			next.Game = drawGame(t)
		}
		require.NoError(t, h.timeline.Admits(next.Game))
		t.Logf("revision %d at %d: %s", len(h.timeline)+1, next.At, next.Game.Hash)
		h.timeline = append(h.timeline, next)
	}
	sim, at := simulate(h.timeline), epoch
	for i := range 10 + roll(t, 35) {
		at += pick[int64](t, 0, 0, 1, 2, 3, 5, 5, 10, 20, 47)
		// Most steps get a few tries at being accepted, or little would ever happen.
		var request wire.Request
		for range pick(t, 1, 6, 6, 6) {
			request = drawRequest(t, h.timeline.Game(h.timeline.InForce(at)))
			outcome := catchup.Decide(sim.Rules, sim.Player, request, at)
			if outcome.Record != nil && slices.ContainsFunc(outcome.Record.Events, isTooManyForTheModel) {
				request.Count = "3"
			}
			if outcome.Refusal == nil {
				break
			}
		}
		request.ID = strconv.Itoa(i)
		t.Logf("at %d: %s", at, encode(t, request))
		h.steps = append(h.steps, script.Step{At: at, Request: request})
		play(t, sim, h.steps[i])
	}
	h.steps = append(h.steps, read(at+pick[int64](t, 0, 60)))
	return h
}

func isTooManyForTheModel(e event.Event) bool {
	return e.Type == event.Redeemed && e.Count.Cmp(amount.New(40)) > 0 ||
		e.Type == event.Bought && e.Count.Cmp(amount.New(200)) > 0
}

var drawnActions = slices.Concat(
	slices.Repeat([]wire.Action{wire.Buy, wire.Buy, wire.Start, wire.Collect, wire.Redeem}, 3),
	[]wire.Action{wire.Redeem, wire.Award, wire.Award, wire.Finish, wire.Finish, wire.Revoke, wire.Pause},
	[]wire.Action{wire.Redeem, wire.Redeem, wire.Sell, wire.Sell},
	[]wire.Action{
		wire.Grant, wire.Grant, wire.Stop, wire.Stop, wire.Resume, wire.Pause, wire.Prestige, wire.Open, wire.Close,
		wire.Skip, wire.ReadState,
	},
)

func drawRequest(t *rapid.T, g *game.Game) wire.Request {
	r := wire.Request{Action: pick(t, drawnActions...), Instance: pick(t, "", "", "main", "main", "side", "extra")}
	ids := slices.Sorted(g.Contents[0].ItemIDs())
	owned := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return id[0] == 'o' || id[0] == 'q' || id[0] == 'x' && r.Action == wire.Revoke
	})
	// item favours the ids that start with one of the letters.
	item := func(letters ...string) string {
		if chance(t, 10) {
			return pick(t, ids...)
		}
		return pick(t, letters...) + pick(t, "1", "1", "2", "3")
	}
	switch r.Action {
	case wire.Buy:
		r.Item, r.Count = item("g", "g", "u", "u", "b", "b", "b", "f", "d"),
			pick(t, "", "", "1", "2", "5", wire.CountMax)
	case wire.Start:
		r.Item = item("g", "t", "r", "r", "f")
	case wire.Sell:
		r.Item, r.Count = item("g"), pick(t, "", "2", wire.CountMax)
	case wire.Redeem:
		r.Item, r.Count = item("o"), pick(t, "", "", "2", "5", wire.CountMax)
	case wire.Award:
		r.Item = item("o")
	case wire.Stop:
		r.Item = item("t", "t", "r", "f", "d")
	case wire.Finish:
		r.Item = item("t")
	case wire.Collect:
		r.Item = item("g")
	case wire.Grant, wire.Revoke:
		r.Items = amount.Map{pick(t, owned...): amount.New(pick[int64](t, 1, 2, 30)), pick(t, owned...): amount.New(1)}
	case wire.Open:
		r.Content, r.Instance = pick(t, "main", "side"), pick(t, "extra", "extra", "side")
	case wire.Skip:
		r.Instance, r.Duration = "", pick[int64](t, 1, 10, 35)
	case wire.ReadState:
		r.Instance = ""
	}
	return r
}
