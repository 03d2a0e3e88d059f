package catchup_test

import (
	"fmt"
	"strings"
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

const liveGame = `
game: g
currencies: {gems: {start: 10}}
data: {name: {}, step: {size: 4}, tier: {write: backend}}
contents:
  main:
    currencies: {cash: {start: 5}, stars: {keep: true}}
    generators: {well: {start: 1, cycle: 1h, pays: {cash: 1}, cost: {cash: 10}, growth: 2}}
    upgrades: {pump: {max_level: 3}}
    goals: {rich: {earned: {cash: 1000}, reward: {gems: 100}}}
    prestige: {currency: stars, from: cash, power: 0.5}
`

func liveRules(t *testing.T, more string) *game.Game {
	g, err := game.Parse("g", []byte(liveGame+more))
	require.NoError(t, err)
	return g
}

func experiment(id, players string, share float64) string {
	return fmt.Sprintf(`experiment: {id: %s, players: %s, variants: {fast: {share: %v,
  override: {contents: {main: {generators: {well: {pays: {cash: 10}}}}}}}}}`, id, players, share)
}

func assertFolds(t *testing.T, sim *script.Simulation) {
	folded := replay(t, sim.Rules.Timeline, &projector.Player{ID: sim.Player.ID}, sim.Log)
	assert.Equal(t, snapshotOf(t, sim.Player), snapshotOf(t, folded))
	assert.Equal(t, sim.Player.State(), restored(t, sim.Rules.Timeline, sim.Player).State())
}

func cashIn(reply wire.Reply) string { return reply.State.Instances["main"].Balances["cash"].String() }

func TestSharesAreKeptAndNoExperimentInheritsAnothersGroups(t *testing.T) {
	variantsIn := func(id string) (variants []string) {
		timeline := game.Timeline{{Game: liveRules(t, experiment(id, "all", 0.25))}}
		for i := range 2000 {
			sim := simulate(timeline)
			sim.Player.ID = fmt.Sprint("p", i)
			variants = append(variants, do(t, sim, 0, `{"action":"resume"}`).Events[0].Variant)
		}
		return variants
	}
	first, second, pairs := variantsIn("x"), variantsIn("y"), map[string]int{}
	for i := range first {
		pairs[first[i]+" "+second[i]]++
	}
	for pair, want := range map[string]int{"fast fast": 125, "fast control": 375, "control fast": 375} {
		assert.InDelta(t, want, pairs[pair], 50, pair)
	}
}

func TestAVariantAppliesFromItsPublishToTheNext(t *testing.T) {
	const hour = duration.Hour
	for _, c := range []struct{ players, variant, cash string }{{"all", "fast", "235"}, {"new", "", "55"}} {
		sim := simulate(game.Timeline{
			{Game: liveRules(t, "")},
			{Game: liveRules(t, experiment("x", c.players, 1)), At: 10 * hour},
			{Game: liveRules(t, experiment("x", c.players, 0)), At: 20 * hour}, // a new share moves nobody
			{Game: liveRules(t, ""), At: 30 * hour},
		})
		do(t, sim, 0, `{"action":"pause"}`)
		assert.Equal(t, c.variant, play(t, sim, read(25*hour)).State.Variant)
		back := do(t, sim, 50*hour, `{"action":"resume"}`)
		assert.Equal(t, c.cash, cashIn(back))
		assert.Empty(t, back.State.Variant)
		assertFolds(t, sim)
	}
}

func TestAPinChangesTheRulesFromThenOn(t *testing.T) {
	sim := simulate(game.Timeline{{Game: liveRules(t, experiment("x", "all", 0))}})
	before := do(t, sim, 0, `{"action":"resume"}`).State
	assert.Equal(t, wire.ErrUnknownName, codeOf(send(t, sim, 0, `{"action":"pin","name":"fats"}`)))
	pinned := do(t, sim, 3*duration.Hour, `{"action":"pin","name":"fast"}`).State
	assert.Equal(t, []string{"control", "fast"}, []string{before.Variant, pinned.Variant})
	stale := send(t, sim, pinned.At, `{"action":"resume","rules":"`+before.Rules+`"}`)
	assert.Equal(t, wire.ErrStaleRules, codeOf(stale))
	assert.Equal(t, "28", cashIn(do(t, sim, 5*duration.Hour, `{"action":"resume"}`)))
	assertFolds(t, sim)
}

func TestAGrantPaysItsCostOrDoesNothing(t *testing.T) {
	sim := simulate(game.Timeline{{Game: liveRules(t, "")}})
	grant := func(id, more string) wire.Reply {
		return send(t, sim, 0, fmt.Sprintf(`{"id":%q,"action":"grant","items":{"pump":1},%s}`, id, more))
	}
	assert.Equal(t, wire.ErrCannotAfford, codeOf(grant("a", `"cost":{"gems":4,"well":2}`)))
	assert.Equal(t, wire.ErrUnknownItem, codeOf(grant("a", `"cost":{"gem":4}`)))
	assert.Equal(t, wire.ErrStaleVersion, codeOf(grant("a", `"version":1`)))
	assert.Empty(t, sim.Log)

	paid := grant("a", `"cost":{"gems":4,"well":1},"version":0`)
	e := paid.Events[len(paid.Events)-1]
	assert.Equal(t, "4 gems; 1 well; 1 pump", e.Spent.Short()+"; "+e.Taken.Short()+"; "+e.Items.Short())
	assert.True(t, grant("a", `"cost":{"gems":4,"well":1},"version":0`).Duplicate, "a retry is not stale")
	assert.Equal(t, wire.ErrStaleVersion, codeOf(grant("b", `"version":0`)))
	assert.Nil(t, grant("b", fmt.Sprint(`"version":`, paid.State.Version)).Error)
	assertFolds(t, sim)
}

func TestDataIsBoundedAndHasItsWriters(t *testing.T) {
	deep := strings.Repeat("[", 18) + strings.Repeat("]", 18)
	sim := simulate(game.Timeline{{Game: liveRules(t, "")}})
	for body, want := range map[string]wire.Code{
		`{"action":"set","data":{"tier":1}}`:                                 wire.ErrForbidden,
		`{"action":"set","data":{"tier":null}}`:                              wire.ErrForbidden,
		`{"action":"set","data":{"name":"Ada","step":12345}}`:                wire.ErrAtLimit,
		`{"action":"write","data":{"step":"abc"}}`:                           wire.ErrAtLimit,
		`{"action":"set","data":{"stpe":1}}`:                                 wire.ErrUnknownName,
		`{"action":"set","data":{}}`:                                         wire.ErrBadRequest,
		`{"action":"set","data":{"name":7}}`:                                 wire.ErrBadRequest,
		`{"action":"set","data":{"name":"a\nb"}}`:                            wire.ErrBadRequest,
		`{"action":"set","data":{"name":"a\u202eb"}}`:                        wire.ErrBadRequest,
		`{"action":"set","data":{"name":"` + strings.Repeat("é", 33) + `"}}`: wire.ErrBadRequest,
		`{"action":"set","data":{"step":` + deep + `}}`:                      wire.ErrBadRequest,
	} {
		assert.Equal(t, want, codeOf(send(t, sim, 0, body)), body)
	}
	do(t, sim, 0, `{"action":"pause"}`)
	do(t, sim, 1, `{"action":"set","data":{"name":"Ada","step":[ 1 ]}}`)
	state := do(t, sim, 2, `{"action":"write","data":{"name":null,"tier":{"b":1e400,"a":null}}}`).State
	assert.Equal(t, `{"step":[1],"tier":{"b":1e400}}`, encode(t, state.Data))
	assert.True(t, state.Instances["main"].Away, "writing data ends no absence")
	assertFolds(t, sim)
}

func TestAGiftComesOnceAtAVisitBeforeItExpires(t *testing.T) {
	sim := simulate(game.Timeline{{Game: liveRules(t, "")}})
	do(t, sim, 0, `{"action":"pause"}`)
	gift := func(name string, expires int64) wire.Gift {
		items := amount.Map{"gems": amount.New(5), "since_removed": amount.New(1)}
		return wire.Gift{Name: name, Instance: "main", Items: items, Reason: "Sorry", Expires: expires}
	}
	sim.Rules.Gifts = []wire.Gift{gift("missed", 100), gift("had", 101)}
	do(t, sim, 50, `{"id":"a","action":"grant","items":{"cash":1}}`)
	assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 50, `{"action":"buy","item":"well"}`)))
	assert.Empty(t, loggedOf(sim, event.Gifted))

	back := do(t, sim, 100, `{"action":"resume"}`)
	grants := back.Events[len(back.Events)-1].Report.Grants
	assert.Equal(t, `{"type":"gifted","at":100,"gained":{"gems":"5"},"reason":"Sorry","name":"had"}`,
		encode(t, grants[1]))
	assert.Equal(t, "15", do(t, sim, 100, `{"action":"resume"}`).State.Balances["gems"].String())
	assertFolds(t, sim)
}

