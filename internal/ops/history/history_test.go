package history_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/projector"
)

const source = `
game: g
contents:
  main:
    offline: {after: 10s, rate: 0.5, cap: 100s}
    currencies: {cash: {}}
    generators: {well: {start: 1, cycle: 1s, pays: {cash: 2}, cost: {cash: 10}}}
    boosts: {rain: {cost: {}, duration: 30s, effects: [{payout: 3}]}}
    timers: {chest: {cost: {}, duration: 50s, reward: {cash: 1000}}}
`

// The payout doubles at 70 s, while the player is away.
const visit = `
{"at": "0s", "action": "resume"}
{"at": "5s", "action": "buy", "item": "well"}
{"at": "5s", "action": "buy", "item": "rain"}
{"at": "5s", "action": "start", "item": "chest"}
{"at": "200s", "action": "resume"}
{"at": "201s", "action": "pause"}
`

type fixture struct {
	*testing.T
	*history.History
	snapshots *projector.Snapshots
	last      map[string]*projector.Player
}

func parse(t *testing.T, old, replacement string) *game.Game {
	g, err := game.Parse("game", []byte(strings.Replace(source, old, replacement, 1)))
	require.NoError(t, err)
	return g
}

func newFixture(t *testing.T) *fixture {
	return fixtureOf(t, game.Revision{Game: parse(t, "", "")},
		game.Revision{Game: parse(t, "cash: 2}", "cash: 4}"), At: 70_000})
}

func fixtureOf(t *testing.T, revisions ...game.Revision) *fixture {
	js := natstest.Start(t, 1).JetStream(t)
	log, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{})
	require.NoError(t, err)
	var timeline game.Timeline
	for _, revision := range revisions {
		timeline, err = catchup.Publish(t.Context(), log, timeline, revision)
		require.NoError(t, err)
	}
	f := &fixture{T: t, last: map[string]*projector.Player{}}
	f.History, err = history.Open(t.Context(), log)
	require.NoError(t, err)
	f.snapshots, err = projector.OpenSnapshots(t.Context(), js, "g", 1)
	require.NoError(t, err)
	return f
}

// play stores a script's records, after letting tamper change them.
func (f *fixture) play(player, text string, tamper func(*eventlog.Record)) {
	steps, _, err := script.Parse("script", strings.NewReader(text))
	require.NoError(f, err)
	p := &projector.Player{ID: player}
	for i, step := range steps {
		step.Request.ID = fmt.Sprint(i)
		outcome := catchup.Decide(catchup.Rules{Timeline: f.Timeline(), AllowSkip: true}, p, step.Request, step.At)
		require.Nil(f, outcome.Refusal)
		if tamper != nil {
			tamper(outcome.Record)
		}
		seq, err := f.Log.Append(f.Context(), outcome.Record, p.Seq)
		require.NoError(f, err)
		p = outcome.Next
		require.NoError(f, p.Stored(outcome.Record, seq))
	}
	f.last[player] = p
}

func (f *fixture) differences() []string {
	verdict, err := f.Verify(f.Context())
	require.NoError(f, err)
	return verdict.Differences
}

func TestStateAtAnyTime(t *testing.T) {
	f := newFixture(t)
	f.play("p", visit, nil)
	for at, cash := range map[int64]string{
		0: "0", 4999: "8", 5000: "0", 15_000: "120", 35_000: "240", 54_999: "278", 55_000: "1280", 80_000: "1350",
		199_000: "1490", 202_000: "1502",
	} {
		state, err := f.StateAt(t.Context(), "p", at)
		require.NoError(t, err)
		assert.Equal(t, []any{at, cash}, []any{state.At, state.Instances["main"].Balances["cash"].String()})
	}
	_, err := f.StateAt(t.Context(), "p", -1)
	require.ErrorIs(t, err, wire.ErrUnknownPlayer)
}

func TestExplain(t *testing.T) {
	f := newFixture(t)
	f.play("p", visit, nil)
	steps := func(version, now int64) (lines []string) {
		absence, err := f.Explain(t.Context(), "p", "", version, now)
		require.NoError(t, err)
		for _, s := range absence.Steps {
			lines = append(lines, fmt.Sprint(s.From/1000, "-", s.To/1000, " away=", s.Away, " capped=", s.Capped,
				" rain=", s.Boosts["rain"], " ", s.Earned["cash"]))
		}
		return append(lines, absence.Earned.Short())
	}
	assert.Equal(t, []string{
		"5-15 away=false capped=false rain=1 120",
		"15-35 away=true capped=false rain=1 120",
		"35-55 away=true capped=false rain=0 1040",
		"55-70 away=true capped=false rain=0 30",
		"70-115 away=true capped=false rain=0 180",
		"115-200 away=true capped=true rain=0 0",
		"1,490 cash",
	}, steps(9, 0))
	assert.Equal(t, []string{"201-211 away=true capped=false rain=0 40", "40 cash"}, steps(0, 211_000),
		"one that goes on")
	_, err := f.Explain(t.Context(), "p", "", 3, 0)
	require.ErrorContains(t, err, "no such absence")
}

