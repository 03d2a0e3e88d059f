package game

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const liveItems = "currencies: {cash: {}, energy: {max: 5}}, boosts: {ad: {duration: 1h}}, " +
	"timers: {tick: {duration: 1s, repeat: true}}"

func TestMistakesOfALiveGameAreNamed(t *testing.T) {
	const event = "}, rush: {schedule: {start: 2027-01-02, duration: 1h}, currencies: {ore: {}}, "
	prizes := func(list string) string { return "boards: {b: {earned: cash, every: day, prizes: [" + list + "]}}}}" }
	variant := func(text string) string { return "}}, experiment: {id: x, variants: {" + text + "}}" }
	override := func(content string) string {
		return variant("v: {share: 0.5, override: {contents: {main: {" + content + "}}}}")
	}
	// Each text goes on from inside the content main, and has ^ where the mistake must be reported.
	for _, c := range []struct{ reason, text string }{
		{"needs a score", "boards: {b: ^{every: day}}}}"},
		{"not both", "boards: {b: {earned: cash, has: ^cash}}}}"},
		{`did you mean "cash"`, "boards: {b: {earned: ^csh}}}}"},
		{"cannot score the boost", "boards: {b: {has: ^ad}}}}"},
		{"every or schedule, not both", "boards: {b: ^{has: cash, every: day, " +
			"schedule: {start: 2027-01-02, duration: 1h}}}}}"},
		{"never closes", "boards: {b: {has: cash, prizes: [^{ranks: 1, reward: {gems: 1}}]}}}}"},
		{"such as 1 or 2-10", prizes("{ranks: ^10-2, reward: {gems: 1}}")},
		{"an earlier prize", prizes("{ranks: 1-3, reward: {gems: 1}}, {ranks: ^3, reward: {gems: 1}}")},
		{"cannot name the timer", prizes("{ranks: 1, reward: {^tick: 1}}")},
		{"its own id", "boards: {b: {has: cash}}" + event + "boards: {^b: {has: ore}}}}"},
		{"a round for each occurrence", event + "boards: {b: ^{has: ore, every: day}}}}"},
		{"ends with the event", event + "boards: {b: {has: ore, prizes: [{ranks: 1, reward: {^ore: 1}}]}}}}"},

		{"exactly one of", "notices: {n: ^{fills: energy, ends: ad}}}}"},
		{"a currency with a max", "notices: {n: {fills: ^cash}}}}"},
		{"is used up", "notices: {n: {runs_out: ^cash}}}}"},
		{"neither repeats nor acts", "notices: {n: {ends: ^tick}}}}"},
		{"no offline.cap", "notices: {n: {capped: ^true}}}}"},

		{"4,?096", "}}, data: {k: {size: ^5000}}"},
		{"backend", "}}, data: {k: {write: ^server}}"},
		{"add up to", "}}, data: ^{a: &big {size: 4096}, b: *big, c: *big, d: *big, e: {}}"},

		{"from 1 to 8", "}}, experiment: {id: x, variants: ^{}}"},
		{"as it stands", variant("^control: {share: 0.5, override: {}}")},
		{"write 0.25 for a quarter", variant("v: {share: ^50, override: {}}")},
		{`in the variant v: .*"gold"`, override("boosts: {ad: {cost: {^gold: 1}}}")},
		{`no "add" here to remove`, override("boosts: {^add: null}")},
		{"change a board", variant("^v: {share: 1, override: {contents: {main: {boards: {b: {has: cash}}}}}}")},
	} {
		source := "{game: g, currencies: {gems: {}}, contents: {main: {" + liveItems + ",\n "
		_, err := Parse("g", []byte(source+strings.Replace(c.text, "^", "", 1)+"}"))
		if assert.Error(t, err, c.text) {
			want := fmt.Sprintf("^g:2:%d: .*%s.*$", strings.Index(c.text, "^")+2, c.reason)
			assert.Regexp(t, want, err.Error(), c.text)
		}
	}
}

func TestAVariantOverridesKeyByKey(t *testing.T) {
	g, err := Parse("g", []byte(`
game: g
contents:
  main:
    currencies: {cash: {start: 5, max: 50}}
    boosts: {ad: {duration: 1h}}
experiment:
  id: x
  variants:
    rich: {share: 0.25, override: {contents: {main: {currencies: {cash: {start: 9}}, boosts: {ad: null}}}}}
    same: {share: 0.25, override: {}}
`))
	require.NoError(t, err)
	rich := g.Variant("rich").Contents[0]
	assert.Equal(t, "9 of 50", fmt.Sprint(rich.Currencies[0].Start, " of ", rich.Currencies[0].Max))
	assert.Nil(t, rich.Item("ad"))
	assert.NotNil(t, g.Contents[0].Item("ad"))
	assert.Same(t, g, g.Variant("rich").Variant(Control))
	assert.Len(t, map[string]bool{g.Hash: true, g.Variant("rich").Hash: true, g.Variant("same").Hash: true}, 3)

	shown, err := g.MarshalJSON()
	require.NoError(t, err)
	assert.NotContains(t, string(shown), `"9"`, "a player does not see the values of another variant")
}

func TestRoundsFollowTheGamesCalendar(t *testing.T) {
	g, err := Parse("g", []byte(`{game: g, timezone: Europe/Berlin, day_starts: "04:00", contents: {main: {
		currencies: {cash: {}}, boards: {day: {has: cash, every: day}, month: {has: cash, every: month},
		cup: {has: cash, schedule: {start: 2027-03-01, duration: 2d, every: 7d}}}}}}`))
	require.NoError(t, err)
	for _, c := range [][4]string{
		{"day", "2027-03-28T01:59Z", "2027-03-27T03:00Z", "2027-03-28T02:00Z"}, // the clocks go forward
		{"day", "2027-03-28T02:00Z", "2027-03-28T02:00Z", "2027-03-29T02:00Z"},
		{"month", "2027-04-01T01:59Z", "2027-03-01T03:00Z", "2027-04-01T02:00Z"},
		{"cup", "2027-03-08T00:00Z", "2027-03-07T23:00Z", "2027-03-09T23:00Z"},
	} {
		board, _ := g.Board(c[0])
		start, end, isOpen := g.Round(board, instant(t, c[1]))
		assert.Equal(t, []any{instant(t, c[2]), instant(t, c[3]), true}, []any{start, end, isOpen}, c)
	}
	cup, _ := g.Board("cup")
	_, _, isOpen := g.Round(cup, instant(t, "2027-03-09T23:00Z"))
	assert.False(t, isOpen)
}
