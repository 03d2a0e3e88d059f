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
	// lookInterval is the time between a lone bot's rounds of moves, and tapInterval that between its taps.
	lookInterval = 15 * duration.Second
	tapInterval  = duration.Second
)

// solo is one player who follows the strategy in docs/design/balancing.md, with no broker.
type solo struct {
	game     *game.Game
	rules    catchup.Rules
	contents map[string]content
	player   *projector.Player
	now      int64
	rhythm   rhythm
	progress *Progress
	// tried holds the moves that have been made.
	tried map[attempt]bool
	// gains holds what has been measured in this visit.
	gains map[purchase]gain
	// measuredAt holds the income at which the oldest of a content's gains was measured.
	measuredAt map[*game.Content]income
	runs       map[attempt]*run
	turns      turns
}

type attempt struct {
	content, item string
	kind          kind
}

// Simulate plays a game by a routine, and returns when each thing was first reached.
// The same arguments give the same result.
func Simulate(ctx context.Context, g *game.Game, routine Routine) (*Progress, error) {
	progress, _, err := Play(ctx, g, &projector.Player{ID: "bot"}, routine)
	return progress, err
}

// PlayerAfter returns the player that Simulate ends with.
func PlayerAfter(ctx context.Context, g *game.Game, routine Routine) (*projector.Player, error) {
	_, player, err := Play(ctx, g, &projector.Player{ID: "bot"}, routine)
	return player, err
}

// Play is Simulate for a player who may have a past. It also returns them as they are at the end.
func Play(
	ctx context.Context, g *game.Game, player *projector.Player, routine Routine,
) (*Progress, *projector.Player, error) {
	if err := routine.Check(); err != nil {
		return nil, nil, err
	}
	file, err := g.MarshalJSON()
	if err != nil {
		return nil, nil, err
	}
	s := &solo{
		game: g, player: player, progress: newProgress(g, routine), turns: turns{},
		rules:  catchup.Rules{Timeline: game.Timeline{{Game: g}}, Seed: strconv.FormatUint(routine.Seed, 10)},
		rhythm: rhythm{visit: seconds(routine.Length), absence: seconds(duration.Day/routine.Visits - routine.Length)},
		tried:  map[attempt]bool{}, gains: map[purchase]gain{}, runs: map[attempt]*run{},
		measuredAt: map[*game.Content]income{},
	}
	if s.contents, err = readContents(file); err != nil {
		return nil, nil, err
	}
	for visit := range routine.Days * routine.Visits {
		s.progress.visit = visit + 1
		if err := s.visit(ctx, routine.Start+visit*duration.Day/routine.Visits); err != nil {
			return nil, nil, err
		}
	}
	s.progress.finish(g)
	return s.progress, s.player, nil
}

func (s *solo) visit(ctx context.Context, start int64) error {
	routine := s.progress.Routine
	end := start + routine.Length
	clear(s.gains)
	for s.now = start; s.now < end; s.now += lookInterval {
		s.rhythm.left = seconds((end - s.now - 1) / lookInterval * lookInterval)
		for _, c := range s.game.Contents {
			if err := cmp.Or(ctx.Err(), s.look(c, s.now-start)); err != nil {
				return err
			}
		}
		if err := s.tapUntil(min(s.now+lookInterval, end)); err != nil {
			return err
		}
	}
	s.now = end
	for _, c := range s.game.Contents {
		if _, err := s.send(wire.Request{Action: wire.Pause, Instance: c.ID}); err != nil {
			return err
		}
	}
	s.progress.noteVisit(end)
	return nil
}

// look plays one content, so long into a visit.
func (s *solo) look(c *game.Content, elapsed int64) error {
	if open, err := s.send(wire.Request{Action: wire.Resume, Instance: c.ID}); !open {
		return err
	}
	routine := s.progress.Routine
	s.progress.noteInstance(s.player.Instance(c.ID), s.player.At)
	if routine.Pays && elapsed == 0 && (s.progress.visit-1)%routine.Visits == 0 && c == s.game.Contents[0] {
		if err := s.topUp(c); err != nil {
			return err
		}
	}
	if err := errors.Join(s.chores(c, collect, takeOffer), s.invest(c)); err != nil {
		return err
	}
	if elapsed <= routine.Length/2 { // which leaves time to rebuild in
		startedOver, err := s.startOver(c)
		if startedOver && err == nil {
			err = s.invest(c)
		}
		if err != nil {
			return err
		}
	}
	return s.chores(c, runCycle, startWork)
}

