package boards

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// A player who is away writes no record, so their scores are brought up to date from a copy of them. That is done
// for the rows that a read shows and, while anyone reads, for all players in turn.
const (
	// loadRate is the most players a second who are loaded for that. The sweep takes up to half.
	loadRate = 400
	// shownAge and sweptAge are how old a score must be for either.
	shownAge = 2 * time.Second
	sweptAge = 30 * time.Second
	// refreshWait is how long a read waits for its rows.
	refreshWait = 250 * time.Millisecond
	// sweepFor is how long after a read the sweep goes on.
	sweepFor    = 5 * time.Minute
	loadTimeout = 10 * time.Second
)

// Sight returns the scores of a player who has been caught up.
func Sight(p *projector.Player) Sighting {
	return Sighting{Player: p.ID, Version: p.Version, At: p.At, Ranking: rules.Ranking(p, nil)}
}

// claim reports whether a member is to be refreshed now, and keeps others from doing so too. It needs the table locked.
func (s *Service) claim(m *member, age time.Duration) bool {
	now := s.Now().UnixMilli()
	isOpen := func(e *entry) bool { return !e.isFinal }
	isFresh := now-m.refreshed < age.Milliseconds()
	if m.isHidden || isFresh || !slices.ContainsFunc(m.entries, isOpen) || !s.loads.Allow() {
		return false
	}
	m.refreshed = now
	return true
}

// refreshAll returns a channel that is closed once all have been tried.
func (s *Service) refreshAll(ctx context.Context, players []string) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		var loads sync.WaitGroup
		for _, player := range players {
			loads.Go(func() { s.warn(ctx, "the boards cannot load a player", s.refresh(ctx, player)) })
		}
		loads.Wait()
	}()
	return done
}

func (s *Service) refresh(ctx context.Context, player string) error {
	timeline, now := s.Timeline(), s.Now().UnixMilli()
	p, _, err := s.Loader.Load(ctx, timeline, player, nil)
	if err != nil {
		return err
	}
	given := catchup.Rules{Timeline: timeline, MostWork: catchup.MaxWork}
	outcome := catchup.Decide(given, p, wire.Request{Action: wire.ReadState}, now)
	present := cmp.Or(outcome.Present, outcome.Next) // of a costly absence, only the first part
	if present == nil {
		return nil
	}
	sighting := Sight(present)
	sighting.Version = p.Version
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table.sight(sighting, now)
	return nil
}

func (s *Service) sweep(ctx context.Context) error {
	const looks, loads = 10_000, int(loadRate / 2 * pace / time.Second)
	if !s.Leads() || s.Now().Sub(time.UnixMilli(s.lastRead.Load())) > sweepFor {
		return nil
	}
	var players []string
	s.mu.Lock()
	roster := s.table.roster
	for look := 0; look < min(looks, len(roster)) && len(players) < loads; look++ {
		s.swept = (s.swept + 1) % len(roster)
		if m := roster[s.swept]; s.claim(m, sweptAge) {
			players = append(players, m.id)
		}
	}
	s.mu.Unlock()
	<-s.refreshAll(ctx, players)
	return nil
}
