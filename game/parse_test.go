package game

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fixed uses every key, so that the golden hash covers them all.
const fixed = `game: fixed
tick: 100ms
currencies: {gems: {start: 10}}
contents:
  main:
    offline: {after: 5m, rate: 0.5, cap: 8h}
    currencies:
      cash: {start: 5, max: 1e15}
      angels: {keep: true, effects: [{bonus: 0.02}]}
    generators:
      stand: {cycle: 600ms, pays: {cash: 1}, cost: {cash: 3.738}, growth: 1.07, start: 1}
      truck: {cycle: 600ms, pays: {cash: 1}, mode: collect, holds: 3, milestones: [{at: 25, effects: [{speed: 2}]}]}
    upgrades:
      manager: {cost: {cash: 1000}, max_level: 2, effects: [{target: stand, automate: true}]}
    boosts:
      rush: {cost: {}, duration: 4h, stacking: stack, max_duration: 16h, max_stacks: 3, effects: [{payout: 2}]}
    timers:
      regen: {cost: {gems: 1}, duration: 5m, repeat: true, continuous: true, autostart: true, reward: {cash: 1}}
    prestige: {currency: angels, from: cash, scale: 150, divisor: 1e15, power: 1/2}
`

func mustParse(t *testing.T, source string) *Game {
	g, err := Parse("g", []byte(source))
	require.NoError(t, err)
	return g
}

func edited(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(fixed) }

// Records store the hash, so no release may change that of an existing file.
func TestTheHashKeepsItsValue(t *testing.T) {
	assert.Equal(t, "cebaebeab8d97359", mustParse(t, fixed).Hash)
	assert.NotEqual(t, mustParse(t, fixed).Hash, mustParse(t, edited("3.738", "3.738001")).Hash)
}

func TestSpellingDoesNotChangeTheHash(t *testing.T) {
	for name, source := range map[string]string{
		"CRLF":      edited("\n", "\r\n"),
		"BOM":       "\uFEFF" + fixed,
		"comments":  "---\n" + edited("\n", " # note\n\n"),
		"quotes":    edited("3.738", `"3.738"`, "1e15", "'1e15'", "true", `"true"`),
		"numbers":   edited("1000", "1_000", "0.02", "2e-2", "1/2", "0.5", "4h", "240m"),
		"defaults":  edited("tick: 100ms\n", "", "after: 5m, ", "", "start: 1}", "start: 1, mode: auto, holds: 1}"),
		"not quiet": edited("repeat: true", "repeat: true, quiet: false"),
		"anchors":   edited("{cash: 1}, cost", "&p {cash: 1}, cost", "reward: {cash: 1}", "reward: *p"),
		"merge key": edited("stand: {cycle: 600ms,", "stand: {<<: &c {cycle: 600ms, pays: {}},",
			"truck: {cycle: 600ms,", "truck: {<<: [*c, {cycle: 1s}],"),
	} {
		require.NotEqual(t, fixed, source, name)
		assert.Equal(t, mustParse(t, fixed).Hash, mustParse(t, source).Hash, name)
	}
}

func TestQuiet(t *testing.T) {
	g := mustParse(t, edited("repeat: true", "repeat: true, quiet: true"))
	assert.True(t, g.Contents[0].Timers[0].Quiet)
	text, err := g.MarshalJSON()
	require.NoError(t, err)
	assert.Contains(t, string(text), `"quiet":true`)
	assert.NotEqual(t, mustParse(t, fixed).Hash, g.Hash)

	_, err = Parse("g", []byte(edited("repeat: true", "repeat: true, quite: true")))
	assert.ErrorContains(t, err, `unknown key "quite"; did you mean "quiet"?`)
	_, err = Parse("g", []byte(edited("repeat: true", "repeat: true, quiet: very")))
	assert.ErrorContains(t, err, "quiet")
}

func TestMistakesAreListedAtOnce(t *testing.T) {
	_, err := Parse("g.yaml", []byte(`game: shop
contents:
  main:
    currencies: {cash: {}, cash: {}}
    generators:
      stand:
        cylce: 1s
        pays: {csah: 1}
        mode: colect
      truck: {cycle: 5}
    boosts:
      cash: {duration: 1s, effects: [{target: stnad, speed: -2}]}
`))
	assert.EqualError(t, err, `g.yaml:4:28: duplicate key "cash", first given at line 4
g.yaml:7:9: unknown key "cylce"; did you mean "cycle"?
g.yaml:8:16: unknown currency "csah"; did you mean "cash"?
g.yaml:9:15: mode must be one of [auto start collect flow repeat], not "colect"; did you mean "collect"?
g.yaml:10:14: truck needs the key "pays"
g.yaml:10:22: cycle: "5" needs a unit: ms, s, m, h or d
g.yaml:12:7: the id "cash" is taken by the currency of that name
g.yaml:12:47: unknown generator "stnad"; did you mean "stand"?
g.yaml:12:61: speed: "-2" is negative`)
}

