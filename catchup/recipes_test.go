package catchup_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// recipes has steps for each recipe of the manual, as "TIME ACTION [ITEM [COUNT]]", and the balances after them.
var recipes = []struct{ title, steps, balances string }{
	{"a manager", "0s buy manager; 20s resume", "10 cash"},
	{"a store that fills and must be collected", "1d collect well", "50 cash"},
	{"a doubling at 25 owned", "2s resume", "100 cash"},
	{"a boost for a time", "0s buy rush; 2m resume", "240 cash"},
	{"less income offline, for at most eight hours", "0s pause; 7d resume", "40 cash"},
	{"an ad that doubles the offline earnings", "0s pause; 6m resume; 6m award ad", "720 cash"},
	{"a time warp", "0s redeem warp", "600 cash"},
	{"energy that refills", "1h resume", "5 energy"},
	{"a build that gems can finish", "0s start build; 1h finish build", "6 gems, 1 towers"},
	{"a tap that grows with income", "0s redeem tap 10", "15 cash"},
	{"one building to strengthen another", "1s resume", "12 cash"},
	{"prices that rise in steps", "0s buy mine 12", "170 cash"},
	{"to sell a building", "0s buy mine; 0s sell mine", "25 cash"},
	{"a prestige", "100s prestige; 110s resume", "10 angels, 12 cash"},
	{"a second layer of prestige", "995s redeem ascend", "0 angels, 5 cash, 3 gods"},
	{"a login streak", "0s redeem login; 1d redeem login; 2d redeem login; 4d redeem login", "9 gems"},
	{"a daily quest", "1d resume; 34h resume", "34 cash, 2 gems"},
	{"a chest with pity", "0s redeem open 10", "1 crowns, 9 dust"},
	{"a rare drop", "300s resume", "300 ore, 3 rubies"},
	{"tiers that make each other", "10s resume", "49.5 cash"},
	{"upkeep", "10s resume", "80 grain"},
	{"a converter that the player can switch off", "10s stop smelter; 1h resume", "10 iron, 80 ore"},
	{"jobs for villagers", "0s buy woodcutter max; 5s sell woodcutter; 10s resume", "15 wood"},
	{"crafting", "0s redeem hew max", "3 beams, 10 wood"},
	{"one skill at a time", "0s start chop; 30s start burn; 1d resume", "0 logs, 190 xp"},
	{"levels from experience", "200s resume", "300 xp"},
	{"an auto-buyer", "17s resume", "6 cash"},
	{"an automatic prestige", "11m resume", "6 angels, 60 cash"},
}

func TestEachRecipeDoesWhatItSays(t *testing.T) {
	page, err := os.ReadFile("../docs/design/recipes.md")
	require.NoError(t, err)
	written := regexp.MustCompile("(?s)## I want \\[(.*?)\\].*?```yaml\n(.*?)```").FindAllStringSubmatch(string(page),
		-1)
	require.Len(t, written, len(recipes))
	for i, recipe := range recipes {
		require.Equal(t, recipe.title, written[i][1])
		source := "game: g\ncontents:\n main:" + strings.ReplaceAll("\n"+written[i][2], "\n", "\n  ")
		g, err := game.Parse(recipe.title, []byte(source))
		require.NoError(t, err)
		assert.Empty(t, g.Warnings)
		sim := script.NewSimulation(g)
		reply := do(t, sim, 0, resume)
		for step := range strings.SplitSeq(recipe.steps, "; ") {
			words := append(strings.Fields(step), "", "")
			at, err := duration.Parse(words[0])
			require.NoError(t, err)
			request := wire.Request{Action: wire.Action(words[1]), Item: words[2], Count: words[3], ID: step}
			reply = play(t, sim, script.Step{At: at, Request: request})
			require.Nil(t, reply.Error, "%s: %s", recipe.title, step)
		}
		assert.Equal(t, recipe.balances, mainOf(reply).Balances.Short(), recipe.title)
	}
}
