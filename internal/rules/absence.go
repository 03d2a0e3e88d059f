package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// absences know whether the player is present in an instance, and what their last absence earned.
type absences struct{ inert }

// IsAway reports whether the offline rate applies just after a time.
func IsAway(in *Instance, now int64) bool { return in.AwayAt <= now }

// IsCapped reports whether generators stand still just after a time.
func IsCapped(in *Instance, now int64) bool { return cappedAt(in) <= now }

func cappedAt(in *Instance) int64 {
	if limit := in.Limits().Offline.Cap; limit != nil {
		return in.AwayAt + *limit
	}
	return Never
}

func (absences) RatesHoldUntil(in *Instance, now int64) int64 {
	if !IsAway(in, now) {
		return in.AwayAt
	}
	if !IsCapped(in, now) {
		return cappedAt(in)
	}
	return Never
}

func (absences) decider(action wire.Action, _ game.Item) decider {
	switch action {
	case wire.Resume:
		return always
	case wire.Pause:
		return pause
	}
	return nil
}

func pause(d *decision) *wire.Error {
	d.event.Elsewhere = isPlayingElsewhere(d.in, d.request.Device, d.Player.At)
	return nil
}

func (absences) applier(t event.Type, _ game.Item) applier {
	if t == event.Resumed || t == event.Paused {
		return ledgerOnly
	}
	return nil
}

func (absences) install(in *Instance, now int64) {
	if !IsAway(in, now) {
		in.AwayAt = max(now, in.LastActivity+in.Content.Offline.After)
	}
}

func (absences) settle(c *change) {
	in := c.in
	// What was paid for is no part of an absence, or it could be doubled, again and again.
	for id, windfall := range c.Windfall {
		in.EarnedSince[id] = in.EarnedSince[id].Sub(windfall)
		if in.EarnedSince[id].IsZero() {
			delete(in.EarnedSince, id)
		}
	}
	if c.Doubled || c.reset != nil {
		in.LastAbsence = nil
	} else {
		in.LastAbsence = lastAbsence(in, c.Report)
	}
	switch {
	case c.Type == event.TimerExpired && c.At == in.LastActivity: // it was finished
		startReport(in, c.At)
	case protocol.IsActivity(c.Event):
		in.AwayAt = c.At + in.Content.Offline.After
		noteDevice(in, c.Device, c.At)
		startReport(in, c.At)
	case c.Elsewhere:
		in.Devices = without(in.Devices, c.Device)
	case c.Type == event.Paused && !IsAway(in, c.At):
		in.AwayAt, in.Devices = c.At, nil
		startReport(in, c.At)
	}
}

// lastAbsence returns what doubling would give, once an action with this report, or none, is done.
func lastAbsence(in *Instance, report *event.Report) (earned amount.Map) {
	// An ad pauses the app, and must not replace the absence that it is watched to double.
	if report == nil || report.AwaySince == nil || report.Brief && in.Known(in.LastAbsence) != nil {
		return in.LastAbsence
	}
	earned.AddAll(report.Earned)
	return earned
}

// staysPresent reports whether StayPresent has been called.
func staysPresent(in *Instance) bool { return in.LastActivity > in.player.At }

// StayPresent is for a forecast. It has an instance behave as if the player acted all the time, up to a horizon.
func (r *Run) StayPresent(in *Instance, horizon int64) {
	if IsAway(in, r.Player.At) { // the first heartbeat ends this absence
		in.LastAbsence = lastAbsence(in, reportOf(r.Player, in))
	}
	in.LastActivity, in.AwayAt, in.News.Tries = horizon, horizon+1, 0
}

func (absences) rename(in *Instance, from, to string) {
	in.LastAbsence = moved(in.LastAbsence, from, to)
}

func (absences) show(view *wire.Instance, p *Player, in *Instance) {
	view.LastActivity, view.Away = in.LastActivity, IsAway(in, p.At)
}

func (absences) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	return t.Int("last_activity", in.LastActivity).Bool("away", IsAway(in, p.At))
}