func TestValuesAtAndPastTheirLimits(t *testing.T) {
	for _, c := range []struct{ old, legal, illegal, cause string }{
		{"tick: 100ms", "tick: 1ms", "tick: 0ms", "above 0"},
		{"cycle: 600ms", "cycle: 36500d", "cycle: 36501d", "above the limit"},
		{"cycle: 600ms", "cycle: 1ms", "cycle: 0s", "above 0"},
		{"duration: 4h", "duration: 1ms", "duration: 0s", "above 0"},
		{"duration: 5m", "duration: 200ms", "duration: 250ms", "multiple of the tick"},
		{"after: 5m, rate: 0.5, cap: 8h", "rate: 0, cap: 0s", "after: 0s", "above 0"},
		{"divisor: 1e15", "divisor: 1e-6", "divisor: 0", "above 0"},
		{"1/2", "1", "1.01", "at most 1"},
		{"1/2", "1", "1e9", "at most 1"}, // nothing may be raised to it first
		{"1/2", "1/100", "1/101", "denominator"},
		{"1/2", "2/200", "1/0", "above 0"},
		{"1.07", "1000", "1000.000001", "from 1 to 1000"},
		{"1.07", "1", "0.999999", "from 1 to 1000"},
		{"max_level: 2", "max_level: 10000", "max_level: 10001", "from 1 to 10000"},
		{"max_stacks: 3", "max_stacks: 100", "max_stacks: 101", "from 1 to 100"},
		{"max: 1e15", "max: 1e3000", "max: 1e3001", "above the limit"},
		{"holds: 3", "holds: 1", "holds: 0", "above 0"},
		{"3.738", "0.000001", "0", "above 0"},
		{"cost: {cash: 3.738}", "keep: false", "cost: {}", "cannot be free"},
		{"1.07, start: 1", "10, start: 2999", "10, start: 3000", "first price"},
		{"1.07, start: 1", "1, start: 1e3000", "1.000001, start: 1e3000", "first price"},
		{
			"2, effects: [{target", "8000, effects: [{payout: 1.000001, target",
			"8400, effects: [{payout: 1.000001, target", "50000 digits",
		},
		{"pays: {cash: 1}", "pays: {gems: 1}", "pays: {angels: 1}", "has effects"},
		{"reward: {cash: 1}", "reward: {gems: 1}", "reward: {stand: 1}", "only a currency"},
		{"bonus: 0.02", "bonus: 2", "payout: 2", "only be a bonus"},
		{"{start: 10}", "{}", "{max: 10}", "unknown key"},
		{"fixed", strings.Repeat("a", 64), strings.Repeat("a", 65), "not an id"},
	} {
		t.Run(c.illegal, func(t *testing.T) {
			mustParse(t, edited(c.old, c.legal))
			_, err := Parse("g", []byte(edited(c.old, c.illegal)))
			assert.ErrorContains(t, err, c.cause)
		})
	}
}

func TestMalformedDocumentsAreRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ source, cause string }{
		"empty":              {"# nothing\n", "is empty"},
		"a list":             {"- a\n", "must be a mapping"},
		"no content":         {"game: a\ncontents: {}\n", "at least one content"},
		"second document":    {fixed + "---\ngame: b\n", "20:1: a second document"},
		"tab":                {"game: a\ncontents:\n\tmain: {}\n", "g:3:1: "},
		"not UTF-8":          {"game: a\nb: \xff\n", "g:2:"},
		"too large":          {fixed + strings.Repeat("#", 512<<10), "512 KiB"},
		"alias bomb":         {bomb, "aliases expanded"},
		"alias in itself":    {"game: &a [*a]\n", "aliases expanded"},
		"merge into itself":  {"game: a\ncontents: &a {<<: *a}\n", "aliases expanded"},
		"deep flow nesting":  {strings.Repeat("[", 200_000), "depth"},
		"deep block nesting": {strings.Repeat("- ", 200_000), "depth"},
	} {
		_, err := Parse("g", []byte(c.source))
		assert.ErrorContains(t, err, c.cause, name)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		fixed, `{"game": "a", "contents": {"m": {}}}`, "game: &a a\ncontents: {*a : {<<: [{}]}}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		g, err := Parse("g", source)
		if err != nil {
			require.Regexp(t, `^g:\d+:\d+: `, err.Error())
			return
		}
		text, err := g.MarshalJSON()
		require.NoError(t, err)
		require.True(t, json.Valid(text))
		require.NotEmpty(t, g.Contents)
	})
}
