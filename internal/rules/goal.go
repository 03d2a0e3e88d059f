package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// goals are reached once, when their condition is first met.
type goals struct{ inertItem }

func isMet(condition *game.Condition, in *Instance) bool {
	for _, need := range condition.Earned {
		if in.Earned[need.ID].Cmp(need.Amount) < 0 {
			return false
		}
	}
	for _, need := range condition.Count {
		if in.Generators[need.ID].Count.Cmp(need.Amount) < 0 {
			return false
		}
	}
	return true
}

// metGoal returns the first goal that is met but not yet reached, or nil.
func metGoal(in *Instance) *game.Goal {
	for _, goal := range in.Content.Goals {
		if !in.Goals[goal.ID] && isMet(&goal.Condition, in) {
			return goal
		}
	}
	return nil
}

func (goals) MayInterrupt(in *Instance) bool {
	return slices.ContainsFunc(in.Content.Goals, func(goal *game.Goal) bool { return !in.Goals[goal.ID] })
}

func (goals) Interrupts(in *Instance) bool { return metGoal(in) != nil }

func (goals) Conclude(r *Run) {
	for in := range r.Player.Active {
		for goal := metGoal(in); goal != nil; goal = metGoal(in) {
			e := event.Event{Type: event.GoalReached, Instance: in.ID, Item: goal.ID}
			r.Player.addReward(&e, in, goal.Reward)
			r.emit(e)
			r.followUp(in, nil)
		}
	}
}

func (goals) applier(t event.Type, _ game.Item) applier {
	if t == event.GoalReached {
		return applyGoalReached
	}
	return nil
}

func applyGoalReached(c *change) {
	if c.in.Goals == nil {
		c.in.Goals = map[string]bool{}
	}
	c.in.Goals[c.Item] = true
	c.in.forgetEffects()
}

func (goals) hasState(in *Instance, id string) bool { return has(in.Goals, id) }

func (goals) rename(in *Instance, from, to string) { move(in.Goals, from, to) }

func (goals) quantity(in *Instance, item game.Item) amount.Amount {
	if in.Goals[item.(*game.Goal).ID] {
		return one
	}
	return zero
}

func (goals) isGivable() bool { return false }

func (goals) questions(game.Item) []wire.When { return []wire.When{wire.WhenReached} }

func (goals) isComplete(_ *Player, in *Instance, item game.Item) bool {
	return in.Goals[item.(*game.Goal).ID]
}

func reachedGoals(in *Instance) (ids []string) {
	for _, goal := range in.Content.Goals {
		if in.Goals[goal.ID] {
			ids = append(ids, goal.ID)
		}
	}
	return ids
}

func (goals) show(view *wire.Instance, _ *Player, in *Instance) { view.Goals = reachedGoals(in) }

func (goals) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	return t.MaybeStrings("goals", reachedGoals(in))
}
