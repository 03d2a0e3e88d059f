package game_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
)

func TestADiscountThatAutomationSetsOffIsRefused(t *testing.T) {
	_, err := game.Parse("game", []byte(`{game: g, contents: {main: {currencies: {cash: {}},
      generators: {a: {start: 1, mode: collect, cycle: 1s, pays: {cash: 1}, cost: {cash: 10},
      milestones: [{at: 2, effects: [{automate: true}]}]}},
      goals: {q: {earned: {cash: 1}, effects: [{cost: 0.5}]}}}}}`))
	require.ErrorContains(t, err, `buying "a" could itself set this discount on it off`)
}
