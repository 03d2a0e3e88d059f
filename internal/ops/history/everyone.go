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

// errReplaced means that a pass may have read only a part of the log, or one that is no longer the game's.
var errReplaced = errors.New("the game was restored or repaired meanwhile; run it again")

// sweep is one pass over the players of the scope.
type sweep struct {
	byplayer.Reader
	// timeline is read at its first call, which must come after the log is. It then has every revision that a record
	// names.
	timeline func() (game.Timeline, error)
	// checkEpoch fails unless the log is still the one that the pass began on.
	checkEpoch func() error
}

func (h *History) startSweep(ctx context.Context) (s sweep, err error) {
	if err := h.Scope.Check(h.Log); err != nil {
		return s, err
	}
	began, err := h.epoch(ctx)
	s.Reader = byplayer.Reader{Log: h.Log, Scope: h.Scope, Meter: h.Meter}
	s.checkEpoch = func() error {
		now, err := h.epoch(ctx)
		if errors.Is(err, eventlog.ErrRestoring) || err == nil && now != began {
			return errReplaced
		}
		return err
	}
	s.timeline = sync.OnceValues(func() (game.Timeline, error) {
		if err := s.checkEpoch(); err != nil {
			return nil, err
		}
		return catchup.OpenTimeline(ctx, h.Log, h.timeline)
	})
	return s, err
}

func (h *History) epoch(ctx context.Context) (string, error) {
	status, err := h.Log.Status(ctx, 0)
	if err != nil {
		return "", err
	}
	return eventlog.Epoch(status)
}

// eachPlayer visits the players of the scope, several at a time and in no order.
func (s sweep) eachPlayer(ctx context.Context, visit func(game.Timeline, string, byplayer.Records) error) error {
	err := s.Each(ctx, func(player string, records byplayer.Records) error {
		timeline, err := s.timeline()
		if err != nil {
			return err
		}
		return visit(timeline, player, records)
	})
	if err != nil {
		return err
	}
	return s.checkEpoch()
}

// eachFolded is eachPlayer for the state after a player's last record. It also gives the number of their events.
func (s sweep) eachFolded(ctx context.Context, visit func(game.Timeline, *projector.Player, int) error) error {
	return s.eachPlayer(ctx, func(timeline game.Timeline, id string, records byplayer.Records) error {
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
