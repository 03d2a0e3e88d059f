package boards

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/display"
)

// overdue is how long a round may wait for scores before that is a fault.
const overdue = 15 * time.Minute

// closeRounds stores the result of each round whose scores are all final. The timer service wakes every player of a
// round at its close, so those come by themselves.
func (s *Service) closeRounds(ctx context.Context) error {
	for _, name := range s.scoredRounds() {
		result, err := s.registry.Result(ctx, name)
		isStored := result != nil
		if err == nil && !isStored && s.Leads() {
			isStored, err = s.storeResult(ctx, name)
		}
		if err != nil {
			return err
		}
		if isStored {
			s.mu.Lock()
			s.table.close(name)
			s.unpaid = append(s.unpaid, name)
			s.mu.Unlock()
		}
	}
	return nil
}

// scoredRounds lists those that nobody can join any more, and that wait for no score.
func (s *Service) scoredRounds() (scored []registry.Round) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeFault = ""
	for name, r := range s.table.rounds {
		switch late := s.Now().Sub(time.UnixMilli(r.ends())); {
		case r.ends() == 0 || late < s.Grace:
		case r.unscored == 0 || s.table.isClosed(name):
			scored = append(scored, name)
		case late > overdue:
			s.closeFault = fmt.Sprintf("the board %s closed at %s, and still waits for the scores of %s",
				name.Board, display.Time(r.ends()), display.Count(r.unscored, "player"))
		}
	}
	return scored
}

// storeResult reports false if the rest of the log has shown that the round must wait after all.
func (s *Service) storeResult(ctx context.Context, name registry.Round) (bool, error) {
	if err := s.awaitLog(ctx); err != nil {
		return false, err
	}
	result, places, isScored := s.finalPlaces(name)
	if !isScored {
		return false, nil
	}
	timeline := s.Timeline()
	g, err := timeline.Load(timeline.InForce(result.Ends - 1))
	if err != nil {
		return false, err
	}
	if board, content := g.Board(name.Board); board != nil {
		for _, prize := range board.Prizes {
			result.Prizes = append(result.Prizes,
				registry.Prize{From: prize.From, To: prize.To, Reward: prize.Reward.Map()})
		}
		if content.Schedule == nil { // an event's instance is gone, so its prizes go to the default one
			result.Instance = content.ID
		}
	}
	return true, s.registry.StoreResult(ctx, result, places)
}

// awaitLog returns once the table has every record that is in the log now.
func (s *Service) awaitLog(ctx context.Context) error {
	s.mu.Lock()
	ends := slices.Clone(s.table.followed)
	s.mu.Unlock()
	options := eventlog.ReplayOptions{After: slices.Clone(ends)}
	if err := s.replay(ctx, options, func(entry *eventlog.Entry) { ends[entry.Stream] = entry.Seq }); err != nil {
		return err
	}
	for stream := 0; stream < len(ends); {
		s.mu.Lock()
		isRead := s.table.followed[stream] >= ends[stream]
		s.mu.Unlock()
		if isRead {
			stream++
			continue
		}
		if err := wait(ctx, pace); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) finalPlaces(name registry.Round) (result registry.Result, places []registry.Place, isScored bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.table.rounds[name]
	if r == nil || r.unscored > 0 || s.Now().Sub(time.UnixMilli(r.ends())) < s.Grace {
		return result, nil, false
	}
	s.seatAll(r)
	return registry.Result{Round: name, Ends: r.ends(), Groups: r.lastGroup}, r.places(), true
}
