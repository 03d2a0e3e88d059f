package catchup

import (
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

const (
	// lookAheadWork bounds the search for when a player is next worth waking. Past it, they are woken where it stopped.
	lookAheadWork = MaxWork / 8
	// noticeHorizon is how far into an absence the cause of a notice is looked for.
	noticeHorizon = 30 * duration.Day
)

// record returns the record of the events so far, after which the player is p. It has them woken also for what only a
// copy of them that goes ahead can find.
func (s *stepper) record(p *projector.Player) *eventlog.Record {
	record := s.Record(p)
	if s.isRedoing {
		return record
	}
	for _, next := range []func(*projector.Player, int64) int64{s.nextTry, s.nextNotice} {
		due := int64(rules.Never)
		if record.Due != 0 {
			due = record.Due + p.Skipped
		}
		if at := next(p, due); at < due {
			record.Due = at - p.Skipped
		}
	}
	return record
}

// nextTry returns when a player who is present has a try accepted or a generator halt, if that is by some time.
func (s *stepper) nextTry(p *projector.Player, by int64) int64 {
	until, isWorthWaking := rules.WorthWaking(p)
	if until = min(until, by); until <= p.At {
		return rules.Never
	}
	future := s.fork(p)
	defer rules.Recycle(future.Player)
	future.stopsAt = isWorthWaking
	cameThrough := future.catchUp(until, s.Meter.Units()+lookAheadWork)
	if !cameThrough || slices.ContainsFunc(future.Events, isWorthWaking) {
		return future.Player.At
	}
	return rules.Never
}

// nextNotice returns when a notice may be due, if that is before some time. For a player who is present it looks no
// further than their leaving, so that an action costs no search.
func (s *stepper) nextNotice(p *projector.Player, before int64) int64 {
	from := rules.NoticesFrom(p)
	if from > p.At {
		return from
	}
	if rules.FirstNotice(p) != rules.Never {
		return p.At
	}
	until := min(from+noticeHorizon, before-1)
	if until <= p.At {
		return rules.Never
	}
	future := s.fork(p)
	defer rules.Recycle(future.Player)
	future.IsTrial = false // so that it notes when a store fills
	future.stopsAt = func(e event.Event) bool { return rules.MayCauseNotice(p, e) }
	future.catchUp(until, s.Meter.Units()+lookAheadWork)
	first := rules.FirstNotice(future.Player)
	if future.Player.At < until {
		first = min(first, future.Player.At)
	}
	return max(first, p.At+1)
}

// notify logs the notices that are due, and reports whether there is a record to store. With none due it may log
// caught_up, as only a record has the player woken for the next. stored is the player as the log has them.
func (s *stepper) notify(stored *projector.Player) bool {
	if s.LogNotices() {
		return true
	}
	isRepeatedWake := len(s.Events) == 0 && s.Player.At-stored.At < duration.Second
	if rules.NoticesFrom(s.Player) > s.Player.At || isRepeatedWake {
		return false
	}
	s.EndPart()
	return true
}
