package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

const (
	// lookInterval is the time between a lone bot's rounds of moves.
	lookInterval = 15 * duration.Second
	// leastPrestige keeps it from starting over for next to nothing.
	leastPrestige = 10

	maxDays, maxVisits = 3650, 96
	maxPlayTime        = 500 * duration.Hour
)

// Routine says when a lone bot plays: for Days from Start, in Unix milliseconds,
// it makes Visits evenly spaced visits a day, each Length milliseconds long.
type Routine struct {
	Start  int64 `json:"start"`
	Days   int64 `json:"days"`
	Visits int64 `json:"visits"`
	Length int64 `json:"length"`
	// Seed decides its draws and drops.
	Seed uint64 `json:"seed,omitempty"`
}

// DefaultStart returns when the game's first limited-time event opens, so that a bot meets it, or else 0.
func DefaultStart(g *game.Game) int64 {
	var starts []int64
	for _, c := range g.Contents {
		if c.Schedule != nil {
			starts = append(starts, max(c.Schedule.Start, 0))
		}
	}
	if len(starts) == 0 {
		return 0
	}
	return slices.Min(starts)
}

// Check returns why the routine cannot be played, or nil.
func (r Routine) Check() error {
	switch {
	case r.Days < 1 || r.Days > maxDays:
		return fmt.Errorf("--days must be from 1 to %d", maxDays)
	case r.Visits < 1 || r.Visits > maxVisits:
		return fmt.Errorf("--visits must be from 1 to %d", maxVisits)
	case r.Length < 1 || r.Length > duration.Day/r.Visits:
		return errors.New("--length must be above 0, and a day's visits must fit in a day")
	case r.Days*r.Visits*r.Length > maxPlayTime:
		return fmt.Errorf("all visits together may last %d hours; lower --days, --visits or --length",
			maxPlayTime/duration.Hour)
	}
	return nil
}

// solo is one player who follows the strategy in docs/learn/command-line.md, with no broker.
type solo struct {
	game     *game.Game
	contents map[string]content
	player   *projector.Player
	now      int64
	progress *Progress
	// tried holds the moves that have been made, and prestiged the gains so far, by content and offer.
	tried     map[attempt]bool
	prestiged map[attempt]amount.Amount
	turns     turns
}

type attempt struct {
	content, item string
	kind          kind
}

// Simulate plays a game by a routine, and returns when each thing was first reached.
// The same arguments give the same result.
func Simulate(ctx context.Context, g *game.Game, routine Routine) (*Progress, error) {
	s, err := playSolo(ctx, g, routine)
	if err != nil {
		return nil, err
	}
	return s.progress, nil
}

// PlayerAfter returns the player that Simulate ends with.
func PlayerAfter(ctx context.Context, g *game.Game, routine Routine) (*projector.Player, error) {
	s, err := playSolo(ctx, g, routine)
	if err != nil {
		return nil, err
	}
	return s.player, nil
}

func playSolo(ctx context.Context, g *game.Game, routine Routine) (*solo, error) {
	if err := routine.Check(); err != nil {
		return nil, err
	}
	file, err := g.MarshalJSON()
	if err != nil {
		return nil, err
	}
	s := &solo{
		game: g, player: &projector.Player{ID: "bot"}, progress: newProgress(g, routine), tried: map[attempt]bool{},
		prestiged: map[attempt]amount.Amount{}, turns: turns{},
	}
	if s.contents, err = readContents(file); err != nil {
		return nil, err
	}
	for visit := range routine.Days * routine.Visits {
		s.progress.visit = visit + 1
		if err := s.visit(ctx, routine.Start+visit*duration.Day/routine.Visits, routine.Length); err != nil {
			return nil, err
		}
	}
	s.progress.finish(g)
	return s, nil
}

