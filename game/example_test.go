package game_test

import (
	"fmt"
	"log"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

func ExampleParse() {
	g, err := game.Parse("game.yaml", []byte(`
game: lemonade
contents:
  main:
    currencies: {cash: {}}
    generators:
      stand: {cost: {cash: 3.738}, growth: 1.07, cycle: 600ms, pays: {cash: 1}}
`))
	if err != nil {
		log.Fatal(err)
	}
	stand, owned := g.Content("main").Generators[0], amount.New(1)
	fmt.Println("one more:", stand.Price(owned, amount.New(1)).Map().Short())
	fmt.Println("ten more:", stand.Price(owned, amount.New(10)).Map().Short())
	// Output:
	// one more: 3.999 cash
	// ten more: 55.261 cash
}
