package catchup_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

func mainOf(reply wire.Reply) wire.Instance { return reply.State.Instances["main"] }

func act(action, item string) string { return fmt.Sprintf(`{"action": %q, "item": %q}`, action, item) }

// begin has a player resume a game of one content at time 0.
func begin(t require.TestingT, content string) *script.Simulation {
	sim := script.NewSimulation(rulesOf(t, content))
	do(t, sim, 0, resume)
	return sim
}

func simulateFile(t *testing.T, source string) *script.Simulation {
	g, err := game.Parse("game.yaml", []byte(source))
	require.NoError(t, err)
	return script.NewSimulation(g)
}

func TestAGoalTakesHoldWhileAway(t *testing.T) {
	sim := begin(t, mine("1s", 1)+", goals: {rich: {earned: {cash: 100}, effects: [{payout: 2}]}}")
	reply := do(t, sim, 200_000, resume)
	assert.Equal(t, "300 cash", balances(reply))
	assert.Equal(t, []string{"goal_reached 100000", "resumed 200000"}, happenings(reply))
}

func TestADayInNewYorkWhenTheClocksGoBack(t *testing.T) {
	sim := simulateFile(t, `{game: ads, timezone: America/New_York, contents: {main: {
		currencies: {cash: {}}, offers: {ad: {backend: true, daily_limit: 6, reward: {cash: 1}}}}}}`)
	first := time.Date(2026, 11, 1, 4, 0, 0, 0, time.UTC).UnixMilli()
	next := first + 25*duration.Hour
	accepts := func(at int64) (n int) {
		for ; n < 10 && send(t, sim, at, act("award", "ad")).Error == nil; n++ {
			assert.Equal(t, wire.ErrNotForSale, codeOf(send(t, sim, at, act("redeem", "ad"))))
		}
		return n
	}
	assert.Equal(t, 6, accepts(first-1))
	assert.Equal(t, 6, accepts(first))
	for at := first; at < next; at += duration.Hour {
		assert.Zero(t, accepts(at))
	}
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, next-1, act("award", "ad"))))
	assert.Equal(t, wire.Offer{Ready: next, Left: new(int64(0)), Resets: next, Redeemed: amount.New(12), Streak: 2},
		mainOf(play(t, sim, read(next-1))).Offers["ad"])
	assert.Equal(t, 6, accepts(next))
}

func TestAWarpMovesNoBoostOrTimer(t *testing.T) {
	sim := begin(t, mine("1s", 1)+`, offline: {rate: 0.5, cap: 1m}, offers: {warp: {warp: 1h}},
		boosts: {ad: {cost: {}, duration: 10s, effects: [{payout: 2}]}},
		timers: {build: {duration: 1m, autostart: true}}`)
	before := mainOf(do(t, sim, 0, act("buy", "ad")))
	after := mainOf(do(t, sim, 0, act("redeem", "warp")))
	assert.Equal(t, "7,200 cash", after.Earned.Short())
	assert.Equal(t, before.Boosts, after.Boosts)
	assert.Equal(t, before.Timers, after.Timers)
}

func TestAnAbsenceIsDoubledOnce(t *testing.T) {
	sim := begin(t, mine("1s", 1)+", offers: {twice: {double: true}}")
	twice := act("redeem", "twice")
	assert.Equal(t, wire.ErrNothingToDouble, codeOf(send(t, sim, 1000, twice)))
	assert.Equal(t, "600 cash", mainOf(do(t, sim, 600_000, resume)).LastAbsence.Short())
	assert.Equal(t, "1,201 cash", balances(do(t, sim, 601_000, twice)))
	assert.Equal(t, wire.ErrNothingToDouble, codeOf(send(t, sim, 602_000, twice)))
	assert.Equal(t, "2,001 cash", balances(do(t, sim, 1_001_000, twice)), "the absence that this very action ends")
	assert.Equal(t, wire.ErrNothingToDouble, codeOf(send(t, sim, 1_001_000, twice)))
}

