package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// goals are reached when their conditions are first met. What makes one a mission or a quest is in mission.go.
type goals struct{ inertItem }

// holds is a test of how much there is of something against how much is needed.
type holds func(has, needs amount.Amount) bool

func isEnough(has, needs amount.Amount) bool { return has.Cmp(needs) >= 0 }

func isMet(condition *game.Condition, in *Instance) bool { return holdsForAll(condition, in, isEnough) }

func holdsForAll(condition *game.Condition, in *Instance, test holds) bool {
	for _, need := range condition.Earned {
		if !test(in.Earned[need.ID], need.Amount) {
			return false
		}
	}
	for _, need := range condition.Count {
		if !test(in.Generators[need.ID].Count, need.Amount) {
			return false
		}
	}
	return true
}

// holdsSince is holdsForAll for what an active goal has counted.
func holdsSince(goal *game.Goal, in *Instance, test holds) bool {
	if goal.Since.IsZero() {
		return true
	}
	mission := in.Missions[goal.ID]
	fails := func(needs game.Bundle, has func(id string) amount.Amount) bool {
		return slices.ContainsFunc(needs, func(need game.Entry) bool { return !test(has(need.ID), need.Amount) })
	}
	return !fails(goal.Since.Done, func(id string) amount.Amount { return mission.Done[id] }) &&
		!fails(goal.Since.Spent, func(id string) amount.Amount { return mission.Spent[id] }) &&
		!fails(goal.Since.Earned, func(id string) amount.Amount { return in.Earned[id].Sub(mission.EarnedBefore[id]) })
}

func unreached(in *Instance) []*game.Goal {
	if in.unreached == nil && len(in.Content.Goals) > 0 {
		in.unreached = slices.DeleteFunc(slices.Clone(in.Content.Goals), func(g *game.Goal) bool {
			return in.Goals[g.ID]
		})
	}
	return in.unreached
}

// isDue reports whether a goal that is not reached is to be so now or, if it is not active, to become so.
func isDue(in *Instance, goal *game.Goal) bool {
	if !isActive(in, goal) {
		return !slices.ContainsFunc(goal.Requires, func(need game.Entry) bool {
			return !isEnough(in.Quantity(in.Content.Item(need.ID)), need.Amount)
		})
	}
	return isMet(&goal.Condition, in) && holdsSince(goal, in, isEnough) && !isHeldBack(in, goal)
}

// dueGoal returns the first goal that is due and need not wait, or nil.
func dueGoal(r *Run, in *Instance) *game.Goal {
	for _, goal := range unreached(in) {
		mustWait := r.holdsDraws && isActive(in, goal) && namesTable(in, goal.Reward, goal.RewardFormulas)
		if !mustWait && isDue(in, goal) {
			return goal
		}
	}
	return nil
}

// mayInterrupt spares most actions a search, by holding what goals lack against all that the passage would pay.
func (goals) mayInterrupt(p *passage) bool {
	in, hasChains := p.in, len(p.in.Content.Chains) > 0
	var yields game.Bundle
	isInReach := func(needs game.Bundle, before amount.Map) bool {
		return !slices.ContainsFunc(needs, func(need game.Entry) bool {
			if indexOf(yields, need.ID) < 0 {
				yields = append(yields, game.Entry{ID: need.ID, Amount: p.yield(need.ID, p.to-p.from)})
			}
			most := in.Earned[need.ID].Sub(before[need.ID]).Add(yields[indexOf(yields, need.ID)].Amount)
			return !isEnough(most, need.Amount)
		})
	}
	return slices.ContainsFunc(unreached(in), func(goal *game.Goal) bool {
		if hasChains { // their yield over a long time is no cheaper than the search
			return len(goal.Count)+len(goal.Earned)+len(goal.Since.Earned) > 0 && isActive(in, goal)
		}
		isMade := func(need game.Entry) bool { return in.Content.Item(need.ID).(*game.Generator).Fed }
		isShort := func(need game.Entry) bool { return !isEnough(p.peak(need.ID, p.length()), need.Amount) }
		dependsOnTime := len(goal.Earned)+len(goal.Since.Earned) > 0 ||
			len(in.Content.FlowChains) > 0 && slices.ContainsFunc(goal.Count, isMade)
		return dependsOnTime && isActive(in, goal) && isInReach(goal.Earned, nil) &&
			isInReach(goal.Since.Earned, in.Missions[goal.ID].EarnedBefore) && !slices.ContainsFunc(goal.Count, isShort)
	})
}