func TestVerifyNamesTheFirstEventThatDiffers(t *testing.T) {
	f := newFixture(t)
	f.play("honest", visit+`{"at": "202s", "action": "skip", "duration": "1h"}`, nil)
	require.NoError(t, f.snapshots.Save(t.Context(), f.last["honest"]))
	require.Empty(t, f.differences())

	f.play("cheat", visit, func(r *eventlog.Record) {
		if r.Events[0].Version == 6 {
			r.Events[1].Produced["main"]["cash"] = amount.New(9999)
		}
	})
	differences := f.differences()
	require.Len(t, differences, 1)
	assert.Regexp(t, `^player cheat, sequence 12 .*event 7 is recorded as .*"9999".*the rules give .*"1040"`,
		differences[0])
}

func TestRebuildMendsTheSnapshotsThatVerifyFaults(t *testing.T) {
	f := newFixture(t)
	for _, player := range []string{"rich", "lost"} {
		f.play(player, visit, nil)
	}
	f.last["rich"].Instances[0].Balances["cash"] = amount.New(1e9)
	f.last["lost"].Seq = 99
	for _, p := range f.last {
		require.NoError(t, f.snapshots.Save(t.Context(), p))
	}
	assert.Regexp(t, `rich.*snapshot differs from the state after event 10.*lost.*sequence 99`,
		strings.Join(f.differences(), " "))

	totals, err := f.Rebuild(t.Context(), f.snapshots)
	require.NoError(t, err)
	assert.Equal(t, history.Totals{Players: 2, Events: 20, Snapshots: 2}, totals)
	verdict, err := f.Verify(t.Context())
	require.NoError(t, err)
	assert.Equal(t, &history.Verdict{Totals: totals, Differences: []string{}}, verdict)
}

func TestWhatIf(t *testing.T) {
	f := newFixture(t)
	f.play("buyer", `{"at": 0, "action": "resume"}`+"\n"+`{"at": "5s", "action": "buy", "item": "well"}`+"\n"+
		`{"at": "10s", "action": "buy", "item": "well"}`, nil)
	f.play("idler", `{"at": 0, "action": "resume"}`+"\n"+`{"at": "10s", "action": "pause"}`, nil)

	same, err := f.WhatIf(t.Context(), parse(t, "", ""), 0)
	require.NoError(t, err)
	assert.Zero(t, same.Affected)

	// At a quarter of the pay, the buyer affords neither well: 5 in place of 10 + 20.
	poorer, err := f.WhatIf(t.Context(), parse(t, "cash: 2}", "cash: 0.5}"), 0)
	require.NoError(t, err)
	assert.Equal(t, []history.Refusal{
		{Action: wire.Buy, Item: "well", Code: wire.ErrCannotAfford, Count: 2, Players: 1},
	}, poorer.Refused)
	cash := poorer.Earnings[0]
	assert.InDelta(t, -83.33, cash.Median, 0.01)
	assert.InDelta(t, -75, cash.P90, 0.01)
	worst, err := json.Marshal([]any{
		cash.MostAffected[0].Player, cash.MostAffected[0].Before, cash.MostAffected[0].After,
	})
	require.NoError(t, err)
	assert.JSONEq(t, `["buyer", "30", "5"]`, string(worst))
}

func TestSharesOfThePlayersAddUpToAll(t *testing.T) {
	f := newFixture(t)
	for n := range 60 {
		f.play(fmt.Sprint("p", n), visit, func(r *eventlog.Record) {
			if n%20 == 0 && r.Events[0].Version == 6 {
				r.Events[1].Produced["main"]["cash"] = amount.New(9999)
			}
		})
	}
	all := f.differences()
	require.Len(t, all, 3)
	assert.Regexp(t, `^player p0,.* player p20,.* player p40,`, strings.Join(all, " "), "in the order of the log")

	var rebuilt, verified, compared int
	var found []string
	for share := range 3 {
		f.Scope = byplayer.Scope{}
		for partition := share; partition < 64; partition += 3 {
			f.Scope.Partitions = append(f.Scope.Partitions, partition)
		}
		totals, err := f.Rebuild(t.Context(), f.snapshots)
		require.NoError(t, err)
		verdict, err := f.Verify(t.Context())
		require.NoError(t, err)
		comparison, err := f.WhatIf(t.Context(), parse(t, "", ""), 0)
		require.NoError(t, err)
		assert.Less(t, verdict.Players, 60)
		rebuilt, verified, compared = rebuilt+totals.Players, verified+verdict.Players, compared+comparison.Players
		found = append(found, verdict.Differences...)
	}
	assert.Equal(t, []int{60, 60, 60}, []int{rebuilt, verified, compared})
	assert.ElementsMatch(t, all, found)

	f.Scope = byplayer.Scope{Sample: 0.5}
	first, err := f.WhatIf(t.Context(), parse(t, "cash: 2}", "cash: 3}"), 0)
	require.NoError(t, err)
	second, err := f.WhatIf(t.Context(), parse(t, "cash: 2}", "cash: 3}"), 0)
	require.NoError(t, err)
	assert.InDelta(t, 30, first.Players, 12)
	assert.Equal(t, first, second)
}

func TestOnlyTheFirstHundredDifferencesAreKept(t *testing.T) {
	f := newFixture(t)
	for n := range 130 {
		f.play(fmt.Sprint("p", n), `{"at": 0, "action": "resume"}`, func(r *eventlog.Record) { r.Rules = "other" })
	}
	differences := f.differences()
	require.Len(t, differences, 100)
	assert.Contains(t, differences[0], "player p0,")
	assert.Contains(t, differences[99], "player p99,")
}
