package catchup

import (
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

func isMet(condition *game.Condition, in *projector.Instance) bool {
	return !slices.ContainsFunc(condition.Earned, func(need game.Entry) bool { return in.Earned[need.ID].Cmp(need.Amount) < 0 }) &&
		!slices.ContainsFunc(condition.Count, func(need game.Entry) bool { return in.Generators[need.ID].Count.Cmp(need.Amount) < 0 })
}

func hasOpenGoal(in *projector.Instance) bool {
	return slices.ContainsFunc(in.Content.Goals, func(goal *game.Goal) bool { return !in.Goals[goal.ID] })
}

// metGoal returns the first goal that is met but not yet reached, or nil.
func (r *run) metGoal() (*projector.Instance, *game.Goal) {
	for in := range r.player.Active {
		for _, goal := range in.Content.Goals {
			if !in.Goals[goal.ID] && isMet(&goal.Condition, in) {
				return in, goal
			}
		}
	}
	return nil, nil
}

func (r *run) reachGoals() {
	for in, goal := r.metGoal(); in != nil; in, goal = r.metGoal() {
		e := event.Event{Type: event.GoalReached, Instance: in.ID, Item: goal.ID}
		r.give(in, goal.Reward, &e)
		r.emit(e)
		r.closeRefills(in, nil)
	}
}

// endEvent ends a limited-time event.
func (r *run) endEvent(in *projector.Instance) {
	var rewards amount.Map
	for i := range in.Content.Final {
		if final := &in.Content.Final[i]; isMet(&final.Condition, in) {
			rewards.AddAll(final.Reward.Map())
		}
	}
	e := event.Event{Type: event.Ended, Instance: in.ID}
	e.Lost.AddAll(in.Balances)
	for id, reward := range rewards {
		e.Gained.Add(id, r.underCeiling(in, id, reward))
	}
	r.emit(e)
}
