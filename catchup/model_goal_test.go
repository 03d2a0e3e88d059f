package catchup_test

import (
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// modelGoal has what an instance had earned, spent and done when the goal became active, or nil before that.
type modelGoal struct {
	earned, spent, done exactAmounts
	resets              int64
}

func (in *modelInstance) resetGoal(def *game.Goal) {
	delete(in.reached, def.ID)
	in.goals[def.ID] = modelGoal{}
	if len(def.Requires) == 0 {
		in.activate(def)
	}
	if goal := in.goals[def.ID]; def.Every != "" {
		goal.resets = in.model.periodEnd(def.Every)
		in.goals[def.ID] = goal
	}
}

func (in *modelInstance) activate(def *game.Goal) {
	in.goals[def.ID] = modelGoal{maps.Clone(in.earned), maps.Clone(in.spent), maps.Clone(in.done),
		in.goals[def.ID].resets}
}

func (in *modelInstance) noteDone(id string) { in.done.add(id, whole(1)) }

// renewGoals comes before a player's action.
func (in *modelInstance) renewGoals() {
	for _, def := range in.Goals {
		if def.Every != "" && in.goals[def.ID].resets <= in.model.now {
			in.resetGoal(def)
			in.wake(in.model.now)
		}
	}
	in.model.reachGoals()
}

// share returns the least part that there is of some needs, up to 1.
func share(needs game.Bundle, has func(id string) *big.Rat) *big.Rat {
	least := whole(1)
	for _, need := range needs {
		least = lesser(least, quo(has(need.ID), rat(need.Amount)))
	}
	return least
}

func (in *modelInstance) shareOf(c game.Condition) *big.Rat {
	return lesser(share(c.Earned, in.earned.get), share(c.Count, in.quantity))
}

func (in *modelInstance) showGoal(def *game.Goal) wire.Goal {
	goal, progress := in.goals[def.ID], in.shareOf(def.Condition)
	since := func(needs game.Bundle, now, before exactAmounts) amount.Map {
		counted := exactAmounts{}
		for _, need := range needs {
			counted[need.ID] = sub(now.get(need.ID), before.get(need.ID))
		}
		progress = lesser(progress, share(needs, counted.get))
		return counted.aboveZero()
	}
	shown := wire.Goal{
		Earned: since(def.Since.Earned, in.earned, goal.earned), Spent: since(def.Since.Spent, in.spent, goal.spent),
		Done: since(def.Since.Done, in.done, goal.done),
	}
	if def.When != nil { // each drawn one is "… >= 2"
		has := add(in.sum("trophies"), in.quantity("u1"))
		if def.When.String() == "=vip >= 2" {
			has = in.quantity("vip")
		}
		progress = lesser(progress, quo(has, whole(2)))
	}
	shown.Progress = amountOf(progress)
	return shown
}

func (m *model) reachGoals() {
	for again := true; again; {
		again = false
		for _, in := range m.sorted() {
			for slices.ContainsFunc(in.Goals, in.advanceGoal) {
				again = true
			}
		}
	}
}

// advanceGoal activates or reaches a goal if it can, and reports whether it did.
func (in *modelInstance) advanceGoal(def *game.Goal) bool {
	switch isActive := in.goals[def.ID].earned != nil; {
	case in.reached[def.ID], !isActive && len(in.lacks(def)) > 0:
		return false
	case !isActive:
		in.activate(def)
		return true
	case in.showGoal(def).Progress.Cmp(one) < 0:
		return false
	}
	reward := in.amounts(def.Reward, def.RewardFormulas, 0)
	if in.model.holdsDraws && (reward["x1"] != nil || reward["x2"] != nil) {
		return false
	}
	reward = in.draw(reward)
	in.fixed = in.inForce()
	in.reached[def.ID] = true
	in.reward(in.model.now, reward, in.gain)
	return true
}
