package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
)

// notices tell a player who is away of what their next report will say. Each comes once in an absence, as its state is
// part of that report's, which any activity starts afresh.
type notices struct{ inert }

// awaitedNotices yields those that may yet come in this absence.
func (p *Player) awaitedNotices(yield func(*Instance, *game.Notice) bool) {
	for in := range p.Active {
		if p.Banned || in.News.IsSilent {
			continue
		}
		for _, notice := range in.Content.Notices {
			if !slices.Contains(in.News.Notified, notice.ID) && !yield(in, notice) {
				return
			}
		}
	}
}

// NoticesFrom returns when the player is away in all instances, or Never if no notice is awaited.
func NoticesFrom(p *Player) int64 {
	for range p.awaitedNotices {
		var last int64
		for in := range p.Active {
			last = max(last, in.AwayAt)
		}
		return last
	}
	return Never
}

// causedAt returns when what a notice tells of came about, or Never. For an end, that is only known to be by now.
func causedAt(in *Instance, notice *game.Notice) int64 {
	news, now := &in.News, in.player.At
	switch {
	case notice.Capped && news.CappedSince != nil:
		return *news.CappedSince
	case notice.Capped && IsAway(in, now) && IsCapped(in, now):
		return now
	case has(news.Marks.Filled, notice.Fills):
		return news.Marks.Filled[notice.Fills]
	case has(news.Marks.RanOut, notice.RunsOut):
		return news.Marks.RanOut[notice.RunsOut]
	case has(news.Halted, notice.RunsOut):
		return news.Halted[notice.RunsOut]
	case has(in.ExpiredSince, notice.Ends) && in.Quantity(in.Content.Item(notice.Ends)).IsZero():
		return now
	}
	return Never
}

// FirstNotice returns when the first cause of an awaited notice came about, or Never.
func FirstNotice(p *Player) int64 {
	first := int64(Never)
	for in, notice := range p.awaitedNotices {
		first = min(first, causedAt(in, notice))
	}
	return first
}

// MayCauseNotice reports whether an event is the end of something that a notice waits for.
func MayCauseNotice(p *Player, e event.Event) bool {
	if e.Type != event.TimerExpired && e.Type != event.BoostExpired {
		return false
	}
	for in, notice := range p.awaitedNotices {
		if in.ID == e.Instance && notice.Ends == e.Item {
			return true
		}
	}
	return false
}

// LogNotices logs those that are due, and reports whether there were any.
func (r *Run) LogNotices() bool {
	p, logged := r.Player, len(r.Events)
	if NoticesFrom(p) > p.At {
		return false
	}
	for in, notice := range p.awaitedNotices {
		if causedAt(in, notice) != Never {
			r.emit(event.Event{Type: event.Notified, Instance: in.ID, Name: notice.ID})
		}
	}
	return len(r.Events) > logged
}

func (notices) applier(t event.Type, _ game.Item) applier {
	if t != event.Notified {
		return nil
	}
	return func(c *change) { c.in.News.Notified = append(slices.Clip(c.in.News.Notified), c.Name) }
}

// Pushes returns the messages for the notices among some events, after which the player is p.
func Pushes(p *Player, events []event.Event) (pushes []wire.Push) {
	for i := range events {
		e := &events[i]
		if e.Type != event.Notified {
			continue
		}
		in := p.Instance(e.Instance)
		at := slices.IndexFunc(in.Content.Notices, func(notice *game.Notice) bool { return notice.ID == e.Name })
		label := in.Content.Notices[at].Label
		pushes = append(pushes, wire.Push{
			Player: p.ID, Instance: in.ID, Notice: e.Name, Text: label.Name, Meta: label.Meta,
			Since: in.LastActivity, At: e.At, Data: showData(p),
		})
	}
	return pushes
}
