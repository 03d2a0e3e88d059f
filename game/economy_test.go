package game

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCombinationsThatBreakALawAreRefused(t *testing.T) {
	const (
		chain  = "generators: {a: {cycle: 1s, pays: {cash: 1}}, b: {cycle: 1s, pays: {a: 1}}}, "
		shop   = "generators: {a: {cycle: 1s, pays: {cash: 1}, cost: {cash: 1}}}, "
		rest   = "rest: {duration: 1s, refill: true, reward: {energy: 1}}"
		refill = "timers: {" + rest + "}, "
		cheap  = "effects: [{cost: 0.5}]"
	)
	var long strings.Builder
	for i := range 16 {
		fmt.Fprintf(&long, ", g%d: {cycle: 1s, pays: {g%d: 1}}", i+1, i)
	}
	// Each content has ^ where the mistake must be reported.
	for _, c := range []struct{ reason, content string }{
		{"makes itself", "generators: {^a: {cycle: 1s, pays: {a: 1}}}"},
		{"makes itself", "generators: {^a: {cycle: 1s, pays: {b: 1}}, b: {cycle: 1s, pays: {a: 1}}}"},
		{"mode auto", "generators: {^a: {cycle: 1s, mode: collect, pays: {cash: 1}}, b: {cycle: 1s, pays: {a: 1}}}"},
		{"whole chain", chain + "upgrades: {^u: {effects: [{target: a, speed: 2}]}}"},
		{
			"whole chain",
			"generators: {^a: {cycle: 1s, pays: {cash: 1}, milestones: [{at: 5, effects: [{speed: 2}]}]}, " +
				"b: {cycle: 1s, pays: {a: 1}}}",
		},
		{"whole", "generators: {a: {cycle: 1s, pays: {cash: 1}}, b: {cycle: 1s, pays: {a: ^0.5}}}"},
		{"fraction of a generator", chain + "upgrades: {^u: {effects: [{payout: 1.5}]}}"},
		{"fraction of a generator", chain + "boosts: {^x: {duration: 1s, effects: [{target: b, bonus: 0.5}]}}"},
		{"fraction of a generator", chain + "currencies: {cash: {}, ^angels: {effects: [{bonus: 1}]}}"},
		{"the limit is 16", "generators: {^g0: {cycle: 1s, pays: {cash: 1}}" + long.String() + "}"},
		{
			"the limit is 250,000",
			"generators: {^a: {cycle: 125000ms, pays: {cash: 1}}, b: {cycle: 125001ms, pays: {a: 1}}}",
		},
		{"exactly one currency", "timers: {^rest: {duration: 1s, refill: true, reward: {cash: 1}}}"},
		{"exactly one currency", "timers: {^rest: {duration: 1s, refill: true, reward: {cash: 1, energy: 1}}}"},
		{"no generator may pay it", refill + "generators: {^a: {cycle: 1s, pays: {energy: 1}}}"},
		{"no other repeating", "timers: {" + rest + ", ^t: {duration: 1s, repeat: true, reward: {energy: 1}}}"},
		{"no other repeating", "timers: {" + rest + ", ^t: {duration: 1s, continuous: true, reward: {energy: 1}}}"},
		{"may raise its max", refill + chain + "milestones: ^[{at: 5, effects: [{max: {energy: 1}}]}]"},
		{"neither repeats", "timers: {t: {duration: 1s, repeat: true, finish: ^{cost: {cash: 1}}}}"},
		{"could itself set", "upgrades: {^u: {cost: {cash: 1}, max_level: 2, effects: [{target: u, cost: 0.5}]}}"},
		{
			"could itself set",
			"generators: {^a: {cycle: 1s, pays: {cash: 1}, cost: {cash: 1}, milestones: [{at: 5, " + cheap + "}]}}",
		},
		{"could itself set", shop + "milestones: ^[{at: 5, " + cheap + "}]"},
		{"could itself set", shop + "goals: {^q: {count: {a: 5}, " + cheap + "}}"},
		{"could itself set", shop + "goals: {q: {count: {a: 5}, reward: {u: 1}}}, upgrades: {^u: {" + cheap + "}}"},
		{"at most 1", "upgrades: {u: {effects: [{cost: ^1.1}]}}"},
		{"no max to raise", "upgrades: {u: {effects: [{max: {^cash: 1}}]}}"},
		{"no offline.cap", "upgrades: {u: {effects: [{offline_cap: ^1h}]}}"},
		{"groups do not list", "upgrades: {u: {effects: [{payout: 2, group: ^ads}]}}"},
		{"only be a bonus", "currencies: {angels: {effects: [^{offline_rate: 1}]}}"},
		{"a currency that it costs", "upgrades: {u: {cost: {cash: 1}, requires: {^cash: 5}}}"},
		{"always open", "install: ^backend"},
		{"always open", "requires: ^{gems: 1}"},
		{"always open", "schedule: ^{start: 2027-01-02, duration: 1h}"},
		{"in shared currencies", "final: [{reward: {^cash: 1}}]"},
		{"need a schedule", "final: [^{reward: {gems: 1}}]"},
	} {
		if !strings.Contains(c.content, "currencies") {
			c.content += ", currencies: {cash: {}, energy: {max: 5}}"
		}
		_, err := Parse("g", []byte("{game: g, currencies: {gems: {}}, contents: {main: {\n "+
			strings.Replace(c.content, "^", "", 1)+"}}}"))
		if assert.Error(t, err, c.content) {
			assert.Regexp(t, fmt.Sprintf("(?m)^g:2:%d: .*%s", strings.Index(c.content, "^")+2, c.reason), err.Error(),
				c.content)
		}
	}
}

