package boards

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// seat is a group that a player has been given. It goes into their log, so that it outlasts this process.
type seat struct {
	player string
	round  registry.Round
	group  int64
}

// seatAll needs the table locked.
func (s *Service) seatAll(r *round) {
	for _, e := range r.seatAll() {
		if !e.isFinal {
			s.unsent = append(s.unsent, seat{e.member.id, r.Round, e.group})
		}
	}
}

func (s *Service) sendSeats(ctx context.Context) error {
	s.mu.Lock()
	if s.Leads() {
		for _, r := range s.table.rounds {
			s.seatAll(r)
		}
	}
	seats := s.unsent
	s.unsent = nil
	s.mu.Unlock()

	var senders errgroup.Group
	senders.SetLimit(concurrentActions)
	for _, seat := range seats {
		senders.Go(func() error { return s.sendSeat(ctx, seat) })
	}
	return senders.Wait()
}

// sendSeat takes a refusal as final: the round has closed, or the player has a group, which the log will show.
func (s *Service) sendSeat(ctx context.Context, seat seat) error {
	request := wire.Request{
		ID: fmt.Sprintf("seat:%s:%d:%d", seat.round.Board, seat.round.Start, seat.group), Action: wire.Seat,
		Name: seat.round.Board, Round: seat.round.Start, Group: seat.group, Quiet: true,
	}
	_, err := s.client.Backend(seat.player).Do(ctx, request)
	if _, isUnsettled := errors.AsType[*client.UnsettledError](err); !isUnsettled {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsent = append(s.unsent, seat)
	return err
}
