package protocol

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
)

// MaxBatch is the most actions in a batch.
const MaxBatch = 100

// onlyOnTheBatch holds the fields that are about a request as a whole.
var onlyOnTheBatch = []string{"quiet", "since", "device"}

// ActionsOf returns the actions of a batch, or else the request alone.
func ActionsOf(request wire.Request) []wire.Request {
	if request.Action == wire.Batch {
		return request.Actions
	}
	return []wire.Request{request}
}

// EventsOf returns the events of a reply, be it to one action or to a batch.
func EventsOf(reply *wire.Reply) []event.Event {
	events := slices.Clip(reply.Events)
	for _, result := range reply.Results {
		events = append(events, result.Events...)
	}
	return events
}

// SenderOfRequest is SenderOf for a request, which may be a batch.
func SenderOfRequest(request wire.Request) Sender {
	if len(request.Actions) > 0 {
		return SenderOf(request.Actions[0].Action)
	}
	return SenderOf(request.Action)
}

// NeedsID reports whether a request gives or takes so much that the server must not make its id up.
func NeedsID(request wire.Request) bool {
	return slices.ContainsFunc(ActionsOf(request), func(r wire.Request) bool { return catalogue[r.Action].NeedsID })
}

// readActions reads the list of a batch, up to the first action that has a fault.
func readActions(list Member, batchID string) (actions []wire.Request, faults []Fault) {
	entries := readList(list)
	if len(entries) == 0 || len(entries) > MaxBatch {
		cause := fmt.Sprintf(`actions: must list 1 to %d, such as [{"action": "resume"}]`, MaxBatch)
		return nil, []Fault{{Offset: list.ValueOffset, Cause: cause}}
	}
	actions = make([]wire.Request, 0, len(entries))
	for i, entry := range entries {
		action, faults := readAction(entry.Value)
		isTaken := action.ID == batchID ||
			slices.ContainsFunc(actions, func(earlier wire.Request) bool { return earlier.ID == action.ID })
		if action.ID != "" && isTaken {
			faults = append(faults, Fault{Cause: fmt.Sprintf("the id %q is given twice", action.ID)})
		}
		for j := range faults {
			faults[j].Offset += entry.ValueOffset
			faults[j].Cause = fmt.Sprintf("actions[%d]: %s", i, faults[j].Cause)
		}
		if len(faults) > 0 {
			return nil, faults
		}
		actions = append(actions, action)
	}
	return actions, nil
}

// checkBatch holds a batch's own fields against its actions.
func checkBatch(batch wire.Request) []Fault {
	// A player could otherwise undo each fight that they lose.
	if batch.Atomic && slices.ContainsFunc(batch.Actions, func(r wire.Request) bool { return r.Action == wire.Call }) {
		return []Fault{{Cause: "call cannot be part of an atomic batch"}}
	}
	if batch.Version != nil && SenderOfRequest(batch) != Backend {
		return []Fault{{Cause: `only the backend's actions take a "version"`}}
	}
	return nil
}

func readAction(text []byte) (wire.Request, []Fault) {
	members, _, fault := ReadObject(text)
	if fault != nil {
		return wire.Request{}, []Fault{*fault}
	}
	action, faults := readFields(members)
	isRead := IsAction(action.Action) && SenderOf(action.Action) == Anyone
	if action.Action == wire.Batch || isRead || catalogue[action.Action].IsAlone {
		return action, []Fault{{Cause: fmt.Sprintf("%s cannot be part of a batch", action.Action)}}
	}
	for _, m := range members {
		if slices.Contains(onlyOnTheBatch, m.Key) && string(m.Value) != "null" {
			faults = append(faults, Fault{Offset: m.KeyOffset, Cause: fmt.Sprintf("%q belongs on the batch", m.Key)})
		}
	}
	return action, faults
}

// readList returns the entries of a JSON array, or none for any other value.
func readList(list Member) (entries []Member) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(list.Value), checkedHere)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil
	}
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		entries = append(entries, Member{Value: list.Value[start:end:end], ValueOffset: list.ValueOffset + start})
	}
	return entries
}