func TestAnImportedPlayersFirstReturnPaysTheAbsence(t *testing.T) {
	const seen = 1796112000000 // 2026-12-01T08:00:00Z
	sim := simulate(game.Timeline{{Game: liveRules(t, "")}})
	save := func(fields string) string { return `{"action":"import","save":{` + fields + `}}` }
	for fields, want := range map[string]wire.Code{
		`"items":{"pump":4}`: wire.ErrAtLimit, `"items":{"well":1.5}`: wire.ErrBadRequest,
		`"earned":{"well":1}`: wire.ErrWrongItem, `"goals":["poor"]`: wire.ErrUnknownItem,
		`"last_seen":"2027-01-01"`: wire.ErrBadRequest, `"last_seen":1796112000`: wire.ErrBadRequest,
	} {
		assert.Equal(t, want, codeOf(send(t, sim, seen+duration.Day, save(fields))), fields)
	}
	do(t, sim, seen+duration.Day, save(`"items":{"cash":"1.5e40","well":3,"pump":2,"gems":0,"stars":7},
		"earned":{"cash":2000},"goals":["rich"],"data":{"tier":1},"last_seen":"2026-12-01T08:00:00Z"`))
	assert.Equal(t, wire.ErrAlreadyExists, codeOf(send(t, sim, seen+duration.Day, save(""))))

	back := do(t, sim, seen+2*duration.Day, `{"action":"resume"}`)
	in, report := back.State.Instances["main"], back.Events[len(back.Events)-1].Report
	assert.Equal(t, []any{int64(seen), "144 cash"}, []any{*report.AwaySince, report.EarnedAway.Short()})
	assert.Equal(t, "15"+strings.Repeat("0", 36)+"144", cashIn(back))
	assert.Equal(t, "2144", in.Earned["cash"].String())
	assert.Equal(t, "80 cash", in.Generators["well"].Price.Short())
	assert.Equal(t, "0", back.State.Balances["gems"].String(), "a goal that was reached pays nothing again")
	assert.Equal(t, []string{"rich"}, in.Goals)
	assertFolds(t, sim)
}

