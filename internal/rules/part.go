package rules

import "github.com/idlewell/idlewell/eventlog/event"

// parts mark how far a costly catch-up has come, so that the next goes on from there.
type parts struct{ inert }

// EndPart logs all that was produced until now, and changes nothing else.
func (r *Run) EndPart() { r.emit(event.Event{Type: event.CaughtUp}) }

func (parts) playerApplier(t event.Type) playerApplier {
	if t == event.CaughtUp {
		return (*change).post
	}
	return nil
}
