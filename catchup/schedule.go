package catchup

import (
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/projector"
)

// schedule says what the timer service must do for a player. The repeating
// timers of an instance that is away wake nobody, so a dormant player costs nothing.
// Nor do quiet ones.
func schedule(p *projector.Player) (s eventlog.Schedule) {
	wakeAt := func(at int64) {
		if at -= p.Skipped; s.Due == 0 || at < s.Due {
			s.Due = at
		}
	}
	for in := range p.Active {
		if in.Ends != 0 {
			wakeAt(in.Ends)
		}
		for _, def := range in.Content.Boosts {
			if ends := in.Boosts[def.ID]; len(ends) > 0 {
				wakeAt(ends[0])
			}
		}
		for _, def := range in.Content.Timers {
			t, running := in.Timers[def.ID]
			if running && !t.Waiting && (!def.Repeat || !def.Quiet && t.Ends <= in.AwayAt) {
				wakeAt(t.Ends)
			}
			if !running || !def.Continuous || def.Quiet || in.AwayAt <= p.At {
				continue
			}
			ticking := eventlog.Ticking{
				Instance: in.ID, Item: def.ID, Start: t.Start, Ends: t.Ends,
				Tick: p.Rules.Tick, Until: in.AwayAt, Skipped: p.Skipped,
			}
			if def.Repeat {
				ticking.Repeat = def.Duration
			}
			s.Ticking = append(s.Ticking, ticking)
		}
	}
	return s
}
