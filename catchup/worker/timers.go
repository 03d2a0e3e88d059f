package worker

import (
	"slices"
	"sync"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
	"github.com/idlewell/idlewell/timersvc/feed"
)

const (
	// coarsestTick keeps the timer service prompt if later rules have a finer tick.
	coarsestTick = 100 * time.Millisecond
	// maxWaitingWakes bounds the queue. A wake that is shed is asked for again.
	maxWaitingWakes = 131_072
)

func (w *node) newFeed(now int64) *feed.Feed {
	timeline := w.timeline.current()
	return feed.New(feed.Config{
		Log: w.log, Logger: w.config.Logger,
		Tick: min(time.Duration(timeline.Game(timeline.InForce(now)).Tick)*time.Millisecond, coarsestTick),
		Now:  w.now,
		Owns: func(player string) bool {
			owners := w.fleet.View().Timers
			return owners == nil || owners[w.log.Partition(player)].ID == w.id
		},
		Wake: func(player string, first bool, late time.Duration) {
			if first {
				w.metrics.observeAsk(late)
			}
			w.sendWake(player)
		},
		Publish: func(player string, tick wire.Tick) {
			w.publishLive(player, tick)
			if owner := w.ownerOf(player); owner != nil && !tick.Last && slices.Contains(owner.Callbacks, tick.Item) {
				w.sendWake(player)
			}
		},
	})
}

func (w *node) sendWake(player string) {
	switch owner := w.ownerOf(player); {
	case owner == nil:
	case owner.ID == w.id:
		w.wake(player)
	default:
		_ = w.nc.Publish(w.subjects.Join("worker", owner.ID, viaWake, player), nil) // the feed asks again
	}
}

// wake queues a look at whatever of the player's is due, behind any actions.
func (w *node) wake(player string) {
	if ident.Check(player) != nil || !w.wakes.add(player) {
		return
	}
	err := w.cycle.Background(player, func() {
		w.wakes.remove(player)
		if !w.stopping.Load() {
			w.expire(player)
		}
	})
	if err != nil {
		w.wakes.remove(player)
	}
}

func (w *node) expire(player string) {
	t := w.newTurn(player, func(given catchup.Rules, p *projector.Player, now int64) (outcome catchup.Outcome) {
		if p.Version == 0 {
			return outcome
		}
		given.Notifies = true
		if record, next := catchup.Expire(given, p, now); record != nil && !canWait(record, p) {
			outcome.Record, outcome.Next = record, next
		}
		return outcome
	})
	if _, err := t.run(time.Now().Add(requestTimeout)); err != nil {
		w.logFault("an expiration is not logged yet", player, err)
	} else if len(w.config.Callbacks) > 0 {
		t.callAtTicks()
	}
}

// canWait reports whether what has expired for p is only ends of quiet repeating
// timers, at which no callback ran. A wake that came for another timer's tick leaves those.
func canWait(expired *eventlog.Record, p *projector.Player) bool {
	for i := range expired.Events {
		e := &expired.Events[i]
		if e.Type != event.TimerExpired || e.Callback != nil {
			return false
		}
		timer, ok := p.Instance(e.Instance).Content.Item(e.Item).(*game.Timer)
		if !ok || !timer.Quiet || !timer.Repeat {
			return false
		}
	}
	return true
}

// wakeSet holds the players who have a wake waiting, so that they have one at most.
type wakeSet struct {
	mu      sync.Mutex
	waiting map[string]struct{}
}

func (s *wakeSet) add(player string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, waiting := s.waiting[player]; waiting || len(s.waiting) >= maxWaitingWakes {
		return false
	}
	if s.waiting == nil {
		s.waiting = map[string]struct{}{}
	}
	s.waiting[player] = struct{}{}
	return true
}

func (s *wakeSet) remove(player string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.waiting, player)
}