// noticesUntil plays the timer service, and returns when each notice came.
func noticesUntil(t *testing.T, sim *script.Simulation, until int64) (notices []string) {
	sim.Rules.Notifies = true
	known := len(loggedOf(sim, event.Notified))
	for wakes := 0; ; wakes++ {
		due := sim.Log[len(sim.Log)-1].Due
		if due == 0 || due > until {
			break
		}
		require.Less(t, wakes, 12)
		expire(t, sim, due)
	}
	for _, e := range loggedOf(sim, event.Notified)[known:] {
		notices = append(notices, e.Name+" "+duration.Format(e.At))
	}
	return notices
}

func TestEachNoticeComesOnceAndOnTime(t *testing.T) {
	const hour = duration.Hour
	timeline := game.Timeline{{Game: rulesOf(t, `offline: {after: 5m, cap: 20h},
		currencies: {energy: {max: 3}, coal: {start: 288}, iron: {}},
		generators: {rest: {start: 1, cycle: 1h, pays: {energy: 1}}, cart: {start: 1, cycle: 1h, pays: {iron: 1},
			mode: collect, holds: 5}, forge: {start: 1, mode: flow, cycle: 1h, uses: {coal: 36}, pays: {iron: 1}}},
		timers: {trip: {cost: {}, duration: 10h}, nap: {cost: {}, duration: 1m}},
		notices: {rested: {fills: energy}, full: {fills: cart}, cold: {runs_out: coal}, back: {ends: trip},
			awake: {ends: nap}, idle: {capped: true}}`)}}
	begin := func() *script.Simulation {
		sim := simulate(timeline)
		do(t, sim, 0, `{"action":"start","item":"trip"}`)
		return sim
	}

	sim := begin()
	assert.Equal(t, []string{"rested 3h", "full 5h", "cold 8h100ms", "back 10h", "idle 20h5m"},
		noticesUntil(t, sim, 9000*hour))
	assert.Zero(t, sim.Log[len(sim.Log)-1].Due)
	assertFolds(t, sim)

	sim = begin()
	assert.Equal(t, []string{"rested 3h"}, noticesUntil(t, sim, 4*hour))
	do(t, sim, 4*hour, `{"action":"collect","item":"cart"}`)
	do(t, sim, 4*hour, `{"action":"stop","item":"trip"}`)
	assert.Equal(t, []string{"cold 8h100ms", "full 9h"}, noticesUntil(t, sim, 23*hour),
		"a return moves or cancels them")

	sim = begin()
	do(t, sim, 0, `{"action":"start","item":"nap"}`)
	assert.Empty(t, noticesUntil(t, sim, 2*duration.Minute))
	do(t, sim, 2*duration.Minute, `{"action":"pause"}`)
	assert.Empty(t, noticesUntil(t, sim, hour), "what a player was there to see is no news")
}
