package catchup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/projector"
)

func TestValuesStayAtTheirLimits(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, `currencies: {cash: {}},
		generators: {mine: {start: 1e3000, cycle: 36500d, pays: {cash: 1e3000},
		milestones: [{at: 1, effects: [{speed: 1e20}]}]}}`))
	do(t, sim, 0, `{"action": "grant", "items": {"mine": 5}}`)
	do(t, sim, 0, `{"action": "skip", "duration": "36500d"}`)
	do(t, sim, 0, `{"action": "grant", "items": {"cash": 1e3000}}`)
	in := do(t, sim, 1000, resume).State.Instances["main"]
	g := in.Generators["mine"]
	for name, value := range map[string]amount.Amount{
		"balance": in.Balances["cash"], "earned": in.Earned["cash"], "count": g.Count, "payout": g.Payout["cash"],
	} {
		assert.Zero(t, value.Cmp(amount.Ceiling()), name)
	}
	assert.Equal(t, "1000000000000", g.Speed.String())
	assert.Equal(t, snapshotOf(t, sim.Player),
		snapshotOf(t, replay(t, sim.Rules.Timeline, &projector.Player{ID: "player"}, sim.Log)))
}

func TestRefusalsAtTheLimits(t *testing.T) {
	g := rulesOf(t, `currencies: {cash: {start: 1e3000}}, generators: {
		slow: {cycle: 1s, pays: {cash: 1}, cost: {cash: 1}, growth: 1.000001},
		steep: {cycle: 1s, pays: {cash: 1}, cost: {cash: 1}, growth: 1000}}`)
	buy := func(item, count string) string {
		return fmt.Sprintf(`{"action": "buy", "item": %q, "count": %q}`, item, count)
	}
	skip := func(length string) string { return fmt.Sprintf(`{"action": "skip", "duration": %q}`, length) }
	var opens []string
	for i := range 32 {
		opens = append(opens, fmt.Sprintf(`{"action": "open", "content": "main", "instance": "i%d"}`, i))
	}
	for name, c := range map[string]struct {
		before []string
		last   string
		want   wire.Code
	}{
		"the 100,001st unit":        {[]string{buy("slow", "100000")}, buy("slow", "1"), wire.ErrAtLimit},
		"max stops at 100,000":      {[]string{buy("slow", "max")}, buy("slow", "max"), wire.ErrAtLimit},
		"an absurd count":           {nil, buy("slow", "1e3000"), wire.ErrAtLimit},
		"a count above the ceiling": {nil, buy("slow", "1e3001"), wire.ErrBadRequest},
		"a price above the ceiling": {nil, buy("steep", "100000"), wire.ErrCannotAfford},
		"the last price that fits":  {[]string{buy("steep", "1000")}, buy("steep", "1"), wire.ErrCannotAfford},
		"opening a 33rd instance": {
			opens, `{"action": "open", "content": "main", "instance": "more"}`, wire.ErrAtLimit,
		},
		"acting in a 33rd instance": {opens, resume, wire.ErrAtLimit},
		"closing an instance helps": {append(opens[:32:32], `{"action": "close", "instance": "i0"}`), resume, accepted},
		"one skip above the limit":  {nil, skip("36501d"), wire.ErrBadRequest},
		"all skips above the limit": {[]string{skip("36499d"), skip("1d")}, skip("1ms"), wire.ErrAtLimit},
	} {
		t.Run(name, func(t *testing.T) {
			sim := script.NewSimulation(g)
			for _, body := range c.before {
				do(t, sim, 0, body)
			}
			assert.Equal(t, c.want, codeOf(send(t, sim, 0, c.last)))
		})
	}
	sim := script.NewSimulation(g)
	sim.Rules.AllowSkip = false
	assert.Equal(t, wire.ErrForbidden, codeOf(send(t, sim, 0, skip("1s"))))
}
