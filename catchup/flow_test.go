package catchup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/text/duration"
)

func TestNetIsWhatASecondChanges(t *testing.T) {
	sim := begin(t, `currencies: {grain: {start: 10}, bread: {}, salt: {start: 3, max: 3}},
		generators: {field: {start: 1, mode: flow, cycle: 1s, pays: {grain: 1, salt: 1}},
			oven: {start: 1, mode: flow, cycle: 2s, uses: {grain: 6}, pays: {bread: 3}}}`)
	assert.Equal(t, map[string]string{"grain": "-2", "bread": "1.5"}, mainOf(do(t, sim, 0, resume)).Net)
	reply := do(t, sim, duration.Minute, resume)
	assert.Equal(t, map[string]string{"bread": "0.5"}, mainOf(reply).Net)
	assert.Equal(t, map[string]int64{"grain": 5100}, lastOf(reply).Report.RanOut)
}

func TestAPresentPlayerIsWokenOnlyForATryThatIsAccepted(t *testing.T) {
	sim := begin(t, `currencies: {cash: {}}, generators: {mine: {start: 1, cycle: 1s, pays: {cash: 1}}},
		upgrades: {drill: {cost: {cash: 42}}},
		timers: {robot: {duration: 5s, repeat: true, autostart: true, do: {action: buy, item: drill}}}`)
	assert.EqualValues(t, 45_000, sim.Log[0].Due)
	record, _ := catchup.Expire(sim.Rules, sim.Player, 45_000)
	assert.Equal(t, []any{event.Bought, "robot"}, []any{record.Events[0].Type, record.Events[0].By})
	assert.Zero(t, record.Due)
}

func TestAWarpDoesNotUseUpItsOwnCost(t *testing.T) {
	sim := begin(t, `currencies: {grain: {start: 10}, bread: {}}, offers: {feast: {cost: {grain: 4}, warp: 1h}},
		generators: {oven: {start: 1, mode: flow, cycle: 1s, uses: {grain: 1}, pays: {bread: 1}}}`)
	assert.Equal(t, "6 bread, 0 grain", mainOf(do(t, sim, 0, counted("redeem", "feast", 1))).Balances.Short())
}
