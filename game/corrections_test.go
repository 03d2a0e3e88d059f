package game

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDefaultContentCanBeNamed(t *testing.T) {
	sorted := mustParse(t, `{"contents": {"beach": {}, "main": {}}, "game": "g"}`)
	require.Len(t, sorted.Warnings, 1)
	assert.Contains(t, sorted.Warnings[0], `"beach" is the default content`)

	named := mustParse(t, `{"contents": {"beach": {"install": "backend"}, "main": {}}, "default": "main", "game": "g"}`)
	assert.Empty(t, named.Warnings)
	assert.Equal(t, mustParse(t, `{game: g, contents: {main: {}, beach: {install: backend}}}`).Hash, named.Hash)
}

func TestKeysForEditorsAndAnchorsAreIgnored(t *testing.T) {
	with := "$schema: x\nx-cash: &cash {cash: {}}\ngame: g\ncontents: {main: {currencies: *cash}}"
	assert.Equal(t, mustParse(t, "{game: g, contents: {main: {currencies: {cash: {}}}}}").Hash, mustParse(t, with).Hash)
	assert.NoError(t, compileSchema(t).Validate(asJSON(t, []byte(with))))
}

func TestOneMessageNamesTheCause(t *testing.T) {
	inMain := func(content string) string {
		return "game: g\ncontents:\n  main:\n    currencies: {cash: {}}\n    " + content + "\n"
	}
	for _, c := range []struct{ source, want string }{
		{inMain("generators: {g: {cycle: 1s, pays: {cash: 51,840}}}"), `5:46: cash: "51,840" has a comma`},
		{inMain("generators: {g: {cycle: 1s, pays: {cash: 1,000,000.5}}}"), `5:46: cash: "1,000,000.5" has a comma`},
		{inMain("generators: {g: {cycle: 1,5s, pays: {}}}"), `5:29: cycle: "1,5s" has a comma`},
		{inMain("upgrades:\n\t  a: {}\n\t  b: {}"), "6:1: this line is indented with a tab"},
		{inMain("upgrades:\n    \ta: {}"), "6:5: this line is indented with a tab"},
		{inMain("# a\u00a0note\n    upgrades:\u00a0{a: {}}"), "6:14: this is a no-break space"},
		{inMain("upgrades:\n\u00a0\u00a0\u00a0\u00a0\u00a0\u00a0a: {}"), "6:1: this is a no-break space"},
		{
			"{\n\t\"$schema\": \"a // b\",\n\t\"game\": \"g\", // its id\n\t\"contents\": {\"m\": {}}\n}",
			"3:15: a comment",
		},
		{"{\n/* its id */\n\"game\": \"g\", \"contents\": {\"m\": {}}}", "2:1: a comment"},
		{`{"game": null, "contents": {"main": {}}}`, "1:10: game is null"},
		{"{game: g, timezone: localtime, contents: {main: {}}}", `1:21: timezone: "localtime" is not the name`},
		{"{game: g, timezone: posix/UTC, contents: {main: {}}}", `1:21: timezone: "posix/UTC" is not the name`},
		{"{game: g, default: mian, contents: {main: {}}}", `1:20: unknown content "mian"; did you mean "main"?`},
		{"{game: g, contents: {beach: {install: backend}, main: {}}}", "the top-level key `default`"},
		{inMain("upgrades: {a: {was: cash}}"), `"a" was "cash", but the file still has that item`},
		{inMain("upgrades: {a: {was: c}, b: {was: c}}"), `"a" and "b" both were "c"`},
		{
			inMain("upgrades: {a: {effects: [{target: b, cost: 0.5}]}}\n    goals: {b: {earned: {cash: 1}}}"),
			"cannot stand",
		},
	} {
		_, err := Parse("g", []byte(c.source))
		require.ErrorContains(t, err, c.want, c.source)
		assert.NotContains(t, err.Error(), "\n", c.source)
	}
}

func TestAStoredFileIsReadForItsStructureOnly(t *testing.T) {
	const source = `{game: null, contents: {main: {currencies: {cash: {}},
		generators: {g: {cycle: 1s, pays: {cash: 1}, cost: {}}}, timers: {t: {duration: 150ms}}}}}`
	_, err := Parse("g", []byte(source))
	require.Error(t, err)
	g, err := deferAll(source).Load(1)
	require.NoError(t, err)
	assert.Equal(t, "null", g.ID)
	assert.EqualValues(t, 150, g.Contents[0].Timers[0].Duration)

	_, err = ParseStored("g", []byte("{game: g, contents: {main: {later: 1}}}"))
	assert.ErrorContains(t, err, `unknown key "later"`)
}