// chores makes each move of some kinds that needs no thought.
func (s *solo) chores(c *game.Content, kinds ...kind) error {
	in := s.player.State().Instances[c.ID]
	moves := slices.DeleteFunc(s.contents[c.ID].moves(in, s.player.Balances), func(m move) bool {
		return !slices.Contains(kinds, m.kind) || !s.wants(c, in, m)
	})
	place := func(m move) int {
		return slices.IndexFunc(c.Generators, func(g *game.Generator) bool { return g.ID == m.request.Item })
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Or(cmp.Compare(a.kind, b.kind), place(b)-place(a)) })
	for _, m := range s.turns.choose(c, in, moves, s.progress.visit) {
		if _, err := s.make(c, m); err != nil {
			return err
		}
	}
	return nil
}

// topUp is a payer's purchase: of each shared currency, the highest price that is asked in it.
func (s *solo) topUp(c *game.Content) error {
	var bought amount.Map
	for _, m := range s.contents[c.ID].offered(s.player.State().Instances[c.ID]) {
		for _, shared := range s.game.Currencies {
			bought.Add(shared.ID, m.price[shared.ID].Sub(bought[shared.ID]))
		}
	}
	if bought == nil {
		return nil
	}
	_, err := s.send(wire.Request{Action: wire.Grant, Items: bought})
	return err
}

func (s *solo) wants(c *game.Content, in wire.Instance, m move) bool {
	pays, tried := s.progress.Routine.Pays, s.tried[attempt{c.ID, m.request.Item, m.kind}]
	offer, _ := c.Item(m.request.Item).(*game.Offer)
	// A backend's offer that a store sells, or that has no cost or limit, is a purchase with real money.
	if offer != nil && offer.Backend {
		isFree := len(m.price) == 0 && offer.Cooldown == 0 && offer.Allowance().Count == 0
		if isFree || len(offer.Products) > 0 {
			return pays && !tried
		}
	}
	if !slices.Contains([]kind{startTimer, finishTimer, buyBoost, trade}, m.kind) {
		return true
	}
	// What does not last would use up the shared currency that the rest needs.
	isPremium := slices.ContainsFunc(s.game.Currencies, func(c *game.Currency) bool { return !m.price[c.ID].IsZero() })
	_, isActive := in.Boosts[m.request.Item]
	return !isActive && (!isPremium || !tried || pays)
}

// make reports whether the rules accept a move.
func (s *solo) make(c *game.Content, m move) (bool, error) {
	m.request.Instance = c.ID
	accepted, err := s.send(m.request)
	if accepted {
		s.tried[attempt{c.ID, m.request.Item, m.kind}] = true
	}
	return accepted, err
}

func (s *solo) send(request wire.Request) (bool, error) {
	if request.Action == wire.Award {
		request.ID = fmt.Sprint("bot ", s.player.Version) // which no request of a script can repeat
	}
	outcome := catchup.Decide(s.rules, s.player, request, s.now)
	if outcome.Record == nil {
		return false, nil
	}
	for i := range outcome.Record.Events {
		s.progress.noteEvent(&outcome.Record.Events[i])
	}
	s.player = outcome.Next
	s.progress.noteLevels(s.player)
	return outcome.Refusal == nil, s.player.Stored(outcome.Record, uint64(s.player.Version))
}

// try returns the player after a request that is not stored, or nil if there is no player or it is refused.
func (s *solo) try(p *projector.Player, c *game.Content, request wire.Request) *projector.Player {
	if p == nil {
		return nil
	}
	request.Instance = c.ID
	return catchup.Decide(s.rules, p, request, s.now).Present
}

func (s *solo) estimate(p *projector.Player, c *game.Content) income {
	return s.rhythm.estimate(p.Instance(c.ID), s.game.Tick)
}
