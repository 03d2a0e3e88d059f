package script

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// readBot reads a line that hands the player to a bot for some days.
func (p *parser) readBot(members []protocol.Member, at int64) *bots.Routine {
	isBot := func(m protocol.Member) bool { return m.Key == "bot" }
	name := members[slices.IndexFunc(members, isBot)]
	routine, err := bots.NewRoutine(name.Scalar())
	if err != nil {
		p.fail(name.ValueOffset, "bot: "+err.Error())
		return &routine
	}
	for _, m := range slices.DeleteFunc(members, isBot) {
		if m.Key != "days" {
			p.fail(m.KeyOffset, fmt.Sprintf("a line with a bot has at, bot, days and expect, and not %.70q", m.Key))
			continue
		}
		days, err := amount.Parse(m.Scalar())
		if err != nil || !days.IsWhole() {
			p.fail(m.ValueOffset, "days must be a whole number")
			return &routine
		}
		routine.Days = days.UnitsUpTo(math.MaxInt32)
		if err := routine.Check(); err != nil {
			p.fail(m.ValueOffset, strings.ReplaceAll(err.Error(), "--", ""))
			return &routine
		}
	}
	routine.Start, p.clock = at, at+routine.Days*duration.Day
	return &routine
}

// played is the answer to a line with a bot.
type played struct {
	// Reached has a duration from the script's start, or "never", for all that a bot can reach.
	Reached map[string]string `json:"reached"`
	State   *wire.State       `json:"state"`
}

func (s *Simulation) playBot(ctx context.Context, step Step) (*played, error) {
	g, routine := s.Rules.Timeline[0].Game, *step.Bot
	routine.Seed, _ = strconv.ParseUint(s.Rules.Seed, 10, 64) // any other seed is 0 to the bot
	progress, player, err := bots.Play(ctx, g, s.Player, routine)
	if err != nil {
		return nil, err
	}
	s.Player = player
	p := &played{Reached: map[string]string{}, State: player.State()}
	maps.Copy(p.Reached, s.reached)
	note := func(t bots.Thing, when string) {
		name := cmp.Or(t.Item, t.Kind)
		switch {
		case t.Level > 0:
			return
		case t.Item == "" && t.Kind == "content":
			name = t.Content
		case t.Content != g.Contents[0].ID:
			name = t.Content + "." + name
		}
		p.Reached[name] = cmp.Or(p.Reached[name], when)
	}
	for _, reached := range progress.Reached {
		note(reached.Thing, duration.Format(step.At+reached.After))
	}
	s.reached = maps.Clone(p.Reached)
	for _, missed := range progress.Never {
		note(missed, "never")
	}
	return p, nil
}
