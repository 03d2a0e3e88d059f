package game

import (
	"path/filepath"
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