func TestPayingToFinish(t *testing.T) {
	sim := begin(t, `currencies: {cash: {start: 20}, wood: {}},
		timers: {build: {duration: 8h, autostart: true, reward: {wood: 1}, finish: {cost: {cash: 1}, per: 30m}}}`)
	reply := do(t, sim, 30*duration.Minute-1, act("finish", "build"))
	assert.Equal(t, "4 cash, 1 wood", balances(reply))
	assert.Equal(t, []string{"finished 1799999", "timer_expired 1799999"}, happenings(reply))
}

func TestAGroupAdds(t *testing.T) {
	sim := begin(t, mine("1s", 1)+`, groups: [ads], upgrades: {
		triple: {max_level: 3, effects: [{payout: 3, group: ads}]}, double: {effects: [{payout: 2, group: ads}]}}`)
	do(t, sim, 0, `{"action": "grant", "items": {"triple": 3, "double": 1}}`)
	assert.Equal(t, "11 cash", balances(do(t, sim, 1000, resume)))
}

func TestARefillWaitsWhileFull(t *testing.T) {
	sim := begin(t, `currencies: {energy: {start: 5, max: 5}}, offers: {play: {cost: {energy: 1}}},
		timers: {rest: {duration: 60s, refill: true, autostart: true, reward: {energy: 1}}}`)
	do(t, sim, 59_000, act("redeem", "play"))
	for at, want := range map[int64]string{60_000: "4 energy", 118_999: "4 energy", 119_000: "5 energy"} {
		assert.Equal(t, want, balances(play(t, sim, read(at))), at)
	}
	assert.Empty(t, mainOf(play(t, sim, read(119_000))).Timers)
}

func TestWhatIsLockedIsRefusedWithWhatIsMissing(t *testing.T) {
	sim := simulateFile(t, `{game: stages, contents: {
		main: {`+mine("1s", 1)+`, upgrades: {drill: {cost: {}, requires: {mine: 3, cash: 10}}}},
		moon: {requires: {main.drill: 1}}}}`)
	const land = `{"action": "resume", "instance": "moon"}`
	do(t, sim, 0, resume)
	for body, missing := range map[string]string{act("buy", "drill"): "6 cash, 2 mine", land: "1 main.drill"} {
		reply := send(t, sim, 4000, body)
		require.Equal(t, wire.ErrLocked, codeOf(reply))
		assert.Equal(t, missing, reply.Error.Missing.Short())
	}
	do(t, sim, 10_000, `{"action": "grant", "items": {"mine": 2}}`)
	do(t, sim, 10_000, act("buy", "drill"))
	do(t, sim, 10_000, land)
}

func TestAnEventEndsForAPlayerWhoIsAway(t *testing.T) {
	sim := simulateFile(t, `{game: fair, currencies: {gems: {}, dust: {}}, contents: {main: {}, weekend: {
		schedule: {start: 1970-01-03T00:00, duration: 48h, every: 7d},
		currencies: {gold: {}}, generators: {pan: {start: 1, cycle: 1h, pays: {gold: 1, dust: 1}}},
		final: [{earned: {gold: 48}, reward: {gems: 5}}, {earned: {gold: 49}, reward: {gems: 100}}]}}}`)
	const join, day = `{"action": "resume", "instance": "weekend"}`, duration.Day
	assert.Equal(t, wire.ErrNotOpen, codeOf(send(t, sim, 2*day-1, join)))
	do(t, sim, 2*day, join)
	assert.Equal(t, wire.ErrNotOpen, codeOf(send(t, sim, 4*day, join)))
	reply := do(t, sim, 30*day, join)
	assert.Equal(t, fmt.Sprint("ended ", 4*day), happenings(reply)[0])
	assert.Equal(t, "48 dust, 5 gems", reply.State.Balances.Short())
	assert.Equal(t, "0 gold", reply.State.Instances["weekend"].Balances.Short(), "a fresh instance")
	assert.Equal(t, "49 dust, 5 gems", do(t, sim, 30*day+duration.Hour, join).State.Balances.Short())
}

