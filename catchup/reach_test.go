package catchup_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// tally counts what happened, by name.
type tally map[string]int

func (seen tally) note(name string, happened bool) {
	if happened {
		seen[name]++
	}
}

// The properties prove little unless the drawn histories reach the mechanics.
func TestDrawnHistoriesReachEveryMechanic(t *testing.T) {
	t.Parallel()
	histories := rapid.Custom(func(t *rapid.T) history { return drawHistory(t, 1) })
	seen, steps := tally{}, 0
	for seed := range 80 {
		h := histories.Example(seed)
		sim, m := simulate(h.timeline), newModel(h.timeline[0].Game)
		for _, step := range h.steps {
			reply := play(t, sim, step)
			steps++
			seen[string(cmp.Or(codeOf(reply), "accepted"))]++
			for _, e := range reply.Events {
				if in := sim.Player.Instance(e.Instance); in != nil && in.Content != nil {
					seen[string(e.Type)+" "+variant(in.Content.Item(e.Item))]++
					seen.note("installed by the backend only", e.Type == event.Installed && in.Content.BackendInstalls)
					seen.note("installed with requirements", e.Type == event.Installed && len(in.Content.Requires) > 0)
				}
				seen.event(e)
			}
			if len(h.timeline) == 1 {
				_, _ = m.play(step)
				for _, in := range m.instances {
					seen.instance(in)
				}
			}
		}
	}
	t.Log(steps, seen)
	assert.Greater(t, seen["accepted"], steps*2/3)
	for _, mechanic := range []string{
		"bought auto", "bought start", "bought collect", "bought upgrade", "started start", "collected",
		"boost_expired extend", "boost_expired refresh", "boost_expired stack", "stopped",
		"timer_expired once", "timer_expired repeating", "timer_expired once continuous",
		"timer_expired repeating continuous",
		"paused", "resumed", "earned while away", "prestiged", "granted", "closed", "skipped", "rules_changed",
		"items_installed",
		"cannot_afford", "at_limit", "not_for_sale", "wrong_item", "already_running",
		"chain of unequal cycles", "chain at another speed", "chain past a milestone", "content milestone",
		"goal_reached", "goal rewarded", "redeemed", "awarded", "warped", "doubled", "limited on the first day",
		"limited on the next day",
		"finished", "revoked", "timer_expired refill", "refill waiting", "group of several", "discount", "max",
		"offline_cap", "offline_rate",
		"installed by the backend only", "installed with requirements", "ended", "final reward",
		"locked", "not_open", "cooling_down", "nothing_to_double",
		"started repeat", "stopped repeat", "halted repeat", "started flow", "stopped flow", "flow at a part",
		"fraction of a flow", "ran out", "out of tries", "bought by a timer", "redeemed by a timer",
		"started by a timer", "collected by a timer", "prestiged by a timer",
	} {
		assert.Positive(t, seen[mechanic], mechanic)
	}
}

func (seen tally) event(e event.Event) {
	seen[string(e.Type)]++
	seen.note("earned while away", e.Report != nil && e.Report.AwaySince != nil && len(e.Report.Earned) > 0)
	seen.note("goal rewarded", e.Type == event.GoalReached && len(e.Gained)+len(e.Items) > 0)
	seen.note(string(e.Type)+" by a timer", e.By != "")
	seen.note("ran out", e.Report != nil && len(e.Report.RanOut) > 0)
	seen.note("out of tries", e.Report != nil && e.Report.OutOfTries)
	seen.note("warped", e.Warp > 0)
	seen.note("doubled", e.Doubled)
	seen.note("limited on the first day", e.Type == event.Redeemed && e.Until == duration.Day)
	seen.note("limited on the next day", e.Type == event.Redeemed && e.Until == 2*duration.Day)
	seen.note("final reward", e.Type == event.Ended && len(e.Gained) > 0)
}

func (seen tally) instance(in *modelInstance) {
	groups := tally{}
	for _, e := range in.inForce() {
		groups.note(e.Group, e.Group != "")
		seen.note("group of several", groups[e.Group] > 1)
		seen.note("discount", !e.Cost.IsZero())
		seen.note("max", len(e.Max) > 0)
		seen.note("offline_cap", in.away && e.OfflineCap > 0)
		seen.note("offline_rate", in.away && !e.OfflineRate.IsZero())
	}
	past := func(g *game.Generator, m game.Milestone) bool { return in.generators[g.ID].count.Cmp(rat(m.At)) >= 0 }
	for _, m := range in.Milestones {
		seen.note("content milestone", !slices.ContainsFunc(in.Generators, func(g *game.Generator) bool {
			return !past(g, m)
		}))
	}
	for id, share := range in.nextTick().shares {
		seen.note("flow at a part", !share.IsInt())
		seen.note("fraction of a flow", in.generators[id].rest.get(id).Sign() > 0)
	}
	for _, g := range in.Generators {
		if !g.Fed || isWork(g) || units(in.generators[g.ID].count) < 40+in.generators[g.ID].priced {
			continue // too few to be sure that a chain made them
		}
		seen.note("chain of unequal cycles", g.Chain.Round != g.Cycle)
		seen.note("chain at another speed", !in.speed(g).IsInt())
		seen.note("chain past a milestone", len(g.Milestones) > 0 && past(g, g.Milestones[0]))
	}
	seen.note("refill waiting", in.waiting["t2"])
}

func variant(item game.Item) string {
	switch def := item.(type) {
	case *game.Generator:
		return string(def.Mode)
	case *game.Upgrade:
		return "upgrade"
	case *game.Boost:
		return string(def.Stacking)
	case *game.Timer:
		if def.Refill {
			return "refill"
		}
		return map[bool]string{false: "once", true: "repeating"}[def.Repeat] +
			map[bool]string{true: " continuous"}[def.Continuous]
	case *game.Currency, *game.Goal, *game.Offer, *game.Table: // these have one variety
	}
	return ""
}
