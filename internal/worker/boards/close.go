package boards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/display"
)

const (
	// overdue is how long a round may wait for scores before that is a fault.
	overdue = 15 * time.Minute
	// placesAtOnce is how many are read for their prizes.
	placesAtOnce = 1024
)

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
		switch late := s.Now().Sub(time.UnixMilli(r.ends)); {
		case r.ends == 0 || late < s.Grace:
		case r.unscored == 0 || s.table.isClosed(name):
			scored = append(scored, name)
		case late > overdue:
			s.closeFault = fmt.Sprintf("the board %s closed at %s, and still waits for the scores of %s",
				name.Board, display.Time(r.ends), display.Count(r.unscored, "player"))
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
	if r == nil || r.unscored > 0 || s.Now().Sub(time.UnixMilli(r.ends)) < s.Grace {
		return result, nil, false
	}
	s.seatAll(r)
	return registry.Result{Round: name, Ends: r.ends, Groups: r.lastGroup}, r.places(), true
}

// payRounds sends every prize of each round that is not marked as paid. One that is in the log already is a duplicate.
func (s *Service) payRounds(ctx context.Context) (err error) {
	if !s.Leads() {
		return nil
	}
	s.mu.Lock()
	rounds := slices.Clone(s.unpaid)
	s.mu.Unlock()
	fault := ""
	for _, name := range rounds {
		if cause := s.payRound(ctx, name); cause != nil {
			err = fmt.Errorf("the board %s has prizes to pay: %w", name.Board, cause)
			fault = err.Error()
			continue
		}
		s.mu.Lock()
		s.unpaid = slices.DeleteFunc(s.unpaid, func(other registry.Round) bool { return other == name })
		s.mu.Unlock()
	}
	s.mu.Lock()
	s.payFault = fault
	s.mu.Unlock()
	return err
}

func (s *Service) payRound(ctx context.Context, name registry.Round) error {
	if isPaid, err := s.registry.IsPaid(ctx, name); isPaid || err != nil {
		return err
	}
	result, err := s.registry.Result(ctx, name)
	if result == nil {
		return cmp.Or(err, errors.New("the registry lacks its result"))
	}
	var payers errgroup.Group
	payers.SetLimit(concurrentActions)
	for first := 0; first < result.Players && len(result.Prizes) > 0 && err == nil; first += placesAtOnce {
		var places []registry.Place
		span := registry.Span{First: first, End: min(first+placesAtOnce, result.Players)}
		places, err = s.registry.Places(ctx, result, span)
		for _, place := range places {
			if request, isWon := prizeOf(result, place); isWon {
				payers.Go(func() error { return s.pay(ctx, place.Player, request) })
			}
		}
	}
	if err := cmp.Or(payers.Wait(), err); err != nil {
		return err
	}
	return s.registry.MarkPaid(ctx, name)
}

// prizeOf gives nothing for a score of 0, or all who merely looked in would share the first rank of a quiet round.
func prizeOf(result *registry.Result, place registry.Place) (request wire.Request, isWon bool) {
	hasRank := func(p registry.Prize) bool { return p.From <= place.Rank && place.Rank <= p.To }
	at := slices.IndexFunc(result.Prizes, hasRank)
	if at < 0 || place.Score.IsZero() {
		return request, false
	}
	receipt := fmt.Sprintf("prize:%s:%d", result.Board, result.Start)
	return wire.Request{
		ID: receipt, Action: wire.Grant, Instance: result.Instance, Items: result.Prizes[at].Reward, Receipt: receipt,
		Prize: &event.Prize{Board: result.Board, Round: result.Start, Rank: place.Rank}, Quiet: true,
	}, true
}

func (s *Service) pay(ctx context.Context, player string, request wire.Request) error {
	_, err := s.client.Backend(player).Do(ctx, request)
	if err == nil || errors.Is(err, wire.ErrErased) {
		return nil
	}
	return fmt.Errorf("player %s: %w", player, err)
}
