package export

import (
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
)

var types = []event.Type{
	event.Awarded, event.BoostExpired, event.Bought, event.Closed, event.Collected, event.Ended, event.Erased, event.Finished,
	event.GoalReached, event.Granted, event.Installed, event.ItemsInstalled, event.Paused, event.Prestiged, event.Redeemed,
	event.Restored, event.Resumed, event.Revoked, event.RulesChanged, event.Skipped, event.Started, event.Stopped, event.TimerExpired,
}

// CheckTypes refuses a filter that could match nothing.
func CheckTypes(filter []event.Type) error {
	for _, t := range filter {
		if !slices.Contains(types, t) {
			return fmt.Errorf("no event has the type %.40q; the types are %v", t, types)
		}
	}
	return nil
}
