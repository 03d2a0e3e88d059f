package catchup_test

import (
	"cmp"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

func parsed(t *testing.T, source string) *game.Game {
	g, err := game.Parse("game.yaml", []byte(source))
	require.NoError(t, err)
	return g
}

// changing returns a simulation whose rules change at a time. Its log is folded and held against it at the test's end.
func changing(t *testing.T, before, after string, at int64) *script.Simulation {
	timeline := game.Timeline{{Game: parsed(t, before)}}
	require.NoError(t, timeline.Admits(parsed(t, after)))
	sim := simulate(append(timeline, game.Revision{Game: parsed(t, after), At: at}))
	t.Cleanup(func() {
		folded := replay(t, sim.Rules.Timeline, &projector.Player{ID: sim.Player.ID}, sim.Log)
		assert.JSONEq(t, encode(t, sim.Player), encode(t, folded))
	})
	return sim
}

func TestABriefAbsenceKeepsTheDoubling(t *testing.T) {
	for away, want := range map[int64]string{5*duration.Minute - 1: "28800", 5 * duration.Minute: "300"} {
		sim := script.NewSimulation(rulesOf(t, `currencies: {cash: {}}, offers: {twice: {double: true}},
			generators: {g: {start: 1, cycle: 1s, pays: {cash: 1}}}`))
		do(t, sim, 0, `{"action": "pause"}`)
		do(t, sim, 8*duration.Hour, `{"action": "resume"}`)
		do(t, sim, 8*duration.Hour, `{"action": "pause"}`)
		reply := do(t, sim, 8*duration.Hour+away, `{"action": "resume"}`)
		assert.Equal(t, want, reply.State.Instances["main"].LastAbsence["cash"].String())
	}
}

func TestWhatWouldGiveNothingIsShownAndRefusedFirst(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, `currencies: {gems: {}, energy: {start: 5, max: 5}}, upgrades: {shed: {}},
		timers: {build: {cost: {gems: 1}, duration: 1s, reward: {shed: 1}}},
		offers: {snack: {cost: {gems: 2}, reward: {energy: 5}}, gift: {reward: {energy: 1}},
			swap: {cost: {energy: 1}, reward: {energy: 1}}, dig: {cost: {gems: 1}, reward: {energy: 1}, warp: 1s}}`))
	reply := do(t, sim, 0, `{"action": "grant", "items": {"shed": 1}}`)
	assert.Equal(t, []string{"build", "snack"}, reply.State.Instances["main"].AtLimit)
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, `{"action": "redeem", "item": "snack"}`)))
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, `{"action": "start", "item": "build"}`)))
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 0, `{"action": "redeem", "item": "dig"}`)))
	do(t, sim, 0, `{"action": "redeem", "item": "gift"}`)
	do(t, sim, 0, `{"action": "redeem", "item": "swap"}`)
}

func TestAForecastFindsAnOfferThatIsForSaleOnlyForAWhile(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, `currencies: {gems: {}, energy: {max: 20}},
		generators: {g: {start: 1, cycle: 1s, pays: {gems: 1, energy: 1}}},
		offers: {snack: {cost: {gems: 10}, reward: {energy: 5}}}`))
	do(t, sim, 0, `{"action": "resume"}`)
	assert.Equal(t, new(10*duration.Second), do(t, sim, 0, `{"action": "forecast", "item": "snack"}`).Forecast.At)
}

func TestARunningEventTakesTheNewEnd(t *testing.T) {
	const change = 30 * duration.Hour
	file := func(schedule string) string {
		return `{game: g, contents: {main: {}, rush: {` + schedule + ` currencies: {gold: {}},
			timers: {drip: {duration: 1h, repeat: true, autostart: true, reward: {gold: 1}}}}}}`
	}
	lasting := func(length string) string { return file("schedule: {start: 1970-01-01, duration: " + length + "},") }
	for after, want := range map[string]int64{
		lasting("72h"): 72 * duration.Hour, lasting("40h"): 40 * duration.Hour, lasting("24h"): change, file(""): 0,
	} {
		sim := changing(t, lasting("48h"), after, change)
		do(t, sim, 0, `{"action": "resume", "instance": "rush"}`)
		var ended, drips int64
		for _, e := range do(t, sim, 100*duration.Hour, `{"action": "resume"}`).Events {
			if e.Type == event.Ended {
				ended = e.At
			}
			if e.Type == event.TimerExpired {
				drips += e.Count.UnitsUpTo(1000)
			}
		}
		assert.Equal(t, want, ended, after)
		assert.Equal(t, cmp.Or(want/duration.Hour, 100), drips, after)
	}
}

