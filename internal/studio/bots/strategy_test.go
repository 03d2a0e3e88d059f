package bots_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
)

func parsed(t *testing.T, content string) *game.Game {
	g, err := game.Parse("g", []byte("{game: g, currencies: {gems: {start: 5}}, contents: {main: {"+content+"}}}"))
	require.NoError(t, err)
	return g
}

func reachedAt(p *bots.Progress, name string) int64 {
	for _, step := range p.Reached {
		if step.Item == name || step.Kind == name {
			return step.After
		}
	}
	return math.MaxInt64
}

// paybackScript plays lemonade.yaml by the casual routine, and returns when it first has the last business. It buys
// each manager that it can use and afford, and then the business that pays for itself soonest. If it saves, it waits
// for that one, and otherwise it takes the best that it can afford.
func paybackScript(t *testing.T, g *game.Game, saves bool) int64 {
	sim, content := script.NewSimulation(g), g.Contents[0]
	var now int64
	do := func(action wire.Action, item string) bool {
		reply, err := sim.Play(script.Step{At: now, Request: wire.Request{Action: action, Item: item, Quiet: true}})
		require.NoError(t, err)
		return reply.Error == nil
	}
	float := func(a amount.Amount) float64 {
		value, _ := strconv.ParseFloat(a.String(), 64)
		return value
	}
	best := func() (id string) {
		in, soonest := sim.Player.State().Instances["main"], math.Inf(1)
		for _, def := range content.Generators {
			state := in.Generators[def.ID]
			price := float(state.Price["cash"])
			payback := price * float64(def.Cycle) / float(state.Speed) / float(def.Pays[0].Amount)
			if payback < soonest && (saves || price <= float(in.Balances["cash"])) {
				id, soonest = def.ID, payback
			}
		}
		return id
	}
	for visit := range int64(90) {
		start := visit * 8 * duration.Hour
		for now = start; now < start+5*duration.Minute; now += duration.Second {
			for _, def := range content.Generators {
				do(wire.Start, def.ID)
			}
			if now%(15*duration.Second) != 0 {
				continue
			}
			for _, free := range []string{"campaign", "hustle"} {
				do(wire.Start, free)
			}
			for _, def := range content.Generators {
				if !sim.Player.Instance("main").Generators[def.ID].Count.IsZero() {
					do(wire.Buy, def.ID+"_manager")
				}
			}
			for id := best(); id != "" && do(wire.Buy, id); id = best() {
				if id == "oil" {
					return now
				}
			}
		}
		do(wire.Pause, "")
	}
	return math.MaxInt64
}

func TestTheBotIsAsQuickAsAPaybackScript(t *testing.T) {
	g, err := game.Load("../../../examples/lemonade.yaml")
	require.NoError(t, err)
	oil := reachedAt(simulate(t, g, 3), "oil")
	for _, saves := range []bool{false, true} {
		scripted := paybackScript(t, g, saves)
		t.Logf("the bot takes %s, and the script %s", duration.Format(oil), duration.Format(scripted))
		assert.Less(t, scripted, 30*duration.Day)
		assert.LessOrEqual(t, oil, scripted)
	}
}

func TestTheBotSavesForTheBetterBuyAndNamesThePoorOne(t *testing.T) {
	progress := simulate(t, parsed(t, `currencies: {cash: {}}, generators: {
		well: {start: 1, cycle: 1s, pays: {cash: 1}},
		trap: {cost: {cash: 10}, growth: 2, cycle: 1d, pays: {cash: 1}},
		mill: {cost: {cash: 60}, growth: 1000, cycle: 1s, pays: {cash: 100}}}`), 3)
	assert.Equal(t, duration.Minute, reachedAt(progress, "mill"))
	require.Len(t, progress.NotWorth, 1)
	assert.Equal(t, "trap", progress.NotWorth[0].Item)
	assert.InEpsilon(t, 10*duration.Day, progress.NotWorth[0].Payback, 0.001)
}