func (s *solo) visit(ctx context.Context, start, length int64) error {
	for s.now = start; s.now < start+length; s.now += lookInterval {
		for _, c := range s.game.Contents {
			// By the second look it has spent what the absence earned, and has the visit left to rebuild in.
			mayPrestige := s.now == start+lookInterval || length <= lookInterval
			if err := cmp.Or(ctx.Err(), s.look(c, mayPrestige)); err != nil {
				return err
			}
		}
	}
	s.now = start + length
	for _, c := range s.game.Contents {
		if _, err := s.send(wire.Request{Action: wire.Pause, Instance: c.ID}); err != nil {
			return err
		}
	}
	return nil
}

// look makes each move that the strategy wants in one content, once.
func (s *solo) look(c *game.Content, mayPrestige bool) error {
	if open, err := s.send(wire.Request{Action: wire.Resume, Instance: c.ID}); !open {
		return err
	}
	state := s.player.State()
	in := state.Instances[c.ID]
	s.progress.noteState(c, in, s.now)
	place := func(m move) int {
		return slices.IndexFunc(c.Generators, func(g *game.Generator) bool { return g.ID == m.request.Item })
	}
	moves := s.contents[c.ID].moves(in, state.Balances)
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Or(cmp.Compare(a.kind, b.kind), place(b)-place(a)) })
	moves = s.turns.choose(c, in, moves, s.progress.visit)
	for _, m := range moves {
		if m.kind == prestige && !mayPrestige || !s.wants(c, in, m) {
			continue
		}
		m.request.Instance = c.ID
		accepted, err := s.send(m.request)
		if err != nil {
			return err
		}
		if accepted {
			s.tried[attempt{c.ID, m.request.Item, m.kind}] = true
		}
		if accepted && m.kind == prestige {
			key := attempt{c.ID, m.request.Item, prestige}
			s.prestiged[key] = s.prestiged[key].Add(gainOf(in, m))
		}
	}
	return nil
}

// gainOf returns what a prestige gives, or the most that an offer which resets gives of anything by a formula.
func gainOf(in wire.Instance, m move) (gain amount.Amount) {
	if m.request.Item == "" {
		return in.PrestigeGain
	}
	for _, n := range in.Rewards[m.request.Item] {
		if n.Cmp(gain) > 0 {
			gain = n
		}
	}
	return gain
}

func (s *solo) wants(c *game.Content, in wire.Instance, m move) bool {
	offer, _ := c.Item(m.request.Item).(*game.Offer)
	// A backend's offer with no cost or limit is a purchase with real money.
	if offer != nil && offer.Backend && len(m.price) == 0 && offer.Cooldown == 0 && offer.Allowance().Count == 0 {
		return false
	}
	switch m.kind {
	case grantBoost, sellUnit:
		return false
	case prestige:
		gain := gainOf(in, m)
		doubles := !gain.IsZero() && gain.Cmp(s.prestiged[attempt{c.ID, m.request.Item, prestige}]) >= 0
		if offer != nil {
			return doubles || offer.RewardFormulas == nil
		}
		return doubles && gain.Cmp(amount.New(leastPrestige)) >= 0
	case startTimer, finishTimer, buyBoost, trade:
		// What does not last would use up the shared currency that the rest needs.
		premium := slices.ContainsFunc(s.game.Currencies, func(c *game.Currency) bool {
			return !m.price[c.ID].IsZero()
		})
		_, active := in.Boosts[m.request.Item]
		return !active && (!premium || !s.tried[attempt{c.ID, m.request.Item, m.kind}])
	}
	return true
}

// send reports whether the rules accept a request.
func (s *solo) send(request wire.Request) (bool, error) {
	if request.Action == wire.Award {
		request.ID = strconv.FormatInt(s.player.Version, 10)
	}
	rules := catchup.Rules{Timeline: game.Timeline{{Game: s.game}},
		Seed: strconv.FormatUint(s.progress.Routine.Seed, 10)}
	outcome := catchup.Decide(rules, s.player, request, s.now)
	if outcome.Record == nil {
		return false, nil
	}
	for i := range outcome.Record.Events {
		s.progress.noteEvent(&outcome.Record.Events[i])
	}
	s.player = outcome.Next
	s.progress.noteLevels(s.player)
	return true, s.player.Stored(outcome.Record, uint64(s.player.Version))
}
