package game_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
)

func parseShop(offers string) (*game.Game, error) {
	return game.Parse("g", []byte(`{game: g, contents: {main: {currencies: {gems: {}},
		upgrades: {kept: {keep: true}, lost: {}}, offers: {`+offers+`}}}}`))
}

func TestAnOfferWithProductsIsTheBackends(t *testing.T) {
	g, err := parseShop(`a: {reward: {gems: 1}, products: {apple: [x, 010], admob: ca-app-pub-1/22}}`)
	require.NoError(t, err)
	offer := g.Contents[0].Offers[0]
	assert.True(t, offer.Backend)
	assert.Equal(t, []game.Product{{Store: "apple", ID: "x"}, {Store: "apple", ID: "010"}, {Store: "admob", ID: "22"}},
		offer.Products)
}

func TestMistakesInProducts(t *testing.T) {
	for offers, want := range map[string]string{
		`a: {reward: {gems: 1}, products: {appel: x}}`:                             `did you mean "apple"`,
		`a: {reward: {gems: 1}, products: {apple: "x y"}}`:                         "not the id of a product",
		`a: {products: {apple: x}, reward: {gems: 1}}, b: {products: {apple: x}}`:  `is the offer "a" already`,
		`a: {reward: {gems: 1}, products: {apple: x}, backend: false}`:             "for nothing",
		`a: {reward: {gems: 1}, products: {google: x}, cost: {gems: 1}}`:           "has no cost",
		`a: {reward: {gems: 1}, consumable: false}`:                                "only an offer with products",
		`a: {reward: {gems: 1}, products: {apple: x}, consumable: false}`:          "needs an upgrade",
		`a: {reward: {kept: 1, lost: 1}, products: {apple: x}, consumable: false}`: `"lost" needs keep: true`,
	} {
		_, err := parseShop(offers)
		assert.ErrorContains(t, err, want, offers)
	}
}