func TestTheBotPrestigesOnlyIfThatRaisesIncome(t *testing.T) {
	const content = `currencies: {cash: {}, stars: {effects: [{bonus: %s}]}},
		generators: {well: {start: 1, cycle: 1s, pays: {cash: 1}}},
		prestige: {currency: stars, from: cash, divisor: 100, power: 1/2}`
	assert.Less(t, reachedAt(simulate(t, parsed(t, fmt.Sprintf(content, "0.1")), 3), "prestige"), duration.Day)
	weak := simulate(t, parsed(t, fmt.Sprintf(content, "0.001")), 3)
	assert.EqualValues(t, math.MaxInt64, reachedAt(weak, "prestige"))
}

func TestPaceHasIncomeWaitsAndWalls(t *testing.T) {
	progress := simulate(t, parsed(t, `currencies: {cash: {}},
		generators: {well: {start: 1, cycle: 1s, pays: {cash: 1}}},
		upgrades: {gate: {cost: {cash: 259200}}}`), 4)
	assert.Equal(t, []bots.Wall{
		{To: 3 * duration.Day, Until: &bots.Thing{Content: "main", Kind: "upgrade", Item: "gate"}},
	}, progress.Walls)
	require.Len(t, progress.Visits, 12)
	assert.Equal(t, amount.Map{"main.cash": amount.New(3600)}, progress.Visits[1].Income)
	assert.Equal(t, "gate", progress.Visits[3].Saving.Item)
	assert.InDelta(t, 2*duration.Day, progress.Visits[3].Saving.Wait, float64(10*duration.Minute))
	assert.Nil(t, progress.Visits[11].Saving)
}

func TestKeenPlayersAndPayersAreSooner(t *testing.T) {
	g := parsed(t, `offline: {cap: 1h}, currencies: {cash: {}},
		generators: {well: {start: 1, cycle: 1s, pays: {cash: 1}}},
		boosts: {rain: {cost: {gems: 5}, duration: 1d, effects: [{payout: 2}]}},
		offers: {pack: {backend: true, reward: {cash: 1}}}, goals: {rich: {earned: {cash: 1e5}}}`)
	play := func(name string) *bots.Progress {
		routine, err := bots.NewRoutine(name)
		require.NoError(t, err)
		routine.Days = 10
		progress, err := bots.Simulate(t.Context(), g, routine)
		require.NoError(t, err)
		return progress
	}
	casual, payer := play("casual"), play("payer")
	assert.Less(t, reachedAt(play("keen"), "rich"), reachedAt(casual, "rich"))
	assert.Less(t, reachedAt(payer, "rich"), reachedAt(casual, "rich"))
	assert.Zero(t, reachedAt(payer, "pack"))
	assert.EqualValues(t, math.MaxInt64, reachedAt(casual, "pack"))
}

func TestTheBotTapsOnceASecond(t *testing.T) {
	for _, source := range []string{
		"generators: {well: {start: 1, mode: start, cycle: 500ms, pays: {cash: 1}}}",
		"offers: {tap: {reward: {cash: 1}}}",
		"offers: {tap: {cooldown: 1s, reward: {cash: 1}}}",
	} {
		g := parsed(t, "currencies: {cash: {}}, upgrades: {gate: {cost: {cash: 60}}}, "+source)
		assert.InDelta(t, duration.Minute, reachedAt(simulate(t, g, 1), "gate"), float64(15*duration.Second), source)
	}
}

func TestTheBotSellsAsMuchAsAPriceNeeds(t *testing.T) {
	g := parsed(t, `currencies: {fish: {}, cash: {}}, generators: {boat: {start: 1, cycle: 1s, pays: {fish: 1}}},
		offers: {market: {cost: {fish: 10}, reward: {cash: 5}}}, upgrades: {ship: {cost: {cash: 10000}}}`)
	assert.Equal(t, 8*duration.Hour, reachedAt(simulate(t, g, 1), "ship"))
}
