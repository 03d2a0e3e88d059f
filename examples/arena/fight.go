package main

import (
	"context"
	"math/rand/v2"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/game/amount"
)

const playerHealth = 20

type enemy struct{ health, strength, gold, trophies int64 }

// A rat never wins, and a dragon always does against a blunt sword.
var enemies = map[string]enemy{
	"rat":    {health: 4, strength: 2, gold: 5, trophies: 1},
	"ogre":   {health: 30, strength: 6, gold: 60, trophies: 5},
	"dragon": {health: 150, strength: 12, gold: 1000, trophies: 50},
}

// outcome is what the client gets, to play the fight back.
type outcome struct {
	Won bool `json:"won"`
	// Blows holds the damage of each, the player's first.
	Blows []int64 `json:"blows"`
}

// fight answers {"action": "call", "name": "fight", "args": {"enemy": "rat"}}.
func fight(_ context.Context, call *worker.Call) error {
	var args struct{ Enemy string }
	if err := call.Args(&args); err != nil {
		return err
	}
	foe, isKnown := enemies[args.Enemy]
	if !isKnown {
		return worker.Refuse("no_such_enemy", "there is no %.40q to fight", args.Enemy)
	}
	sword := call.State().Instances[call.Instance()].Upgrades["sword"].Level
	result := duel(sword, foe)

	call.Pay("energy", amount.New(1)) // without it, the player gets cannot_afford and never sees the dice
	if result.Won {
		call.Reward("gold", amount.New(foe.gold))
		call.Reward("trophies", amount.New(foe.trophies))
	}
	call.Write("last_fight", args.Enemy)
	call.Return(result)
	return nil
}

// duel may roll any dice. The log keeps the result, so a retry or a replay never rolls again.
func duel(sword int64, foe enemy) (result outcome) {
	for health := int64(playerHealth); health > 0; {
		blow := 1 + rand.N[int64](4) + 2*sword
		result.Blows = append(result.Blows, blow)
		foe.health -= blow
		if foe.health <= 0 {
			result.Won = true
			break
		}
		blow = 1 + rand.N(foe.strength)
		result.Blows = append(result.Blows, blow)
		health -= blow
	}
	return result
}
