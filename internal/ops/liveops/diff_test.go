package liveops

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
)

func TestDiffShowsThatATimerBecomesQuiet(t *testing.T) {
	withQuiet := func(value string) *game.Game {
		const file = "{game: g, contents: {main: {timers: {t: {duration: 1s, repeat: true, quiet: %s}}}}}"
		g, err := game.Parse("g", fmt.Appendf(nil, file, value))
		require.NoError(t, err)
		return g
	}
	loud, quiet := withQuiet("false"), withQuiet("true")
	assert.Equal(t, "[+ contents.main.timers.t.quiet: true]", fmt.Sprint(Diff(loud, quiet)))
	assert.Equal(t, "[- contents.main.timers.t.quiet]", fmt.Sprint(Diff(quiet, loud)))
}

func TestDiffGivesValuesAsTheFileHasThem(t *testing.T) {
	const file = `{game: g, x-two: &two [{speed: 2}], contents: {
		main: {offline: {cap: 1h}, currencies: {cash: {}}, upgrades: {u: {cost: {cash: 1e15},
		effects: [{offline_cap: 2h}]}},
			milestones: [{at: 25, effects: *two}, {at: 50, effects: *two}]},
		rush: {schedule: {start: 2027-01-02T18:00, duration: 48h, every: 30d}}}}`
	old, err := game.Parse("g", []byte(file))
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"2h", "3h", "~ contents.main.upgrades.u.effects.0.offline_cap: 2h → 3h"},
		{"1e15", "1_500", "~ contents.main.upgrades.u.cost.cash: 1e15 → 1_500"},
		{"48h", "72h", "~ contents.rush.schedule.duration: 48h → 72h"},
		{"30d", "1mo", "~ contents.rush.schedule.every: 30d → 1mo"},
		{"T18:00", "T20:00", "~ contents.rush.schedule.start: 2027-01-02T18:00 → 2027-01-02T20:00"},
		{"{cap:", "{after: 90s, cap:", "~ contents.main.offline.after: 5m → 90s"},
		{
			"[{at: 25", "[{at: 10, effects: *two}, {at: 25",
			"+ contents.main.milestones.0: {at: 10, effects: [{speed: 2}]}",
		},
		{"at: 50", "at: 60", "~ contents.main.milestones.1.at: 50 → 60"},
	} {
		edited, err := game.Parse("g", []byte(strings.Replace(file, c[0], c[1], 1)))
		require.NoError(t, err)
		assert.Equal(t, "["+c[2]+"]", fmt.Sprint(Diff(old, edited)))
	}
}

func TestDiffGivesFormulasAndTablesAsTheFileHasThem(t *testing.T) {
	const file = `{game: g, timezone: UTC, contents: {main: {currencies: {cash: {tags: [lap]}, gems: {}},
		effects: [{payout: "=1 + gems"}], tables: {box: [{weight: 9}, {weight: 1, reward: {gems: 1}}]},
		offers: {o: {cost: {gems: 7, cash: "=2 * o"}, reset: [lap], limit: {count: 3, per: day},
			schedule: {start: 2027-01-02T18:00, duration: 1h}}}}}}`
	old, err := game.Parse("g", []byte(file))
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"2 * o", "3 * o", "~ contents.main.offers.o.cost.cash: =2 * o → =3 * o"},
		{`"=2 * o"`, "4", "~ contents.main.offers.o.cost.cash: =2 * o → 4"},
		{`"=1 + gems"`, "2", "~ contents.main.effects.0.payout: =1 + gems → 2"},
		{"weight: 9", "weight: 8", "~ contents.main.tables.box.entries.0.weight: 9 → 8"},
		{"count: 3", "count: 4", "~ contents.main.offers.o.daily_limit: 3 → 4"},
		{"[lap], limit", "[lap, gems], limit", "+ contents.main.offers.o.reset.1: gems"},
		{"UTC", "Asia/Tokyo", "~ contents.main.offers.o.schedule.start: 2027-01-02T18:00 → 2027-01-02T18:00, " +
			"which now means something else + timezone: Asia/Tokyo"},
	} {
		edited, err := game.Parse("g", []byte(strings.Replace(file, c[0], c[1], 1)))
		require.NoError(t, err)
		assert.Equal(t, "["+c[2]+"]", fmt.Sprint(Diff(old, edited)))
	}
}

func TestDiffShowsVariantsAndPrizesAsTheyAreWritten(t *testing.T) {
	const file = `{game: g, data: {name: {}}, contents: {main: {currencies: {cash: {start: 7}, gems: {}},
		boards: {b: {earned: cash, every: day, prizes: [{ranks: 2-10, reward: {gems: 1}}]}}}},
		experiment: {id: x, variants: {
			rich: {share: 0.5, override: {contents: {main: {currencies: {gems: {start: 1e9}}}}}}}}}`
	old, err := game.Parse("g", []byte(file))
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"1e9", "2e9", "~ experiment.variants.rich.override.contents.main.currencies.gems.start: 1e9 → 2e9"},
		{"0.5", "0.25", "~ experiment.variants.rich.share: 0.5 → 0.25"},
		{"start: 7", "start: 8", "~ contents.main.currencies.cash.start: 7 → 8"},
		{"2-10", "2-20", "~ contents.main.boards.b.prizes.0.ranks: 2-10 → 2-20"},
		{"name: {}", "name: {size: 64}", "~ data.name.size: 256 → 64"},
	} {
		edited, err := game.Parse("g", []byte(strings.Replace(file, c[0], c[1], 1)))
		require.NoError(t, err)
		assert.Equal(t, "["+c[2]+"]", fmt.Sprint(Diff(old, edited)))
	}
}
