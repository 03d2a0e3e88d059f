package catchup

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// Stretch is a time (From, To] in which none of an instance's rates changed,
// but for the milestones that its chains reached. A store that fills or runs out ends one.
type Stretch struct {
	From, To int64
	// Away says that the offline rate applied, and Capped that generators stood still.
	Away, Capped bool
	// Earned is what generators and counted timers credited.
	Earned amount.Map
	// Consumed is what flows and repeat generators used up.
	Consumed amount.Map
	// Running lists the generators that ran at its start, and Full what generators pay that was at its max.
	Running, Full []string
	// Filled lists the currencies and generators that first became full at its end, and RanOut what first fell short.
	Filled, RanOut []string
}

// Stretches lists what one instance goes through as p is moved to a time with
// no event before it. It leaves p as it is.
func Stretches(p *projector.Player, instance string, to int64) (stretches []Stretch) {
	s := newStepper(rules.Run{Player: p.Clone(), IsTrial: true})
	in := s.Player.Instance(instance)
	if in == nil || in.Content == nil {
		return nil
	}
	marks := marksUntil(p, instance, to)
	turns := slices.Concat(slices.Collect(maps.Values(marks.Filled)), slices.Collect(maps.Values(marks.RanOut)))
	for from := s.Player.At; from < to; from = s.Player.At {
		stretch := Stretch{From: from, Away: rules.IsAway(in, from), Capped: rules.IsCapped(in, from)}
		stretch.noteStart(in)
		turns = slices.DeleteFunc(turns, func(at int64) bool { return at <= from })
		s.stepToward(slices.Min(append(turns, to)))
		stretch.To = s.Player.At
		stretch.Earned, stretch.Consumed = s.TakeEarned(instance)
		stretch.Filled, stretch.RanOut = markedAt(marks.Filled, stretch.To), markedAt(marks.RanOut, stretch.To)
		stretches = append(stretches, stretch)
	}
	return stretches
}

// marksUntil finds when stores fill and run out, as a report does.
func marksUntil(p *projector.Player, instance string, to int64) event.Marks {
	s := newStepper(rules.Run{Player: p.Clone(), IsBlind: true})
	news := &s.Player.Instance(instance).News
	news.Marks.Filled = nil
	for s.Player.At < to {
		s.stepToward(to)
	}
	return news.Marks
}

func markedAt(marks map[string]int64, at int64) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(marks)) {
		if marks[id] == at {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s *Stretch) noteStart(in *projector.Instance) {
	for _, def := range in.Content.Generators {
		if in.Generators[def.ID].Running && !s.Capped {
			s.Running = append(s.Running, def.ID)
		}
	}
	for _, def := range in.Content.Currencies {
		pays := func(g *game.Generator) bool { return !g.Pays.Map()[def.ID].IsZero() }
		if in.Quantity(def).Cmp(in.Limits().Max(def)) >= 0 && slices.ContainsFunc(in.Content.Generators, pays) {
			s.Full = append(s.Full, def.ID)
		}
	}
}