func TestAForecastAcrossTheEndOfABoost(t *testing.T) {
	sim := begin(t, mine("1s", 1)+`, upgrades: {drill: {cost: {cash: 100}}},
		boosts: {ad: {cost: {}, duration: 10500ms, effects: [{speed: 3}]}}`)
	do(t, sim, 0, act("buy", "ad"))
	const due = 79_000 // 31.5 cycles under the boost, and 68.5 after it
	assert.Equal(t, &wire.Forecast{When: wire.WhenAffordable, At: new(int64(due))},
		do(t, sim, 0, act("forecast", "drill")).Forecast)
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, due-1, act("buy", "drill"))))
	do(t, sim, due, act("buy", "drill"))
}

func TestAForecastKnowsThatARedemptionEndsAnAbsence(t *testing.T) {
	sim := begin(t, mine("1s", 1)+", offers: {twice: {double: true}}")
	assert.Equal(t, new(5*duration.Minute), do(t, sim, 0, act("forecast", "twice")).Forecast.At)
	const present = `{"action": "forecast", "item": "twice", "present": true}`
	assert.Nil(t, do(t, sim, 0, present).Forecast.At)
	assert.Equal(t, new(duration.Hour), do(t, sim, duration.Hour, present).Forecast.At)
}

func TestARefillThatIsFullForAnInstantLogsItsRun(t *testing.T) {
	sim := begin(t, `currencies: {energy: {max: 2}},
		boosts: {bag: {cost: {}, duration: 25s, effects: [{max: {energy: 5}}]}}, timers: {
		rest: {duration: 10s, refill: true, autostart: true, reward: {energy: 1}},
		gift: {duration: 25s, autostart: true, reward: {bag: 1}}}`)
	do(t, sim, 0, act("buy", "bag"))
	assert.Equal(t, "1 bag, 1 gift, 2 rest", answerOf(do(t, sim, 31_000, resume)).Report.Expired.Short())
}

func TestWhatWasPaidForIsNeverDoubled(t *testing.T) {
	sim := begin(t, mine("1s", 1)+`, offers: {twice: {double: true}, warp: {warp: 1h}},
		timers: {chest: {cost: {}, duration: 1d, reward: {cash: 5000}, finish: {cost: {}}}}`)
	do(t, sim, 1_000_000, resume)
	do(t, sim, 1_000_000, act("start", "chest"))
	do(t, sim, 1_000_000, act("finish", "chest"))
	do(t, sim, 1_000_000, act("award", "twice"))
	do(t, sim, 1_000_000, act("award", "warp"))
	assert.Equal(t, "600 cash", mainOf(do(t, sim, 1_600_000, resume)).LastAbsence.Short())
}

func TestAnEventThatIsLengthenedAfterItsEndDoesNotOpenAgain(t *testing.T) {
	const file = `{game: g, currencies: {gems: {}}, contents: {main: {}, ` +
		`ev: {schedule: {start: 1970-01-01, duration: %s}, final: [{reward: {gems: 5}}]}}}`
	const join = `{"action": "resume", "instance": "ev"}`
	sim := simulateFile(t, fmt.Sprintf(file, "1h"))
	sim.Rules.Timeline = append(sim.Rules.Timeline, game.Revision{
		Game: simulateFile(t, fmt.Sprintf(file, "2h")).Rules.Timeline[0].Game, At: duration.Hour + 1,
	})
	do(t, sim, 0, join)
	assert.Equal(t, wire.ErrNotOpen, codeOf(send(t, sim, 61*duration.Minute, join)))
	assert.Equal(t, "5 gems", do(t, sim, 3*duration.Hour, resume).State.Balances.Short())
}