func (goals) Interrupts(in *Instance) bool {
	return slices.ContainsFunc(unreached(in), func(goal *game.Goal) bool { return isDue(in, goal) })
}

func (goals) Conclude(r *Run) {
	for again := true; again; {
		again = false
		for in := range r.Player.Active {
			for goal := dueGoal(r, in); goal != nil; goal = dueGoal(r, in) {
				logGoal(r, in, goal)
				// A reward in a shared currency may meet a goal of an earlier instance.
				again = len(r.Player.Instances) > 1
			}
		}
	}
}

func logGoal(r *Run, in *Instance, goal *game.Goal) {
	if !isActive(in, goal) {
		r.emit(event.Event{Type: event.GoalActivated, Instance: in.ID, Item: goal.ID})
		return
	}
	e := event.Event{Type: event.GoalReached, Instance: in.ID, Item: goal.ID}
	r.addReward(&e, in, workOut(in, goal.Reward, goal.RewardFormulas))
	r.emit(e)
	r.followUp(in, nil)
}

func (goals) applier(t event.Type, _ game.Item) applier {
	if t == event.GoalReached {
		return applyGoalReached
	}
	return nil
}

func applyGoalReached(c *change) {
	c.in.Goals, c.in.unreached = with(c.in.Goals, c.Item, true), nil
	forgetEffectsOf(c.in, c.item)
}

func forgetEffectsOf(in *Instance, item game.Item) {
	if goal, ok := item.(*game.Goal); ok && len(goal.Effects) > 0 {
		in.forgetEffects()
	}
}

func (goals) reset(in *Instance, item game.Item, now int64) {
	goal := item.(*game.Goal)
	in.Goals, in.unreached = without(in.Goals, goal.ID), nil
	delete(in.Missions, goal.ID)
	fitMission(in, goal, now)
}

func (goals) hasState(in *Instance, id string) bool { return has(in.Goals, id) }

func (goals) rename(in *Instance, from, to string) { in.Goals = moved(in.Goals, from, to) }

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

func showGoal(in *Instance, goal *game.Goal) wire.Goal {
	shown := wire.Goal{Progress: one}
	noteShare := func(has, needs amount.Amount) bool {
		if !isEnough(has, needs) {
			share := new(big.Int).Mul(has.Millionths(), one.Millionths())
			shown.Progress = shown.Progress.Min(amount.FromMillionths(share.Quo(share, needs.Millionths())))
		}
		return true
	}
	holdsForAll(&goal.Condition, in, noteShare)
	holdsSince(goal, in, noteShare)
	if goal.When != nil {
		share, _ := parsed(goal.When).Share(reader{in: in})
		shown.Progress = shown.Progress.Min(share)
	}
	mission := in.Missions[goal.ID]
	for _, need := range goal.Since.Earned {
		shown.Earned.Add(need.ID, in.Earned[need.ID].Sub(mission.EarnedBefore[need.ID]))
	}
	shown.Spent, shown.Done = in.Known(mission.Spent), in.Known(mission.Done)
	return shown
}

func (goals) show(view *wire.Instance, _ *Player, in *Instance) {
	view.Goals = reachedGoals(in)
	for _, goal := range unreached(in) {
		if isActive(in, goal) {
			put(&view.ActiveGoals, goal.ID, showGoal(in, goal))
		}
	}
}

func (goals) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	t = t.MaybeStrings("goals", reachedGoals(in))
	start := len(t)
	t = t.Open("active_goals")
	for _, goal := range unreached(in) {
		if isActive(in, goal) {
			shown := showGoal(in, goal)
			t = t.Open(goal.ID).Amount("progress", shown.Progress).MaybeAmounts("earned", shown.Earned)
			t = t.MaybeAmounts("spent", shown.Spent).MaybeAmounts("done", shown.Done).Close()
		}
	}
	return t.CloseOrDrop(start)
}