func TestARenamedItemKeepsItsState(t *testing.T) {
	const file = `{game: g, currencies: {gems: {start: 9}}, contents: {main: {
		currencies: {cash: {start: 5}},
		generators: {mine: {start: 1, cost: {cash: 1}, growth: 2, cycle: 7s, pays: {cash: 1, gems: 1}},
			cart: {start: 1, cycle: 1s, pays: {cash: 1}, mode: collect, holds: 50}},
		upgrades: {drill: {cost: {gems: 1}, effects: [{payout: 2}]}},
		boosts: {rush: {cost: {gems: 1}, duration: 1h, effects: [{speed: 2}]}},
		timers: {bake: {duration: 2h, autostart: true, reward: {cash: 1}}},
		goals: {rich: {earned: {cash: 1}, reward: {gems: 1}}},
		offers: {chest: {cooldown: 20h, reward: {gems: 1}}, twice: {double: true}}}}}`
	ids := regexp.MustCompile(`\b(gems|cash|mine|cart|drill|rush|bake|rich|chest)\b`)
	renamed := ids.ReplaceAllString(file, "${1}2")
	renamed = regexp.MustCompile(`\b(\w+)2: \{`).ReplaceAllString(renamed, "${1}2: {was: $1, ")

	var answers []string
	for _, after := range []string{file + " # the same", renamed} {
		sim := changing(t, file, after, 40*duration.Minute)
		for _, item := range []string{"mine", "drill", "rush"} {
			do(t, sim, 0, `{"action": "buy", "item": "`+item+`"}`)
		}
		do(t, sim, 0, `{"action": "redeem", "item": "chest"}`)
		do(t, sim, 20*duration.Minute, `{"action": "resume"}`)
		reply := do(t, sim, 50*duration.Minute, `{"action": "resume"}`)
		reply.State.Rules = ""
		answers = append(answers, encode(t, answerOf(reply)))

		var gems amount.Amount
		for _, entry := range sim.Log {
			for _, e := range entry.Events {
				gems = gems.Add(e.Produced["main"]["gems2"]).Add(e.Gained["gems2"])
			}
		}
		assert.Equal(t, reply.State.Balances["gems2"], gems, "the ledger")
	}
	assert.JSONEq(t, ids.ReplaceAllString(answers[0], "${1}2"), answers[1])
}

func TestADiscountLowersAnyPrice(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, `currencies: {gems: {start: 100}},
		upgrades: {coupon: {effects: [{target: [rush, build, snack], cost: 0.5}, {cost: 0.1}]}},
		boosts: {rush: {cost: {gems: 10}, duration: 1h}}, timers: {build: {cost: {gems: 20}, duration: 1h}},
		offers: {snack: {cost: {gems: 30}}, other: {cost: {gems: 40}}}`))
	prices := do(t, sim, 0, `{"action": "grant", "items": {"coupon": 1}}`).State.Instances["main"].Prices
	assert.JSONEq(t,
		`{"rush": {"gems": "5"}, "build": {"gems": "10"}, "snack": {"gems": "15"}, "other": {"gems": "40"}}`,
		encode(t, prices))
	for item, action := range map[string]string{"rush": "buy", "build": "start", "snack": "redeem"} {
		assert.Equal(t, prices[item], spent(do(t, sim, 0, `{"action": "`+action+`", "item": "`+item+`"}`)))
	}
}

func TestTheReportTellsOfEveryChange(t *testing.T) {
	sim := script.NewSimulation(parsed(t, `{game: g, currencies: {gems: {start: 20}}, contents: {
		main: {offline: {cap: 1h}, currencies: {ore: {max: 1000}, energy: {start: 1, max: 1}},
			generators: {miner: {start: 1, cycle: 1s, pays: {ore: 1}},
				idler: {cycle: 1h, pays: {}}, boss: {start: 1, cycle: 30m, pays: {idler: 1}}},
			timers: {regen: {duration: 1m, repeat: true, autostart: true, reward: {energy: 1}}},
			goals: {rich: {earned: {ore: 500}, reward: {gems: 5}}}},
		rush: {schedule: {start: 1970-01-01, duration: 1h}, final: [{reward: {gems: 7}}]}}}`))
	do(t, sim, 0, `{"action": "resume", "instance": "rush"}`)
	do(t, sim, 0, `{"action": "resume"}`)
	do(t, sim, duration.Hour, `{"action": "grant", "items": {"gems": 3}, "reason": "sorry"}`)
	assert.JSONEq(t, `{
		"from": 0, "away_since": 300000, "to": 7200000,
		"earned": {"ore": "1000"}, "earned_away": {"ore": "700"}, "gained": {"gems": "15"}, "made": {"idler": "2"},
		"goals": ["rich"], "ended": ["rush"], "expired": {"regen": "120"}, "idle": ["regen"],
		"grants": [{"type": "granted", "at": 3600000, "gained": {"gems": "3"}, "reason": "sorry"}],
		"filled": {"ore": 1000000}, "capped_since": 3900000
	}`, encode(t, answerOf(do(t, sim, 2*duration.Hour, `{"action": "resume"}`)).Report))
}

func TestARefusalShowsNoTwoEqualFigures(t *testing.T) {
	for prices, want := range map[[2]string]string{
		{"1250001", "1250000"}:  "1 arch cost 1250001 cash; the balance is 1250000",
		{"2000000", "1250000"}:  "1 arch cost 2 million cash; the balance is 1.25 million",
		{"1.0001e50", "1.0e50"}: "1 arch cost 1e50 cash; the balance is 1e46 less",
	} {
		const file = "currencies: {cash: {start: %s}}, upgrades: {arch: {cost: {cash: %s}}}"
		sim := script.NewSimulation(rulesOf(t, fmt.Sprintf(file, prices[1], prices[0])))
		assert.Equal(t, want, send(t, sim, 0, `{"action": "buy", "item": "arch"}`).Error.Message)
	}
}