func TestAnItemTakesOverOnlyItsOwnKind(t *testing.T) {
	timeline := deferAll("{game: g, contents: {main: {upgrades: {a: {}}}}}", "{game: g, contents: {main: {}}}")
	heir := mustParse(t, "{game: g, contents: {main: {currencies: {b: {was: a}}}}}")
	assert.ErrorContains(t, timeline.Admits(heir), `the currency "b" cannot take over from the upgrade "a"`)
}

func TestWholeDaysAndMonthsKeepTheLocalTime(t *testing.T) {
	for _, c := range []struct{ schedule, at, start, end string }{
		{"2027-03-15, duration: 7d, every: 7d", "2027-10-31T22:30Z", "2027-10-24T22:00Z", "2027-10-31T23:00Z"},
		{"2027-03-27, duration: 2d", "2027-03-27T12:00Z", "2027-03-26T23:00Z", "2027-03-28T22:00Z"},
		{"2027-03-27, duration: 36h", "2027-03-27T12:00Z", "2027-03-26T23:00Z", "2027-03-28T11:00Z"},
		{"2027-01-01, duration: 1mo, every: 1mo", "2099-03-31T21:00Z", "2099-02-28T23:00Z", "2099-03-31T22:00Z"},
		{"2027-01-31, duration: 1mo, every: 1mo", "2027-03-30T00:00Z", "2027-02-27T23:00Z", "2027-03-30T22:00Z"},
		{"2027-01-01, duration: 3d, every: 3mo", "2027-01-10T00:00Z", "2027-03-31T22:00Z", "2027-04-03T22:00Z"},
	} {
		g := mustParse(t,
			"{game: g, timezone: Europe/Berlin, contents: {m: {}, e: {schedule: {start: "+c.schedule+"}}}}")
		start, end, ok := g.Contents[1].Schedule.Occurrence(instant(t, c.at))
		assert.True(t, ok)
		assert.Equal(t, [2]int64{instant(t, c.start), instant(t, c.end)}, [2]int64{start, end}, c.schedule)
	}
}

func TestEndlessGainAndUnreachableLevelsAreWarnedOf(t *testing.T) {
	const loop = "offers: {x: {cost: {gems: 1}, reward: {a: 10}}, y: {cost: {a: 2}, reward: {b: 3}}, z: "
	const dear = "upgrades: {u: {cost: {ore: 10}, growth: 10, max_level: 4}"
	for content, want := range map[string]string{
		"offers: {x: {cost: {gems: 1}, reward: {gems: 2}}}": "" +
			`the offer "x" gives back more than it costs`,
		"offers: {x: {cost: {a: 1, b: 1}, reward: {a: 1, b: 2}}}": "" +
			`the offer "x" gives back more than it costs`,
		"offers: {x: {cost: {gems: 1}, reward: {gems: 2}, cooldown: 1h}}": "",
		loop + "{cost: {b: 14}, reward: {gems: 1}}}":                      "more than it began: x, then y, then z",
		loop + "{cost: {b: 15}, reward: {gems: 1}}}":                      "",
		dear + "}": `the upgrade "u" can never reach level 3`,
		dear + ", v: {max_level: 9, effects: [{max: {ore: 100}}]}}": `the upgrade "u" can never reach level 4`,
		dear + ", v: {effects: [{target: u, cost: 0.01}]}}":         "",
	} {
		const before = "{game: g, currencies: {gems: {}}, contents: {m: {currencies: {a: {}, b: {}, ore: {max: 100}}, "
		warnings := mustParse(t, before+content+"}}}").Warnings
		if want == "" {
			assert.Empty(t, warnings, content)
		} else if assert.Len(t, warnings, 1, content) {
			assert.Contains(t, warnings[0], want)
		}
	}
}

func TestMemoryIsInProportionToTheFile(t *testing.T) {
	allocated := func(generators int) uint64 {
		var file strings.Builder
		file.WriteString("game: g\ncontents:\n main:\n  currencies: {c: {}}\n  generators:\n")
		for i := range generators {
			fmt.Fprintf(&file, "   g%d: {cost: {c: 1}, cycle: 1s, pays: {c: 1}}\n", i)
		}
		file.WriteString("  upgrades:\n")
		for i := range 3 * generators {
			fmt.Fprintf(&file, "   u%d: {cost: {c: 1}, effects: [{cost: 0.9, payout: 2}]}\n", i)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustParse(t, file.String())
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocated(1000), 15*allocated(100))
}
