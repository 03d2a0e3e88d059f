package catchup_test

import (
	"fmt"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

func lastOf(reply wire.Reply) event.Event { return reply.Events[len(reply.Events)-1] }

func TestACountStopsAtAThousandUnlessItIsATrade(t *testing.T) {
	sim := begin(t, `currencies: {cash: {start: 1e9}, logs: {max: 4001}},
		generators: {g: {cycle: 1h, pays: {}, cost: {cash: "=1"}, refund: 1},
			h: {cycle: 1h, pays: {}, cost: {cash: 1}}},
		offers: {tap: {cooldown: 1s, charges: 9000, reward: {cash: 1}}, trade: {cost: {cash: 1}, reward: {logs: 2}},
			merge: {cost: {h: 2}, reward: {g: 1}}}`)
	do(t, sim, 0, counted("buy", "h", 5000))
	requests := [][2]string{{"buy", "g"}, {"buy", "g"}, {"sell", "g"}, {"redeem", "tap"}, {"redeem", "merge"}}
	for _, request := range requests {
		assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, counted(request[0], request[1], 1001))), request)
		last := lastOf(do(t, sim, 0, counted(request[0], request[1], "max")))
		assert.Equal(t, "1000", last.Count.String(), request)
		assert.LessOrEqual(t, len(last.Steps), 1, "equal steps are written once")
	}
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, counted("redeem", "trade", 2002))))
	assert.Equal(t, "2001", lastOf(do(t, sim, 0, counted("redeem", "trade", "max"))).Count.String())
}

// The formulas are the dearest that check allows, on the largest numbers.
func TestTheCostliestActionIsWithinTheBoundOnWork(t *testing.T) {
	const file = `{game: g, contents: {main: {currencies: {x: {start: 1e3000}, cash: {}},
		offers: {o: {cooldown: 1s, charges: 1000, reward: {cash: "=1 + 0 * (1%s)"}}}}}}`
	withTerms := func(n int) string { return fmt.Sprintf(file, strings.Repeat(" + 0.9 ^ (x / 1e2995 + o)", n)) }
	terms := sort.Search(90, func(n int) bool {
		_, err := game.Parse("g", []byte(withTerms(n+1)))
		return err != nil
	})
	sim := simulateFile(t, withTerms(terms))
	decide := func(count string) catchup.Outcome {
		return catchup.Decide(sim.Rules, sim.Player, wire.Request{Action: wire.Redeem, Item: "o", Count: count}, 0)
	}
	single := decide("")
	require.Nil(t, single.Refusal)
	assert.Less(t, single.Work, int64(catchup.MaxWork/2))
	most := decide("max")
	require.NotNil(t, most.Refusal)
	assert.Contains(t, most.Refusal.Message, "ask for fewer")
	assert.Less(t, most.Work, catchup.MaxWork+single.Work)
}

func TestAnEffectsFormulaIsWorkedOutOnlyWhenWhatItReadsChanges(t *testing.T) {
	sim := begin(t, `currencies: {cash: {start: 100}, stars: {start: 2}},
		effects: [{payout: "=1`+strings.Repeat(" + stars ^ 0.3", 20)+`"}],
		generators: {g: {start: 1, cycle: 1s, pays: {cash: 1}, cost: {cash: 1}}}, upgrades: {u: {cost: {}}}`)
	work := func(request wire.Request) int64 { return catchup.Decide(sim.Rules, sim.Player, request, 5000).Work }
	assert.Less(t, work(wire.Request{Action: wire.Buy, Item: "g"}), int64(50))
	assert.Less(t, work(wire.Request{Action: wire.Buy, Item: "u"}), int64(50))
	assert.Greater(t, work(wire.Request{Action: wire.Grant, Items: amount.Map{"stars": amount.New(1)}}), int64(1000))
}

func TestForecastsOfFormulasAndSchedules(t *testing.T) {
	sim := begin(t, `currencies: {cash: {}}, generators: {g: {start: 1, cycle: 1s, pays: {cash: 1}}},
		offers: {
			late: {when: "=sqrt(run(cash)) >= 10", cost: {cash: "=200 * rate(cash)"}},
			sale: {cost: {cash: 5000}, schedule: {start: 1970-01-01T00:00, duration: 1h, every: 1d}},
			dream: {cost: {cash: 1e30}, schedule: {start: 1970-01-01T00:00, duration: 1m, every: 2m}},
			narrow: {when: "=cash > 5 and cash < 9"}}`)
	forecast := func(at int64, item string) wire.Reply { return send(t, sim, at, act("forecast", item)) }
	assert.Equal(t, 200*duration.Second, *forecast(0, "late").Forecast.At)
	assert.Equal(t, duration.Day, *forecast(0, "sale").Forecast.At)
	assert.Nil(t, forecast(0, "dream").Forecast.At)
	assert.Equal(t, wire.ErrWrongItem, codeOf(forecast(0, "narrow")))
	assert.EqualValues(t, 7000, *forecast(7000, "narrow").Forecast.At)
}

