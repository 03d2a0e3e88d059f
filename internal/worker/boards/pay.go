package boards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// placesAtOnce is how many are read for their prizes.
const placesAtOnce = 1024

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
	if err := followRenames(result, s.Timeline(), s.Now().UnixMilli()); err != nil {
		return err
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

// followRenames has a result's prizes name their items as the rules do now, which may have changed since its close.
func followRenames(result *registry.Result, timeline game.Timeline, now int64) error {
	revision := timeline.Next(timeline.InForce(result.Ends - 1))
	for ; revision != 0 && revision <= timeline.InForce(now); revision = timeline.Next(revision) {
		g, err := timeline.Load(revision)
		if err != nil {
			return err
		}
		if content := g.Content(cmp.Or(result.Instance, g.Contents[0].ID)); content != nil {
			for i, prize := range result.Prizes {
				result.Prizes[i].Reward = renamedIn(content, prize.Reward)
			}
		}
	}
	return nil
}

func renamedIn(content *game.Content, reward amount.Map) amount.Map {
	renamed := maps.Clone(reward)
	for id := range content.ItemIDs() {
		if was := game.FormerID(content.Item(id)); !reward[was].IsZero() && content.Item(was) == nil {
			renamed.Add(id, reward[was])
			delete(renamed, was)
		}
	}
	return renamed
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
		Action: wire.Grant, Instance: result.Instance, Items: result.Prizes[at].Reward, Receipt: receipt,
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
