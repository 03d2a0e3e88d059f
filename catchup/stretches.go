package catchup

import (
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// Stretch is a time (From, To] in which none of an instance's rates changed,
// but for the milestones that its chains reached.
type Stretch struct {
	From, To int64
	// Away says that the offline rate applied, and Capped that generators stood still.
	Away, Capped bool
	// Earned is what generators and counted timers credited.
	Earned amount.Map
	// Consumed is what flows and repeat generators used up.
	Consumed amount.Map
}

// Stretches lists what one instance goes through as p is moved to a time with
// no event before it. It leaves p as it is.
func Stretches(p *projector.Player, instance string, to int64) (stretches []Stretch) {
	s := newStepper(rules.Run{Player: p.Clone(), IsTrial: true})
	in := s.Player.Instance(instance)
	if in == nil || in.Content == nil {
		return nil
	}
	for from := s.Player.At; from < to; from = s.Player.At {
		stretch := Stretch{From: from, Away: rules.IsAway(in, from), Capped: rules.IsCapped(in, from)}
		s.stepToward(to)
		stretch.To = s.Player.At
		stretch.Earned, stretch.Consumed = s.TakeEarned(instance)
		stretches = append(stretches, stretch)
	}
	return stretches
}