func TestAGoalCountsFromTheRulesThatAskForIt(t *testing.T) {
	const file = `{game: g, contents: {main: {currencies: {cash: {}},
		generators: {g: {start: 1, cycle: 1s, pays: {cash: 1}}}, goals: {q: %s}}}}`
	sim := changing(t, fmt.Sprintf(file, "{count: {g: 9}}"), fmt.Sprintf(file, "{since: {earned: {cash: 10}}}"), 5000)
	do(t, sim, 0, resume)
	assert.Equal(t, "0.4", mainOf(play(t, sim, read(9000))).ActiveGoals["q"].Progress.String())
	assert.EqualValues(t, 15_000, *do(t, sim, 0, act("forecast", "q")).Forecast.At)
}

func TestRenamingKeepsRunsStreaksMissionsAndDraws(t *testing.T) {
	const file = `{game: g, contents: {main: {currencies: {cash#: {@cash}, ruby: {}},
		generators: {g#: {@g start: 1, cycle: 1s, pays: {cash#: 1}, drops: [{one_in: 1000, reward: {ruby: 0}}]}},
		tables: {t#: {@t entries: [{}, {weight: 0, within: 9}]}},
		goals: {q#: {@q since: {earned: {cash#: 100}, done: {o#: 9}}}},
		offers: {o#: {@o daily_limit: 9, reset: [cash#], reward: {t#: 1, ruby: "=streak + run(cash#)"}}}}}}`
	before := strings.NewReplacer("#", "", "@cash", "", "@g", "", "@t", "", "@q", "", "@o", "").Replace(file)
	after := strings.NewReplacer("#", "2", "@cash", "was: cash", "@g", "was: g,", "@t", "was: t,", "@q", "was: q,",
		"@o", "was: o,").Replace(file)
	sim := changing(t, before, after, 6000)
	do(t, sim, 0, resume)
	do(t, sim, 5000, act("redeem", "o"))
	in := mainOf(do(t, sim, 8000, resume))
	assert.Equal(t, "4", in.Rewards["o2"]["ruby"].String())
	assert.Equal(t, wire.Table{Draws: 1, Within: []int64{0, 8}}, in.Tables["t2"])
	assert.Equal(t, "8 cash2 1 o2", in.ActiveGoals["q2"].Earned.Short()+" "+in.ActiveGoals["q2"].Done.Short())
	assert.Equal(t, "8 main.g2", sim.Player.Chance.Cycles.Short())
	assert.Equal(t, snapshotOf(t, sim.Player),
		snapshotOf(t, replay(t, sim.Rules.Timeline, &projector.Player{ID: "player"}, sim.Log)))
}

func TestALateWasTakesOverWhatIsUntouched(t *testing.T) {
	const file = `{game: g, currencies: {%s},
		contents: {main: {currencies: {%s}, generators: {%s cycle: 1h, pays: {}}}}}}`
	sim := changing(t, fmt.Sprintf(file, "gem: {}", "tok: {}, kept: {}", "mill: {"),
		fmt.Sprintf(file, "gem2: {}", "tok2: {start: 2}, kept2: {}", "mill2: {"), 1)
	late := fmt.Sprintf(file, "gem2: {was: gem}", "tok2: {start: 2, was: tok}, kept2: {was: kept}",
		"mill2: {was: mill,")
	sim.Rules.Timeline = append(sim.Rules.Timeline, changing(t, late, late, 3).Rules.Timeline[1])
	do(t, sim, 0, `{"action": "grant", "items": {"gem": 3, "tok": 9, "kept": 4, "mill": 5}}`)
	do(t, sim, 2, `{"action": "grant", "items": {"kept2": 1}}`)
	reply := do(t, sim, 4, resume)
	assert.Equal(t, "3 gem2 1 kept2, 9 tok2", reply.State.Balances.Short()+" "+balances(reply))
	assert.Equal(t, "5", mainOf(reply).Generators["mill2"].Count.String())
}

func TestATimerWhoseStoreWasFullThroughoutIsNoNews(t *testing.T) {
	const drips = `currencies: {ore: {max: 10}},
		timers: {drip: {duration: 10m, repeat: true, autostart: true, reward: {ore: 1}}}`
	idle := func(content string) []string {
		return lastOf(do(t, begin(t, content), 8*duration.Hour, resume)).Report.Idle
	}
	assert.Equal(t, []string{"drip"}, idle(drips+", generators: {g: {start: 1, cycle: 1s, pays: {ore: 1}}}"))
	assert.Empty(t, idle(drips))
}
