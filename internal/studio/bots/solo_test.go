package bots_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/text/duration"
)

func simulate(t *testing.T, g *game.Game, days int64) *bots.Progress {
	progress, err := bots.Simulate(t.Context(), g, bots.Routine{
		Start: bots.DefaultStart(g), Days: days, Visits: 3, Length: 5 * duration.Minute, Seed: 1,
	})
	require.NoError(t, err)
	return progress
}

func TestTheExamplesLastAndCanBeFinished(t *testing.T) {
	for _, name := range []string{"factory", "mine"} {
		t.Run(name, func(t *testing.T) {
			g, err := game.Load("../../../examples/" + name + ".yaml")
			require.NoError(t, err)
			progress := simulate(t, g, 30)
			assert.Empty(t, progress.Never)
			assert.True(t, slices.ContainsFunc(progress.Reached, func(s bots.Step) bool {
				return s.Item != "" && s.After > 14*duration.Day
			}),
				"something is left for the third week")
			assert.Equal(t, simulate(t, g, 2), simulate(t, g, 2))
		})
	}
}

func TestTheGenreExamplesHaveSomethingNewEachWeek(t *testing.T) {
	if testing.Short() {
		t.Skip("a bot plays each for a month")
	}
	for _, name := range []string{"clicker", "ranks"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, err := game.Load("../../../examples/" + name + ".yaml")
			require.NoError(t, err)
			progress := simulate(t, g, 30)
			assert.Empty(t, progress.Never)
			var last int64
			for _, step := range progress.Reached {
				assert.Less(t, step.After-last, 7*duration.Day, "before %+v", step)
				last = step.After
			}
			assert.Greater(t, last, 14*duration.Day)
		})
	}
}

func TestTheBotFinishesTheVillageAndEverySkill(t *testing.T) {
	for _, name := range []string{"village", "skills"} {
		g, err := game.Load("../../../examples/" + name + ".yaml")
		require.NoError(t, err)
		assert.Empty(t, simulate(t, g, 30).Never, name)
	}
}

func TestProgressHasExactTimesAndWhatWasMissed(t *testing.T) {
	g, err := game.Parse("g", []byte(`game: g
contents:
  main:
    currencies: {cash: {}, stars: {}}
    generators: {well: {start: 1, cycle: 1s, pays: {cash: 1}}}
    upgrades: {cheap: {cost: {cash: 20}}, dear: {cost: {cash: 1e9}}}
    goals: {hour: {earned: {cash: 3600}, reward: {cash: 1}}}
    offers: {ad: {backend: true, daily_limit: 1}, pack: {backend: true}}
    prestige: {currency: stars, from: cash, divisor: 5000, power: 1}
`))
	require.NoError(t, err)
	main := func(kind, item string) bots.Thing { return bots.Thing{Content: "main", Kind: kind, Item: item} }
	progress := simulate(t, g, 1)
	assert.Equal(t, []bots.Step{
		{Thing: main("content", ""), Visit: 1},
		{Thing: main("offer", "ad"), Visit: 1},
		{Thing: main("generator", "well"), Visit: 1},
		{Thing: main("upgrade", "cheap"), After: 30 * duration.Second, Visit: 1},
		{Thing: main("goal", "hour"), After: duration.Hour, Visit: 2},
		{Thing: main("prestige", ""), After: 16 * duration.Hour, Visit: 3, Gain: amount.New(11)},
	}, progress.Reached)
	assert.Equal(t, []bots.Thing{main("upgrade", "dear"), main("offer", "pack")}, progress.Never)
}
