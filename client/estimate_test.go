package client

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

func TestAnEstimateIsWhatTheServerThenSays(t *testing.T) {
	g, err := game.Parse("game.yaml", []byte(`{game: g, currencies: {gems: {start: 3}}, contents: {main: {
		currencies: {cash: {start: 10}, honey: {max: 5}},
		generators: {well: {start: 1, cycle: 1s, pays: {cash: 10}}, stand: {cost: {cash: 4}, growth: 2, cycle: 1h,
			pays: {cash: 1}}},
		upgrades: {sign: {cost: {cash: 1}, growth: 3, max_level: 2}, neon: {cost: {cash: 1}, requires: {stand: 99}}},
		boosts: {rush: {cost: {gems: 2}, duration: 1h, effects: [{payout: 2}]}},
		offers: {tap: {cooldown: 1s, charges: 3, reward: {honey: 2}}, gift: {cooldown: 1h, reward: {cash: "=2 + 1"}}}
	}}}`))
	require.NoError(t, err)
	r := new(rules)
	r.Game, err = json.Marshal(g)
	require.NoError(t, err)
	require.NoError(t, r.decode())
	given := catchup.Rules{Timeline: game.Timeline{{Game: g}}}
	p := catchup.Decide(given, &projector.Player{}, wire.Request{Action: wire.Redeem, Item: "tap", Count: "2"}, 0).Next

	buy := func(item, count string) wire.Request { return wire.Request{Action: wire.Buy, Item: item, Count: count} }
	tap, gift := wire.Request{Action: wire.Redeem, Item: "tap"}, wire.Request{Action: wire.Redeem, Item: "gift"}
	for _, actions := range [][]wire.Request{
		{buy("stand", "2"), buy("stand", "2"), buy("stand", "")},
		{buy("stand", "max"), buy("sign", "max")},
		{buy("sign", "3"), buy("sign", ""), buy("sign", ""), buy("sign", ""), buy("neon", "")},
		{buy("rush", ""), buy("rush", "")},
		{tap, tap, tap, tap, gift, gift},
	} {
		held := p.State()
		got := estimate(held, r, 2500, actions)
		want := catchup.Decide(given, p, wire.Request{Action: wire.Batch, Actions: actions}, 2500).Next.State()
		for _, pick := range []func(*wire.State) any{
			func(s *wire.State) any { return s.Balances },
			func(s *wire.State) any { return s.Instances["main"].Balances },
			func(s *wire.State) any { return s.Instances["main"].Upgrades },
			func(s *wire.State) any { return s.Instances["main"].Generators["stand"].Price },
			func(s *wire.State) any { return s.Instances["main"].Offers["tap"].Redeemed },
		} {
			assert.Equal(t, pick(want), pick(got), actions)
		}
		assert.Equal(t, p.State(), held)
	}
}
