package game

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWarnings(t *testing.T) {
	const (
		prestige = "prestige: {currency: stars, from: cash, power: 1}"
		weekly   = "schedule: {start: 2027-01-02, duration: 2d, every: 7d}"
		once     = "schedule: {start: 2027-01-02, duration: 2d}"
	)
	twice := func(action string) string {
		return "timers: {t: {duration: 1s, repeat: true, do: {action: " + action + ", item: x, count: 2}}}"
	}
	for _, c := range []struct{ reset, items, want string }{
		{
			prestige, "timers: {x: {duration: 1s, autostart: true, reward: {gems: 1}}}",
			`g:7:14: warning: the timer "x" starts again with each prestige`,
		},
		{prestige, "timers: {x: {duration: 1s, autostart: true, keep: true, reward: {gems: 1}}}", ""},
		{prestige, "timers: {x: {duration: 1s, autostart: true, repeat: true, reward: {gems: 1}}}", ""},
		{"", "timers: {x: {duration: 1s, autostart: true, reward: {gems: 1}}}", ""},
		{prestige, "timers: {x: {duration: 1s, cost: {cash: 5}, reward: {gems: 1}}}", "each prestige restores"},
		{prestige, "offers: {x: {cost: {cash: 5}, reward: {gems: 1}}}", "each prestige restores"},
		{prestige, "offers: {x: {cost: {cash: 6}, reward: {gems: 1}}}", ""},
		{prestige, "offers: {x: {cost: {cash: 5, keys: 1}, reward: {gems: 1}}}", ""},
		{prestige, "offers: {x: {cost: {cash: 5}, daily_limit: 1, reward: {gems: 1}}}", ""},
		{weekly, "offers: {x: {cost: {keys: 1}, reward: {gems: 1}}}", "each occurrence of the event restores"},
		{once, "offers: {x: {cost: {keys: 1}, reward: {gems: 1}}}", ""},
		{"", "offers: {x: {reward: {gems: 1}}}", "is free"},
		{"", "timers: {x: {duration: 1s, cost: {}, reward: {gems: 1}}}", "is free"},
		{"", "timers: {x: {duration: 1s, reward: {gems: 1}}}", ""},
		{
			"",
			"offers: {x: {backend: true, reward: {gems: 1}}, y: {cooldown: 1h, reward: {gems: 1}}, " +
				"z: {reward: {cash: 1}}}",
			"",
		},
		{prestige, "generators: {x: {cycle: 1s, pays: {cash: 1}, cost: {gems: 1}}}", "lost at prestige"},
		{prestige, "upgrades: {x: {cost: {gems: 1}}}", "lost at prestige"},
		{prestige, "boosts: {x: {duration: 1h, cost: {gems: 1}}}", "lost at prestige"},
		{prestige, "timers: {x: {duration: 1h, cost: {gems: 1}}}", "lost at prestige"},
		{prestige, "upgrades: {x: {cost: {gems: 1}, keep: true}, y: {cost: {cash: 1}}}", ""},
		{"", "upgrades: {x: {cost: {gems: 1}}}", ""},
		{
			prestige, "offers: {x: {cost: {gems: 1}, reward: {cash: 1}}}",
			`sells "cash" for the shared currency "gems", and it is lost at prestige; give "cash" keep`,
		},
		{prestige, "offers: {x: {cost: {gems: 1}, reward: {keys: 1, stars: 1}}}", ""},
		{twice("buy"), "upgrades: {x: {cost: {cash: 1}}}", "allows at most 1 at once"},
		{twice("buy"), "upgrades: {x: {cost: {cash: 1}, max_level: 2}}", ""},
		{twice("redeem"), "offers: {x: {cooldown: 1h, limit: 9, reward: {cash: 1}}}", "allows at most 1 at once"},
		{twice("redeem"), "offers: {x: {cooldown: 1h, charges: 3, limit: 1, reward: {cash: 1}}}", "at most 1 at once"},
		{twice("redeem"), "offers: {x: {cooldown: 1h, charges: 2, reward: {cash: 1}}}", ""},
		{
			"offers: {x: {reset: b}}\n    timers: {t: {duration: 1h, repeat: true, do: {action: redeem, item: x}}}",
			"generators: {a: {mode: flow, cycle: 1s, pays: {b: 1}}, b: {mode: flow, cycle: 1s, pays: {cash: 1}, " +
				"milestones: [" + strings.Repeat("{at: 5, effects: [{payout: 2}]}, ", 20) + "]}}",
			"may reset 20 milestones",
		},
		{"", "generators: {x: {mode: flow, cycle: 1d, pays: {cash: 0.01}}}", "rounding to a millionth"},
		{"", "generators: {x: {mode: flow, cycle: 1d, uses: {cash: 0.01}}}", `uses so little "cash"`},
		{"", "generators: {x: {mode: flow, cycle: 1d, pays: {cash: 100}}}", ""},
	} {
		g := mustParse(t, `game: g
currencies: {gems: {}}
contents:
  first: {}
  second:
    currencies: {cash: {start: 5}, keys: {start: 1, keep: true}, stars: {}}
    `+c.items+"\n    "+c.reset)
		if c.want == "" {
			assert.Empty(t, g.Warnings, c.items)
		} else if assert.Len(t, g.Warnings, 1, c.items) {
			assert.Contains(t, g.Warnings[0], c.want)
		}
	}
}

func shippedGames(t *testing.T) []string {
	files, err := filepath.Glob("../examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return append(files, "../internal/studio/starter/game.yaml")
}

func TestShippedGamesHaveNoWarnings(t *testing.T) {
	for _, file := range shippedGames(t) {
		g, err := Load(file)
		require.NoError(t, err)
		assert.Empty(t, g.Warnings)
	}
}
