package catchup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

const resume = `{"action": "resume"}`

// mine is a content whose one generator pays so much cash a cycle.
func mine(cycle string, pays int) string {
	return fmt.Sprintf("currencies: {cash: {}}, generators: {mine: {start: 1, cycle: %s, pays: {cash: %d}}}",
		cycle, pays)
}

func happenings(reply wire.Reply) (all []string) {
	for _, e := range reply.Events {
		all = append(all, fmt.Sprint(e.Type, " ", e.At))
	}
	return all
}

func balances(reply wire.Reply) string { return reply.State.Instances["main"].Balances.Short() }

func TestChangingTheRules(t *testing.T) {
	type revision struct {
		at      int64
		content string
	}
	const bare = "currencies: {cash: {}}"
	timer := func(keys string) string {
		return bare + ", timers: {t: {autostart: true, reward: {cash: 1}, " + keys + "}}"
	}
	// The player acts at 0, and again at 10 s.
	for name, c := range map[string]struct {
		first    string
		later    []revision
		balances string
		events   []string
	}{
		"old rates up to the change, its own millisecond included": {
			mine("1s", 1), []revision{{4000, mine("1s", 10)}}, "64 cash", []string{"rules_changed 4000"},
		},
		"progress carries over": {
			mine("4s", 1), []revision{{3000, mine("5s", 10)}}, "20 cash", []string{"rules_changed 3000"},
		},
		"a shortened cycle completes once": {
			mine("1m", 1), []revision{{9500, mine("1s", 1)}}, "1 cash", []string{"rules_changed 9500"},
		},
		"a scheduled change waits": {mine("1s", 1), []revision{{10_001, mine("1s", 10)}}, "10 cash", nil},
		"a change comes before the action": {
			mine("1s", 1), []revision{{10_000, mine("1s", 10)}}, "10 cash", []string{"rules_changed 10000"},
		},
		"a new generator starts at once": {
			bare, []revision{{6500, mine("1s", 1)}}, "3 cash", []string{"rules_changed 6500"},
		},
		"a changed start is not given": {
			bare, []revision{{1000, "currencies: {cash: {start: 9}}"}}, "0 cash", []string{"rules_changed 1000"},
		},
		"a removed generator does nothing": {
			mine("1s", 1), []revision{{2500, bare}}, "2 cash", []string{"rules_changed 2500"},
		},
		"a removed currency is not shown": {mine("1s", 1), []revision{{2500, ""}}, "", []string{"rules_changed 2500"}},
		"a withdrawn change never applies": {
			mine("1s", 1), []revision{{8000, mine("1s", 100)}, {5000, mine("1s", 2)}}, "15 cash",
			[]string{"rules_changed 5000"},
		},
		"a new currency has its start": {
			bare, []revision{{1000, "currencies: {cash: {}, wood: {start: 7}}"}},
			"0 cash, 7 wood", []string{"rules_changed 1000", "items_installed 1000"},
		},
		"returning items have their balance and progress": {
			mine("1s", 1), []revision{{2500, ""}, {8500, mine("1s", 1)}}, "4 cash",
			[]string{"rules_changed 2500", "rules_changed 8500"},
		},
		"a running timer keeps its end": {
			timer("duration: 5s"), []revision{{1000, timer("duration: 1h")}}, "1 cash",
			[]string{"rules_changed 1000", "timer_expired 5000"},
		},
		"an expiration comes before the change of its millisecond": {
			timer("duration: 5s"), []revision{{5000, bare}}, "1 cash",
			[]string{"timer_expired 5000", "rules_changed 5000"},
		},
		"a repeating timer takes its new duration at its next start": {
			timer("duration: 2s, repeat: true"), []revision{{3000, timer("duration: 5s, repeat: true")}},
			"3 cash", []string{"rules_changed 3000", "timer_expired 9000"},
		},
		"a timer that came due while removed ends as it returns": {
			timer("duration: 5s"), []revision{{1000, bare}, {7000, timer("duration: 5s")}},
			"1 cash", []string{"rules_changed 1000", "rules_changed 7000", "timer_expired 7000"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			timeline := game.Timeline{{Game: rulesOf(t, c.first)}}
			for _, r := range c.later {
				timeline = append(timeline, game.Revision{Game: rulesOf(t, r.content), At: r.at})
			}
			sim := simulate(timeline)
			do(t, sim, 0, resume)
			reply := do(t, sim, 10_000, resume)
			assert.Equal(t, c.balances, balances(reply))
			assert.Equal(t, append(c.events, "resumed 10000"), happenings(reply))
		})
	}
}

func tenfoldAt4s(t *testing.T) game.Timeline {
	return game.Timeline{{Game: rulesOf(t, mine("1s", 1))}, {Game: rulesOf(t, mine("1s", 10)), At: 4000}}
}

func TestAChangeThatAWorkerLearnsOfLateAppliesFromTheLastEvent(t *testing.T) {
	timeline := tenfoldAt4s(t)
	sim := simulate(timeline[:1])
	do(t, sim, 0, resume)
	do(t, sim, 7000, resume)
	sim.Rules.Timeline = timeline
	reply := do(t, sim, 10_000, resume)
	require.Equal(t, []string{"rules_changed 7000", "resumed 10000"}, happenings(reply))
	assert.Equal(t, "37 cash", balances(reply))
	assert.Equal(t, timeline[0].Game.Hash, reply.Events[0].From)
	assert.Equal(t, timeline[1].Game.Hash, reply.Events[0].To)
}

func TestAChangeIsLoggedOnThePlayersClock(t *testing.T) {
	sim := simulate(tenfoldAt4s(t))
	do(t, sim, 0, resume)
	assert.Equal(t, "60 cash", balances(do(t, sim, 0, `{"action": "skip", "duration": "1m"}`)))
	reply := do(t, sim, 5000, resume)
	assert.Equal(t, []string{"rules_changed 64000", "resumed 65000"}, happenings(reply))
	assert.Equal(t, "74 cash", balances(reply))
}

func TestAPlayerStartsOnTheRulesInForceAndNeverMovesBack(t *testing.T) {
	timeline := tenfoldAt4s(t)
	sim := simulate(timeline)
	assert.Equal(t, []string{"installed 5000", "resumed 5000"}, happenings(do(t, sim, 5000, resume)))
	assert.Equal(t, timeline[1].Game.Hash, do(t, sim, 1000, resume).State.Rules)
}

func TestStaleRules(t *testing.T) {
	timeline := tenfoldAt4s(t)
	sim := simulate(timeline)
	seen := func(id string, revision int) string {
		return fmt.Sprintf(`{"id": %q, "action": "resume", "rules": %q}`, id, timeline.Game(revision).Hash)
	}
	do(t, sim, 3999, seen("a", 1))
	assert.Equal(t, wire.ErrStaleRules, codeOf(send(t, sim, 4000, seen("b", 1))))
	assert.True(t, do(t, sim, 4000, seen("a", 1)).Duplicate, "a retry of what was accepted is not stale")
	assert.False(t, do(t, sim, 4000, seen("b", 2)).Duplicate)
}

func TestNothingExpiresForAPlayerWhoHasNotActed(t *testing.T) {
	timeline := tenfoldAt4s(t)
	timeline[1].At = 0
	sim := simulate(timeline)
	for _, at := range []int64{-1, 0, 5000} {
		expire(t, sim, at)
	}
	assert.Empty(t, sim.Log)
}
