package game

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withMechanics puts some keys into a content, on line 6 of a game.
func withMechanics(keys string) string {
	return "game: g\ncurrencies: {gems: {}, dust: {}}\ncontents:\n  main:\n" +
		"    currencies: {cash: {tags: lap}, stars: {}, gold-ore: {}}\n    " + keys + "\n" +
		"  side: {generators: {mill: {cycle: 1s, pays: {dust: 1}}}}\n"
}

const farm = "farm: {cycle: 1s, pays: {cash: 1}, cost: {cash: 5}, tags: [works]"

func TestMistakesOfTheMechanics(t *testing.T) {
	generators := "generators: {" + farm + "}}\n    "
	// The | marks where the one mistake is, if that matters.
	for _, mistake := range [][2]string{
		{`offers: {o: {reward: {cash: "=1 + |cahs"}}}`, `unknown name "cahs"; did you mean "cash"?`},
		{`offers: {o: {when: '=(1 + 2|'}}`, "expected )"},
		{"offers:\n      o:\n        when: =2 * |gold-ore", "write {gold-ore}"},
		{"offers:\n      o:\n        when: >\n          =1 +\n          |lapp", `did you mean "lap"?`},
		{`offers: {o: {when: "=rate(|lap)"}}`, "only a currency"},
		{`offers: {o: {when: "=bought(|cash)"}}`, "only a generator"},
		{`offers: {o: {when: "=|n > 1"}}`, "n stands only in the cost"},
		{`offers: {o: {limit: 3, when: "=|streak > 1"}}`, "limit per day"},
		{`offers: {o: {when: |"cash > 1"}}`, "begins with ="},
		{`offers: {o: {when: |=max(1, cash)}}`, "in quotes"},
		{`upgrades: {u: {cost: {cash: |=[1, 2][n]}}}`, "in quotes"},
		{`offers: {o: {when: |“=cash > 1”}}`, "curly quote"},
		{`upgrades: {u: {cost: {cash: "=n + |stars"}}}`, "reads only n"},
		{`upgrades: {u: {cost: {cash: "=n"}, growth: 2}}`, "has no growth"},
		{`boosts: {b: {duration: 1s, cost: {cash: |"=1"}}}`, "a formula cannot stand here"},
		{`generators: {g: {cycle: 1s, pays: {cash: |"=1"}}}`, "a formula cannot stand here"},
		{generators + `effects: [{payout: "=1 + |cash"}]`, `"cash" is changed over time by the generator "farm"`},
		{generators + `effects: [{speed: "=1 + run(|cash)"}]`, "not steady"},
		{generators + `effects: [{bonus: "=|lap"}]`, "not steady"},
		{`effects: [{bonus: "=|dust"}]`, `by the generator "mill"`},
		{`goals: {g: {when: "=rate(|cash) > 5"}}`, "not steady"},
		{generators + `goals: {g: {requires: {|cash: 1}}}`, "only what is steady"},
		{generators + `upgrades: {u: {cost: {farm: 2}, growth: 2}}`, "units are whole"},
		{generators + `upgrades: {u: {cost: {farm: |1.5}}}`, "whole number"},
		{`generators: {g: {cycle: 1s, pays: {}, cost: {g: 1}}}`, "cannot cost itself"},
		{`generators: {a: {cycle: 1s, pays: {b: 1}}, b: {cycle: 1s, pays: {}}}` + "\n    effects: [{payout: \"=2\"}]",
			"fraction of a generator"},
		{`generators: {a: {cycle: 1s, pays: {b: 1}}, b: {cycle: 1s, pays: {}}}` +
			"\n    effects: [{target: a, speed: \"=2\"}]", "whole chain"},

		{`upgrades: {u: {tags: [|cash]}}`, "cannot be a tag"},
		{`effects: [{target: |lap, payout: 2}]`, `the tag "lap" has no generator`},
		{generators + `effects: [{target: |wroks, payout: 2}]`, `did you mean "works"?`},
		{`upgrades: {u: {requires: {|lap: 1}}}`, "only a target, a reset and a formula"},
		{`offers: {o: {reset: [|gems]}}`, "cannot be reset"},
		{`offers: {o: {charges: 3}}`, "need a cooldown"},
		{`offers: {o: {limit: 1, daily_limit: 1}}`, "not both"},
		{`offers: {o: {limit: {count: 1, per: |weak}}}`, `did you mean "week"?`},
		{`goals: {g: {earned: {cash: 1}, every: day}}`, "met again at once"},
		{"goals: {g: {earned: {cash: 1}, tags: [lap]}}\n    offers: {o: {reset: lap}}", "met again at once"},
		{`goals: {g: {reward: {cash: 1}}}`, "a goal needs one of"},
		{`goals: {g: {since: {done: {|cash: 1}}}}`, "never bought"},

		{"generators: {" + farm + ", refund: 1.1}}", "mint money"},
		{"generators: {" + farm + ", refund: 0.5}}\n    boosts: {b: {duration: 1s, stacking: stack, max_stacks: 2, " +
			"effects: [{cost: 0.7}]}}", "lower it to 0.49"},
		{"generators: {" + farm + ", refund: 1}}\n    upgrades: {u: {effects: [{cost: 0.9}]}}\n    " +
			"offers: {o: {reset: u}}", "mint money"},

		{`tables: {a: [{reward: {b: 1}}], b: [{reward: {a: "=1"}}]}`, "leads back to itself"},
		{`tables: {a: [{weight: 0}]}`, "above 0"},
		{`tables: {a: [{within: 1}, {within: 5}]}`, "could come late"},
		{"tables: {a: [{}]}\n    offers: {o: {reward: {a: 0.5}}}", "whole number"},
		{"tables: {a: [{}]}\n    offers: {o: {reset: a}}", "rolled again"},
		{"tables: {a: [{}]}\n    offers: {o: {when: \"=|a\"}}", "nobody has"},
		{"generators: {" + farm + ", mode: start, drops: [{one_in: 2, reward: {cash: 1}}]}}", "must be auto"},
		{`generators: {g: {cycle: 1s, uses: {cash: 1}}}`, "only a generator of mode flow or repeat"},
		{`generators: {g: {mode: flow, cycle: 1s, uses: {gems: 1}}}`, "cannot use the shared currency"},
		{`generators: {g: {mode: flow, cycle: 1s, uses: {cash: 1}, pays: {cash: 2}}}`, "uses what it pays"},
		{"generators: {" + farm + "}, g: {mode: flow, cycle: 1s, uses: {cash: 1}}}", "only flows that are not made"},
		{"generators: {" + farm + "}, g: {mode: repeat, cycle: 1s, uses: {cash: 1}}}", "generators of its slot"},
		{"generators: {" + farm + "}, g: {mode: flow, cycle: 1s, pays: {farm: 1}}}", "needs mode: flow too"},
		{generators + `timers: {t: {duration: 1s, do: {action: buy, item: farm}}}`, "needs repeat: true"},
		{generators + `timers: {t: {duration: 1s, repeat: true, do: {action: collect, item: farm}}}`, "cannot collect"},
		{"generators: {" + farm + `, when: "=cash < 9"}}` +
			"\n    timers: {t: {duration: 1s, repeat: true, do: {action: buy, item: farm}}}", "could not be foreseen"},
		{"offers: {o: {cost: {cash: 1}}}\n    offline: {actions: 3}\n    " +
			"timers: {t: {duration: 1s, repeat: true, do: {action: redeem, item: o, count: 4}}}",
			"its count is at most"},
		{"generators: {" + farm + "}}\n    offline: {actions: 10000}\n    timers: {a: &t " +
			"{duration: 1h, repeat: true, do: {action: buy, item: farm}}, b: *t, c: *t, d: *t}",
			"set offline.actions to at most"},
		{"offers: {o: {warp: 365d}}\n    timers: {t: {duration: 1h, repeat: true, do: {action: redeem, item: o}}}" +
			"\n    generators: {" + tiers(12) + "}", "its warp could pass 1100 milestones"},
		{"name: " + strings.Repeat("é", 201), "at most 200"},
		{"meta: " + strings.Repeat("[", 40) + strings.Repeat("]", 40), "nests at most"},
		{`offers: {o: {when: "=2` + strings.Repeat(" / 1.1 ^ cash", 140) + `"}}`, "more work than one request may"},
	} {
		marked, want := mistake[0], mistake[1]
		source := withMechanics(marked)
		_, err := Parse("g", []byte(strings.Replace(source, "|", "", 1)))
		require.ErrorContains(t, err, want, marked)
		assert.NotContains(t, err.Error(), "\n", marked)
		if before, _, isMarked := strings.Cut(source, "|"); isMarked {
			at := fmt.Sprintf("g:%d:%d: ", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"))
			assert.Contains(t, err.Error(), at, marked)
		}
	}
}

func TestWhatTheMechanicsAllow(t *testing.T) {
	for _, keys := range []string{
		"generators: {" + farm + ", refund: 1}}\n    upgrades: {u: {effects: [{cost: 0.9}]}}\n    " +
			"prestige: {currency: stars, from: cash, power: 1}",
		"generators: {" + farm +
			"}}\n    effects: [{target: [farm, works], payout: \"=gems + stars + works + {gold-ore}\"}]",
		"offers: {o: {tags: lap, reset: lap, limit: 1}, p: {requires: {o: 1}}}",
		"tables: {t: {name: Chest, tags: lap, entries: [{weight: 0, within: 3}, {}]}}\n    offers: {o: {reset: lap}}",
	} {
		g := mustParse(t, withMechanics(keys))
		assert.Empty(t, g.Warnings, keys)
		assert.NoError(t, compileSchema(t).Validate(asJSON(t, g.Source)), keys)
	}
}

func TestWarningsOfTheMechanics(t *testing.T) {
	for keys, want := range map[string]string{
		`offers: {o: {reward: {cash: "=rate(cash)"}}}`: "give it a cooldown and charges",

		"tables: {t: [{reward: {gems: 1}}]}\n    offers: {o: {reward: {t: 1}}}": `pays the shared currency "gems"`,

		"offers: {o: {limit: 1, reward: {gems: 1}}, p: {reset: o}}":                      `resets the offer "o"`,
		"upgrades: {u: {cost: {gems: 5}}}\n    offers: {o: {cost: {cash: 1}, reset: u}}": "leave it out of the reset",
		"offers: {o: {cost: {cash: 10}, reward: {stars: 10}}, p: {cost: {stars: 10}, reward: {cash: 9}}}\n    " +
			"upgrades: {u: {effects: [{target: o, cost: 0.5}]}}": "a loop of trades",
	} {
		warnings := mustParse(t, withMechanics(keys)).Warnings
		require.Len(t, warnings, 1, keys)
		assert.Contains(t, warnings[0], want)
	}
}

func TestAnUpgradeCannotPayForItselfWithItsOwnRoom(t *testing.T) {
	shed := func(cost int) []string {
		const file = "{game: g, contents: {main: {currencies: {a: {max: 100}}, " +
			"upgrades: {u: {cost: {a: %d}, growth: 2, max_level: 9, effects: [{max: {a: 1000}}]}}}}}"
		return mustParse(t, fmt.Sprintf(file, cost)).Warnings
	}
	assert.Contains(t, fmt.Sprint(shed(200)), "never reach level 1,")
	assert.Contains(t, fmt.Sprint(shed(100)), "never reach level 7,")
	assert.Empty(t, shed(10))
}

func TestAHintOnTypingHidesNoOtherMistake(t *testing.T) {
	_, err := Parse("g", []byte("name: this // that\ngame: g\ncontents: {main: {currencies: {a: {begin: 1}}}}"))
	assert.ErrorContains(t, err, `unknown key "begin"`)
}

func TestTheRulesPassOnLabelsFormulasAndOdds(t *testing.T) {
	g := mustParse(t, withMechanics(`name: Main <b>
    meta: {z: [1e400, 0x1F, "7", true, ~, 2027-01-02], a: {b: 1.50}}
    tables: {t: [{weight: 2, name: Dust}, {reward: {cash: "=1+stars"}}]}`))
	text, err := g.MarshalJSON()
	require.NoError(t, err)
	var rules struct {
		Contents map[string]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(text, &rules))
	main := rules.Contents["main"]
	assert.JSONEq(t, `"Main <b>"`, string(main["name"]))
	assert.Equal(t, `{"a":{"b":1.50},"z":["1e400","0x1F","7",true,null,"2027-01-02"]}`, string(main["meta"]))
	assert.JSONEq(t, `{"t": {"keep": false, "entries": [{"weight": "2", "odds": "0.666666666666666667", "name": "Dust"},
		{"weight": "1", "odds": "0.333333333333333333",
			"reward_formulas": {"cash": "=1 + stars"}}]}}`, string(main["tables"]))
}

func TestSpellingOfAnOfferDoesNotChangeTheHash(t *testing.T) {
	hash := func(keys string) string { return mustParse(t, withMechanics(keys)).Hash }
	assert.Equal(t, hash(`offers: {o: {daily_limit: 2, cooldown: 1s, when: "=cash>=1"}}`),
		hash(`offers: {o: {limit: {count: 2, per: day}, cooldown: 1s, charges: 1, when: "= cash >= 1", tags: []}}`))
	assert.NotEqual(t, hash("name: A"), hash("name: B"))
}

func TestPeriods(t *testing.T) {
	for _, c := range [][5]string{
		{"UTC", "05:00", "day", "2027-01-02T04:59:59Z", "2027-01-02T05:00:00Z"},
		{"UTC", "05:00", "day", "2027-01-02T05:00:00Z", "2027-01-03T05:00:00Z"},
		{"UTC", "5:30", "week", "2027-01-04T05:29:00Z", "2027-01-04T05:30:00Z"},
		{"Asia/Tokyo", "00:00", "week", "2027-01-03T15:00:00Z", "2027-01-10T15:00:00Z"},
		{"America/New_York", "04:00", "month", "2027-02-01T09:00:00Z", "2027-03-01T09:00:00Z"},
		{"America/New_York", "04:00", "month", "2027-03-31T12:00:00Z", "2027-04-01T08:00:00Z"},
		// The clocks skip 02:30, and show 01:30 twice.
		{"America/New_York", "02:30", "day", "2027-03-13T12:00:00Z", "2027-03-14T07:00:00Z"},
		{"Europe/Berlin", "02:30", "day", "2027-03-27T12:00:00Z", "2027-03-28T01:00:00Z"},
		{"America/New_York", "01:30", "day", "2027-11-07T06:10:00Z", "2027-11-08T06:30:00Z"},
	} {
		g := mustParse(t, fmt.Sprintf("game: g\ntimezone: %s\nday_starts: %s\ncontents: {main: {}}", c[0], c[1]))
		at, err := time.Parse(time.RFC3339, c[3])
		require.NoError(t, err)
		assert.Equal(t, c[4], time.UnixMilli(g.Next(Period(c[2]), at.UnixMilli())).UTC().Format(time.RFC3339), c)
	}
}

// tiers is a chain in which each generator has 100 milestones.
func tiers(count int) (text string) {
	milestones, pays := strings.Repeat("{at: 5, effects: [{payout: 2}]}, ", 100), "cash"
	for i := range count {
		text += fmt.Sprintf("g%d: {mode: flow, cycle: 1s, pays: {%s: 1}, milestones: [%s]}, ", i, pays, milestones)
		pays = fmt.Sprint("g", i)
	}
	return text
}