func instant(t *testing.T, text string) int64 {
	at, err := time.Parse("2006-01-02T15:04Z", text)
	require.NoError(t, err)
	return at.UnixMilli()
}

func TestNextDay(t *testing.T) {
	for name, c := range map[string]struct{ zone, begins, next string }{
		"25 hours":                 {"America/New_York", "2026-11-01T04:00Z", "2026-11-02T05:00Z"},
		"23 hours":                 {"America/New_York", "2026-03-08T05:00Z", "2026-03-09T04:00Z"},
		"midnight skipped, west":   {"America/Havana", "2024-03-09T05:00Z", "2024-03-10T05:00Z"},
		"midnight skipped, east":   {"Asia/Beirut", "2024-03-29T22:00Z", "2024-03-30T22:00Z"},
		"midnight twice, west":     {"America/Havana", "2024-11-02T04:00Z", "2024-11-03T04:00Z"},
		"after midnight twice":     {"America/Havana", "2024-11-03T04:00Z", "2024-11-04T05:00Z"},
		"the last hour twice":      {"Asia/Beirut", "2024-10-25T21:00Z", "2024-10-26T22:00Z"},
		"a whole day that is lost": {"Pacific/Apia", "2011-12-29T10:00Z", "2011-12-30T10:00Z"},
	} {
		g := mustParse(t, "{game: g, timezone: "+c.zone+", contents: {main: {}}}")
		begins, next := instant(t, c.begins), instant(t, c.next)
		assert.Equal(t, begins, g.NextDay(begins-1), name)
		for at := begins; at < next; at += time.Hour.Milliseconds() {
			assert.Equal(t, next, g.NextDay(at), name)
		}
		assert.Equal(t, next, g.NextDay(next-1), name)
	}
}

func TestOccurrenceAcrossDaylightSaving(t *testing.T) {
	for _, c := range []struct{ every, at, start string }{
		{"7d", "2026-01-01T00:00Z", "2026-10-24T22:00Z"},
		{"7d", "2026-10-24T23:59Z", "2026-10-24T22:00Z"},
		{"7d", "2026-10-25T00:00Z", "2026-10-31T22:00Z"},
		{"7d", "2026-11-07T22:30Z", "2026-11-07T23:00Z"},
		{"7d", "2027-03-20T22:00Z", "2027-03-20T22:00Z"},
		{"1d", "2026-11-02T00:59Z", "2026-11-01T23:00Z"},
		{"12h", "2026-11-02T01:00Z", "2026-11-02T10:00Z"},
	} {
		g := mustParse(t, "{game: g, timezone: America/New_York, contents: {main: {}, "+
			"fair: {schedule: {start: 2026-10-24T18:00, duration: 2h, every: "+c.every+"}}}}")
		start, end, ok := g.Content("fair").Schedule.Occurrence(instant(t, c.at))
		require.True(t, ok, c)
		assert.Equal(t, instant(t, c.start), start, c)
		assert.Equal(t, 2*time.Hour.Milliseconds(), end-start, c)
	}
	once := Schedule{Start: 10, Duration: 5}
	_, _, ok := once.Occurrence(15)
	assert.False(t, ok)
}
