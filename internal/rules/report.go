package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/protocol"
)

// report returns the report that the action carries, or nil.
func (d *decision) report() *event.Report {
	returns := IsAway(d.in, d.Player.At) && protocol.IsActivity(d.event.Type)
	if !returns && d.request.Action != wire.Resume {
		return nil
	}
	return d.reportOf(d.in)
}

func (r *Run) reportOf(in *Instance) *event.Report {
	report := &event.Report{
		From: in.LastActivity, To: r.Player.At,
		Earned: in.Known(in.EarnedSince), Expired: in.Known(in.ExpiredSince),
	}
	if IsAway(in, r.Player.At) {
		report.AwaySince = new(in.AwayAt)
	}
	return report
}

// startReport begins the time that the next report tells of.
func startReport(in *Instance, now int64) {
	in.LastActivity = now
	in.EarnedSince, in.ExpiredSince = nil, nil
}
