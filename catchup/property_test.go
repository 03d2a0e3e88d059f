package catchup_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	past "github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/projector"
)

const maxChanges = 3

// answer is the part of a reply that does not depend on how events are grouped.
type answer struct {
	Code    wire.Code
	Missing amount.Map `json:",omitempty"`
	Report  *event.Report
	State   *wire.State
}

func answerOf(reply wire.Reply) answer {
	a := answer{Code: codeOf(reply), State: reply.State}
	if a.State != nil {
		a.State.Version = 0
	}
	if reply.Error != nil {
		a.Missing = reply.Error.Missing
	}
	for _, e := range reply.Events {
		a.Report = cmp.Or(e.Report, a.Report)
	}
	return a
}

func requireSame(t *rapid.T, want, got any, where ...any) {
	if w, g := encode(t, want), encode(t, got); w != g {
		require.JSONEq(t, w, g, where...)
	}
}

func TestAnySplitGivesTheSameState(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		straight, split, at := simulate(h.timeline), simulate(h.timeline), epoch
		for i, step := range h.steps {
			for range roll(t, 4) {
				at += int64(roll(t, int(step.At-at)+1))
				switch pick(t, "expire", "expire", "read", "snapshot") {
				case "expire":
					t.Logf("expire at %d", at)
					expire(t, split, at)
				case "read":
					play(t, split, read(at))
				case "snapshot":
					split.Player = restored(t, h.timeline, split.Player)
				}
			}
			at = step.At
			requireSame(t, answerOf(play(t, straight, step)), answerOf(play(t, split, step)), "step %d", i)
		}
	})
}

func TestACatchUpInPartsEqualsAWholeOne(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		whole, parted := simulate(h.timeline), simulate(h.timeline)
		bounded := parted.Rules
		bounded.MostWork = pick(t, int64(3), 60, 600)
		for i, step := range h.steps {
			for {
				outcome := catchup.Decide(bounded, parted.Player, wire.Request{Action: wire.ReadState}, step.At)
				if !outcome.IsPart {
					break
				}
				require.NoError(t, past.Agrees(h.timeline, parted.Player, outcome.Record))
				require.NoError(t, parted.Store(outcome.Record, outcome.Next))
			}
			requireSame(t, answerOf(play(t, whole, step)), answerOf(play(t, parted, step)), "step %d", i)
		}
		requireSame(t, parted.Player, replay(t, h.timeline, &projector.Player{ID: parted.Player.ID}, parted.Log))
	})
}

func TestCatchUpEqualsTheMillisecondLoop(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, 0)
		sim, m := simulate(h.timeline), newModel(h.timeline[0].Game)
		for i, step := range h.steps {
			var want answer
			want.Code, want.Report = m.play(step)
			if want.Code == accepted {
				want.State = m.state()
			}
			want.Missing = m.missing.all()
			got := answerOf(play(t, sim, step))
			if got.Report != nil { // the model makes no events; TestAReportAccountsForEveryChange has these
				report := *got.Report
				report.Gained, report.Lost, report.Made = nil, nil, nil
				report.Goals, report.Ended, report.Grants, report.Idle = nil, nil, nil, nil
				got.Report = &report
			}
			if got.State != nil { // TestNetIsWhatASecondChanges has this
				for id, in := range got.State.Instances {
					in.Net = nil
					got.State.Instances[id] = in
				}
			}
			requireSame(t, want, got, "step %d", i)
		}
	})
}

// playWithTimers plays a history while a timer service looks in now and then.
func playWithTimers(t *rapid.T, h history, afterStep func(*script.Simulation)) *script.Simulation {
	sim := simulate(h.timeline)
	for _, step := range h.steps {
		if chance(t, 30) {
			expire(t, sim, step.At-int64(roll(t, 5)))
		}
		play(t, sim, step)
		afterStep(sim)
	}
	return sim
}

func TestSnapshotAndTailEqualReplayAndLivePlayer(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		var snapshots []*projector.Player
		sim := playWithTimers(t, h, func(sim *script.Simulation) { snapshots = append(snapshots, sim.Player) })
		snapshot := restored(t, h.timeline, pick(t, snapshots...))
		for name, p := range map[string]*projector.Player{
			"full replay":       replay(t, h.timeline, &projector.Player{ID: sim.Player.ID}, sim.Log),
			"snapshot and tail": replay(t, h.timeline, snapshot, sim.Log[snapshot.Seq:]),
		} {
			requireSame(t, sim.Player, p, name)
			if p.Version > 0 { // the state also shows the cached rates and prices
				requireSame(t, sim.Player.State(), p.State(), name)
				direct, err := p.AppendState(nil)
				require.NoError(t, err)
				require.JSONEq(t, encode(t, p.State()), string(direct), "the state as a worker encodes it")
			}
		}
	})
}

// ledger sums events by "instance/currency", with no instance for a shared one.
type ledger struct {
	sums exactAmounts
	last event.Event
}

func (l *ledger) book(instance string, amounts amount.Map, sign int64) {
	for id, n := range amounts {
		key := instance + "/" + id
		if id == "gems" || id == "keys" || id == "vip" {
			key = "/" + id
		}
		l.sums.add(key, mul(rat(n), whole(sign)))
	}
}

func (l *ledger) post(t *rapid.T, e event.Event) {
	require.Equal(t, l.last.Version+1, e.Version)
	require.GreaterOrEqual(t, e.At, l.last.At)
	l.last = e
	for instance, produced := range e.Produced {
		l.book(instance, produced, 1)
	}
	for instance, consumed := range e.Consumed {
		l.book(instance, consumed, -1)
	}
	l.book(e.Instance, e.Gained, 1)
	l.book(e.Instance, e.Spent, -1)
	l.book(e.Instance, e.Lost, -1)
}

