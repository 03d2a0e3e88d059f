package rules

import (
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/calendar"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// limitedTime is for contents with a schedule. Their instances end with the occurrence, and pay final rewards.
type limitedTime struct{ inert }

// checkOpen checks that a content is open now, and returns when an instance of it would end, or 0.
func checkOpen(p *Player, content *game.Content, instance string) (ends int64, _ *wire.Error) {
	if content.Schedule == nil {
		return 0, nil
	}
	start, end, ok := occurrence(p, content.Schedule)
	if !ok {
		return 0, refuse(wire.ErrNotOpen, "%s is over", content.ID)
	}
	if start > p.At {
		opens := time.UnixMilli(start).UTC().Format(time.RFC3339)
		return 0, refuse(wire.ErrNotOpen, "%s next opens at %s", content.ID, opens)
	}
	if ended, played := p.Ended[instance]; played && ended > start { // later rules have made it longer
		return 0, refuse(wire.ErrNotOpen, "this occurrence of %s has ended for the player", content.ID)
	}
	return end, nil
}

func occurrence(p *Player, s *game.Schedule) (start, end int64, ok bool) {
	if !p.isFirstEdition() {
		return s.Occurrence(p.At)
	}
	return calendar.Recurrence{
		Start: s.Start, Zone: p.Rules.Timezone, HasFixedDays: true,
		Duration: calendar.Length{Milliseconds: s.Duration}, Every: calendar.Length{Milliseconds: s.Every},
	}.Occurrence(p.At)
}

// endUnder returns when an instance ends, or 0, once its content has changed at some time.
// One that has no end gets none, as that would take all that the player has in it.
func endUnder(p *Player, in *Instance, content *game.Content, changed int64) int64 {
	if in.Ends <= changed || p.isFirstEdition() {
		return in.Ends
	}
	if content.Schedule == nil {
		return 0
	}
	start, end, ok := content.Schedule.Occurrence(changed)
	if !ok || start > changed {
		return changed
	}
	return end
}

func (limitedTime) followRules(r *Run, in *Instance) {
	if ends := endUnder(r.Player, in, in.Content, r.Player.At); ends != in.Ends {
		r.emit(event.Event{Type: event.Rescheduled, Instance: in.ID, Until: ends})
	}
}

func (limitedTime) applier(t event.Type, _ game.Item) applier {
	if t == event.Rescheduled {
		return func(c *change) { c.in.Ends = c.Until }
	}
	return nil
}

func (limitedTime) Boundaries(found []Boundary, _ *Run, in *Instance, window Window) []Boundary {
	if in.Ends == 0 || in.Ends > window.Horizon {
		return found
	}
	return append(found, Boundary{At: in.Ends, In: in})
}

func (limitedTime) Expire(r *Run, due Boundary, _ []Boundary) {
	in := due.In
	var rewards amount.Map
	for i := range in.Content.Final {
		if final := &in.Content.Final[i]; isMet(&final.Condition, in) {
			rewards.AddAll(final.Reward.Map())
		}
	}
	e := event.Event{Type: event.Ended, Instance: in.ID}
	e.Lost.AddAll(in.Balances)
	for id, reward := range rewards {
		e.Gained.Add(id, r.Player.underCeiling(in, id, reward))
	}
	r.emit(e)
}

func (limitedTime) playerApplier(t event.Type) playerApplier {
	if t == event.Ended {
		return applyEnded
	}
	return nil
}

func applyEnded(c *change) error {
	if err := removeInstance(c); err != nil {
		return err
	}
	if c.in.ID != c.in.ContentID {
		return nil
	}
	if c.player.Ended == nil {
		c.player.Ended = map[string]int64{}
	}
	c.player.Ended[c.in.ID] = c.At
	return nil
}

// install has an instance whose end came while the rules lacked its content end as that returns.
func (limitedTime) install(in *Instance, now int64) {
	if in.Ends != 0 {
		in.Ends = max(in.Ends, now)
	}
}

func (limitedTime) schedule(s *scheduling, in *Instance) {
	if in.Ends != 0 {
		s.wakeAt(in.Ends)
	}
}

func (limitedTime) show(view *wire.Instance, _ *Player, in *Instance) { view.Ends = in.Ends }

func (limitedTime) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	return t.MaybeInt("ends", in.Ends)
}
