package protocol

import (
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/internal/text/mergepatch"
)

// AppendChanges appends a state as a reply to a request with since has it: as what differs from the base, which is the
// state of that version.
func AppendChanges(t jsonout.Text, since int64, base, state []byte) jsonout.Text {
	return mergepatch.Members(t.Raw("{").Int("since", since), base, state).Close()
}