func TestEventsSumToEveryBalance(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		events, posted := ledger{sums: exactAmounts{}}, 0
		playWithTimers(t, drawHistory(t, maxChanges), func(sim *script.Simulation) {
			for ; posted < len(sim.Log); posted++ {
				for _, e := range sim.Log[posted].Events {
					events.post(t, e)
				}
			}
			balances := ledger{sums: exactAmounts{}}
			balances.book("", sim.Player.Balances, 1)
			for _, in := range sim.Player.Instances {
				balances.book(in.ID, in.Balances, 1)
			}
			requireSame(t, balances.sums.aboveZero(), events.sums.aboveZero())
			require.Equal(t, sim.Player.Version, events.last.Version)
		})
	})
}

func TestAReportAccountsForEveryChange(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, 0)
		sim, content := simulate(h.timeline), h.timeline[0].Game.Contents[0]
		resume := func(at int64) wire.Reply {
			return play(t, sim, script.Step{At: at, Request: wire.Request{Action: wire.Resume}})
		}
		holdings := func(state *wire.State) (all amount.Map) {
			in := state.Instances[content.ID]
			all.AddAll(state.Balances)
			all.AddAll(in.Balances)
			for id, g := range in.Generators {
				all.Add(id, g.Count)
			}
			return all
		}
		want := holdings(resume(epoch).State)
		for _, step := range h.steps {
			isElsewhere := step.Request.Instance != "" && step.Request.Instance != content.ID
			if isElsewhere || fromBackend(step.Request.Action) || step.Request.Action == wire.Skip {
				play(t, sim, step)
				continue
			}
			reply := resume(step.At)
			report, got := answerOf(reply).Report, holdings(reply.State)
			for _, gain := range []amount.Map{report.Earned, report.Gained, report.Made} {
				want.AddAll(gain)
			}
			got.AddAll(report.Lost)
			got.AddAll(report.Consumed)
			for id := range content.ItemIDs() {
				if kind := content.Item(id).Kind(); kind == "generator" || strings.HasSuffix(kind, "currency") {
					require.Equal(t, want[id].String(), got[id].String(), "%s at %d", id, step.At)
				}
			}
			play(t, sim, step)
			want = holdings(resume(step.At).State)
		}
	})
}

func TestBuyingAtOnceEqualsSinglePurchases(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		cost := amountOf(big.NewRat(rapid.Int64Range(1, 1e9).Draw(t, "cost"), 1e6))
		growth := pick(t, amount.New(1), amountOf(big.NewRat(rapid.Int64Range(1e6, 3e6).Draw(t, "growth"), 1e6)))
		g := rulesOf(t, fmt.Sprintf(`currencies: {cash: {start: 1e300}, wood: {start: 1e300}},
			generators: {mine: {start: %d, cycle: 1s, pays: {cash: 1}, milestones: [{at: 9, effects: [{speed: 2}]}],
				<<: &price {cost: {cash: %s, wood: 0.000001}, growth: %s}}},
			upgrades: {drill: {<<: *price, max_level: 50, effects: [{payout: 1.1}]},
				coupon: {max_level: 9, effects: [{target: [mine, drill], cost: %s}]}}`,
			pick(t, 0, 1, 95, 400), cost, growth, pick(t, "0.9", "0.333333", "0.000001")))
		bulk, singles := script.NewSimulation(g), script.NewSimulation(g)
		for range roll(t, 4) {
			do(t, bulk, 0, `{"action": "grant", "items": {"coupon": 1}}`)
			do(t, singles, 0, `{"action": "grant", "items": {"coupon": 1}}`)
		}
		buy, n := `{"action": "buy", "item": "`+pick(t, "mine", "drill")+`", "count": `, 1+roll(t, 30)
		var last wire.Reply
		for range n {
			last = do(t, singles, 0, buy+"1}")
		}
		requireSame(t, answerOf(last), answerOf(do(t, bulk, 0, buy+strconv.Itoa(n)+"}")))
	})
}

func TestABulkPurchaseCostsWhatSinglesDoInAnyGame(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, 1)
		sim := simulate(h.timeline)
		for _, step := range h.steps {
			buy, n := wire.Request{Action: wire.Buy, Item: pick(t, "g1", "g2", "g3", "u1", "u2")}, pick(t, 2, 3, 6)
			bulk, singles := fork(sim), fork(sim)
			var want, got amount.Map
			var events []event.Event
			for range n {
				reply := play(t, singles, script.Step{At: step.At, Request: buy})
				want.AddAll(spent(reply))
				events = append(events, reply.Events...)
			}
			// A count waits with missions until its end, where singles may earn a discount on the way.
			hasMission := slices.ContainsFunc(events, func(e event.Event) bool {
				goal, ok := singles.Player.Rules.Contents[0].Item(e.Item).(*game.Goal)
				return ok && (goal.When != nil || !goal.Since.IsZero())
			})
			buy.Count = strconv.Itoa(n)
			if reply := play(t, bulk, script.Step{At: step.At, Request: buy}); reply.Error == nil && !hasMission {
				got.AddAll(spent(reply))
				requireSame(t, want, got, "%d of %s at %d", n, buy.Item, step.At)
			}
			play(t, sim, step)
		}
	})
}

// fork returns a simulation that goes on from where another is.
func fork(sim *script.Simulation) *script.Simulation {
	return &script.Simulation{Rules: sim.Rules, Player: sim.Player, Log: slices.Clip(sim.Log)}
}

func spent(reply wire.Reply) (sum amount.Map) {
	for _, e := range reply.Events {
		sum.AddAll(e.Spent)
	}
	return sum
}
