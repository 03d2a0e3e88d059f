package export

import (
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// CheckTypes refuses a filter that could match nothing.
func CheckTypes(filter []event.Type) error {
	types := protocol.EventTypes()
	for _, t := range filter {
		if !slices.Contains(types, t) {
			return fmt.Errorf("no event has the type %.40q; the types are %v", t, types)
		}
	}
	return nil
}
