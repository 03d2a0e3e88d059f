package history

import (
	"context"
	"errors"
	"sync"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/projector"
)

// sweep is one pass over the players of the scope.
type sweep struct {
	byplayer.Reader
	// timeline is read at its first call, which must come after the log is. It then has every revision that a record
	// names. It fails if the log was replaced meanwhile, as the pass may then have only a part of it.
	timeline func() (game.Timeline, error)
}

func (h *History) startSweep(ctx context.Context) (sweep, error) {
	if err := h.Scope.Check(h.Log); err != nil {
		return sweep{}, err
	}
	began, err := h.epoch(ctx)
	timeline := sync.OnceValues(func() (game.Timeline, error) {
		if ended, err := h.epoch(ctx); err != nil {
			return nil, err
		} else if ended != began {
			return nil, errors.New("the game was restored or repaired meanwhile; run it again")
		}
		return catchup.OpenTimeline(ctx, h.Log, h.timeline)
	})
	return sweep{byplayer.Reader{Log: h.Log, Scope: h.Scope, Meter: h.Meter}, timeline}, err
}

func (h *History) epoch(ctx context.Context) (string, error) {
	status, err := h.Log.Status(ctx, 0)
	if err != nil {
		return "", err
	}
	return eventlog.Epoch(status)
}

// eachPlayer visits the players of the scope, several at a time and in no order.
func (h *History) eachPlayer(ctx context.Context, visit func(game.Timeline, string, byplayer.Records) error) error {
	s, err := h.startSweep(ctx)
	if err != nil {
		return err
	}
	err = s.Each(ctx, func(player string, records byplayer.Records) error {
		timeline, err := s.timeline()
		if err != nil {
			return err
		}
		return visit(timeline, player, records)
	})
	if err == nil {
		_, err = s.timeline() // a log that was being replaced may have shown no player
	}
	return err
}

// eachFolded is eachPlayer for the state after a player's last record. It also gives the number of their events.
func (h *History) eachFolded(ctx context.Context, visit func(game.Timeline, *projector.Player, int) error) error {
	return h.eachPlayer(ctx, func(timeline game.Timeline, id string, records byplayer.Records) error {
		p, events := &projector.Player{ID: id}, 0
		for entry, err := range records {
			if err == nil {
				err = catchup.Fold(timeline, p, entry)
			}
			if err != nil {
				return err
			}
			events += len(entry.Events)
		}
		if events == 0 { // their only record was cut
			return nil
		}
		return visit(timeline, p, events)
	})
}
