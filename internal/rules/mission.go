package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// missions are what goals have besides being reached: they become active, count from then, and start over each period.
type missions struct{ inert }

// Mission is the state of a goal that has requires, since or every. Its maps are never changed in place.
type Mission struct {
	// IsActive says that its requires has been met.
	IsActive bool `json:"active,omitempty"`
	// EarnedBefore is what had been earned when it began to count. Spent and Done are what it has counted.
	EarnedBefore amount.Map `json:"earned_before,omitempty"`
	Spent        amount.Map `json:"spent,omitempty"`
	Done         amount.Map `json:"done,omitempty"`
	// Resets is the end of its period, or 0.
	Resets int64 `json:"resets,omitempty"`
}

func isActive(in *Instance, goal *game.Goal) bool {
	return len(goal.Requires) == 0 || in.Missions[goal.ID].IsActive
}

// isStale reports whether the period of a goal is over.
func isStale(in *Instance, goal *game.Goal) bool {
	return goal.Every != "" && in.Missions[goal.ID].Resets <= in.player.At
}

// fitMission gives a goal the state that its keys call for, and keeps what it has.
func fitMission(in *Instance, goal *game.Goal, now int64) {
	if goal.Since.IsZero() && goal.Every == "" {
		return
	}
	mission := in.Missions[goal.ID]
	if goal.Every != "" {
		if ends := in.player.Rules.Next(goal.Every, now); mission.Resets == 0 || ends < mission.Resets {
			mission.Resets = ends
		}
	}
	put(&in.Missions, goal.ID, mission)
}

// settle has a goal that has just become active count its earnings from here.
func (missions) settle(c *change) {
	if c.in.Missions == nil {
		return
	}
	for _, goal := range unreached(c.in) {
		for _, need := range goal.Since.Earned {
			mission := c.in.Missions[goal.ID]
			if !has(mission.EarnedBefore, need.ID) && isActive(c.in, goal) {
				mission.EarnedBefore = with(mission.EarnedBefore, need.ID, c.earnedBefore(need.ID))
				c.in.Missions[goal.ID] = mission
			}
		}
	}
}

func (missions) install(in *Instance, now int64) {
	for _, goal := range in.Content.Goals {
		fitMission(in, goal, now)
	}
}

func (missions) prepare(r *Run, in *Instance) (logged bool) {
	for _, goal := range in.Content.Goals {
		if isStale(in, goal) {
			until := r.Player.Rules.Next(goal.Every, r.Player.At)
			r.emit(event.Event{Type: event.GoalReset, Instance: in.ID, Item: goal.ID, Until: until})
			logged = true
		}
	}
	return logged
}

func (missions) applier(t event.Type, item game.Item) applier {
	_, ok := item.(*game.Goal)
	switch {
	case ok && t == event.GoalActivated:
		return applyGoalActivated
	case ok && t == event.GoalReset:
		return applyGoalReset
	}
	return nil
}

func applyGoalActivated(c *change) {
	put(&c.in.Missions, c.Item, Mission{IsActive: true, Resets: c.in.Missions[c.Item].Resets})
	fitMission(c.in, c.item.(*game.Goal), c.At)
}

func applyGoalReset(c *change) {
	goals{}.reset(c.in, c.item, c.At)
	forgetEffectsOf(c.in, c.item)
}

// note counts what an event spent and did, before any reset that it makes.
func (missions) note(c *change) {
	if c.in.Missions == nil {
		return
	}
	for _, goal := range unreached(c.in) {
		if len(goal.Since.Spent)+len(goal.Since.Done) == 0 || !isActive(c.in, goal) {
			continue
		}
		mission := c.in.Missions[goal.ID]
		for _, need := range goal.Since.Spent {
			mission.Spent = plus(mission.Spent, need.ID, c.Spent[need.ID])
		}
		if isDeed(c.Type) && indexOf(goal.Since.Done, c.Item) >= 0 {
			mission.Done = plus(mission.Done, c.Item, countOf(c.Event))
		}
		c.in.Missions[goal.ID] = mission
	}
}

func isDeed(t event.Type) bool {
	return t == event.Bought || t == event.Redeemed || t == event.Awarded || t == event.Started
}

// plus adds to a map that is never changed in place.
func plus(m amount.Map, id string, n amount.Amount) amount.Map {
	if n.IsZero() {
		return m
	}
	return with(m, id, m[id].Add(n).Capped())
}

func (missions) hasState(in *Instance, id string) bool { return has(in.Missions, id) }

func (missions) rename(in *Instance, from, to string) {
	move(in.Missions, from, to)
	for id, mission := range in.Missions {
		mission.EarnedBefore = moved(mission.EarnedBefore, from, to)
		mission.Spent, mission.Done = moved(mission.Spent, from, to), moved(mission.Done, from, to)
		in.Missions[id] = mission
	}
}

func goalResets(in *Instance) (resets map[string]int64) {
	for _, goal := range in.Content.Goals {
		if goal.Every != "" {
			put(&resets, goal.ID, in.Missions[goal.ID].Resets)
		}
	}
	return resets
}

func (missions) show(view *wire.Instance, _ *Player, in *Instance) { view.GoalResets = goalResets(in) }

func (missions) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	if resets := goalResets(in); resets != nil {
		return t.Rare("goal_resets", resets)
	}
	return t
}
