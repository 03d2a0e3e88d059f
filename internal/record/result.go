package record

import (
	"encoding/json"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
)

// Result is what came of one action of a batch.
type Result struct {
	// ID is the action's own id, if it has one.
	ID string `json:"id,omitempty"`
	// Events counts its events, which follow those of the actions before it. It is 0 unless it was accepted.
	Events    int         `json:"events,omitempty"`
	Error     *wire.Error `json:"error,omitempty"`
	Duplicate bool        `json:"duplicate,omitempty"`
}

// Results returns those of a batch as a reply has them, or nil for any other record.
func Results(r *Record) []wire.Result {
	if r.Results == nil {
		return nil
	}
	results, events := make([]wire.Result, len(r.Results)), r.Events
	for i, stored := range r.Results {
		results[i] = wire.Result{Error: stored.Error, Duplicate: stored.Duplicate}
		if count := min(stored.Events, len(events)); count > 0 {
			results[i].Events, events = events[:count:count], events[count:]
		}
	}
	return results
}

// Repeat gives a reply what came of a request that a record carried out, alone or as part of a batch.
func Repeat(reply *wire.Reply, request wire.Request, r *Record) error {
	results := Results(r)
	if results == nil {
		reply.Events = r.Events
		return nil
	}
	if request.Action == wire.Batch {
		reply.Results = results
		return nil
	}
	var batch wire.Request
	if err := json.Unmarshal(r.Request, &batch); err != nil {
		return err
	}
	for i, action := range batch.Actions[:min(len(batch.Actions), len(results))] {
		hasID := request.ID != "" && r.Results[i].ID == request.ID
		if (hasID || IsSamePayment(request, action)) && reply.Events == nil {
			reply.Events = results[i].Events
		}
	}
	return nil
}

// IsSamePayment reports whether two requests have one receipt, or one transaction.
func IsSamePayment(a, b wire.Request) bool {
	hasReceipt := a.Receipt != "" && a.Receipt == b.Receipt && a.Action == b.Action
	return hasReceipt || a.Transaction != "" && a.Transaction == b.Transaction
}

// Device returns the device that a record's request came from, or "".
func Device(r *Record) string {
	for i := range slices.Backward(r.Events) {
		if r.Events[i].Device != "" {
			return r.Events[i].Device
		}
	}
	return ""
}
