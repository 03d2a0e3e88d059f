package catchup_test

import (
	"fmt"
	"log"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

// A player buys a boost of one hour, and comes back after five.
func ExampleDecide() {
	g, err := game.Parse("game.yaml", []byte(`
game: lemonade
contents:
  main:
    currencies: {cash: {}}
    generators: {stand: {start: 1, cycle: 1s, pays: {cash: 1}}}
    boosts: {ad: {cost: {}, duration: 1h, effects: [{payout: 2}]}}
`))
	if err != nil {
		log.Fatal(err)
	}
	const hour = 3_600_000
	rules := catchup.Rules{Timeline: game.Timeline{{Game: g}}}
	left := catchup.Decide(rules, &projector.Player{ID: "p1"}, wire.Request{Action: wire.Buy, Item: "ad"}, 0)
	back := catchup.Decide(rules, left.Next, wire.Request{Action: wire.Resume}, 5*hour)
	for _, e := range back.Record.Events {
		fmt.Printf("%dh %s, produced %s\n", e.At/hour, e.Type, e.Produced["main"].Short())
	}
	// Output:
	// 1h boost_expired, produced 7,200 cash
	// 5h resumed, produced 14,400 cash
}
