package game

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const (
	maxBoards    = 16
	maxGroupSize = 10_000
	maxPrizeRank = 1_000_000
)

// Board ranks the players of a content's own instance. It runs in rounds: one for each period or occurrence, or else
// one for all time.
type Board struct {
	ID string `json:"-"`
	Label
	// One of these is the score. Earned is a currency, counted from the round's start. Has is any item that has a
	// quantity.
	Earned string `json:"earned,omitempty"`
	Has    string `json:"has,omitempty"`
	Every  Period `json:"every,omitempty"`
	// Schedule is the board's own, or else its content's.
	Schedule *Schedule `json:"schedule,omitempty"`
	// GroupsOf is 0 if all players are ranked together.
	GroupsOf int64   `json:"groups_of,omitempty"`
	Prizes   []Prize `json:"prizes,omitempty"`
}

// Prize is the reward for each rank from From to To.
type Prize struct {
	From   int64  `json:"from"`
	To     int64  `json:"to"`
	Reward Bundle `json:"reward"`
}

// Board returns the board of that id and its content, or nil.
func (g *Game) Board(id string) (*Board, *Content) {
	for _, c := range g.Contents {
		for _, b := range c.Boards {
			if b.ID == id {
				return b, c
			}
		}
	}
	return nil, nil
}

// Round returns the round of a board that is open at a time. Both are 0 for all time.
func (g *Game) Round(b *Board, at int64) (start, end int64, isOpen bool) {
	switch {
	case b.Schedule != nil:
		start, end, isOpen = b.Schedule.Occurrence(at)
		return start, end, isOpen && start <= at
	case b.Every == "":
		return 0, 0, true
	}
	longest := map[Period]int64{PeriodDay: 2, PeriodWeek: 8, PeriodMonth: 32}[b.Every] * duration.Day
	for end = at - longest; end <= at; {
		start, end = end, g.Next(b.Every, end)
	}
	return start, end, true
}

// parseBoards needs the items of all contents, and this one's schedule.
func (c contentParser) parseBoards() {
	for _, p := range c.body.optional("boards").pairs() {
		b := c.parseBoard(p.key.id(), p.value)
		if _, other := c.game.Board(b.ID); other != nil {
			p.key.failf("%s has a board %q too; each board of a game needs its own id", other.ID, b.ID)
		}
		if len(c.Boards) == maxBoards {
			p.key.forbidf("a content has at most %d boards", maxBoards)
		}
		c.Boards = append(c.Boards, b)
	}
}

func (c contentParser) parseBoard(id string, n node) *Board {
	f := n.fields("earned", "has", "every", "schedule", "groups_of", "prizes", "name", "meta")
	b := &Board{ID: id, Label: parseLabel(f), Every: parsePeriod(f.optional("every")), Schedule: c.Schedule}
	c.parseScore(b, f)
	if schedule := f.optional("schedule"); schedule.present() {
		b.Schedule = c.parseSchedule(schedule)
	}
	switch hasOwnRounds := b.Every != "" || b.Schedule != c.Schedule; {
	case c.Schedule != nil && hasOwnRounds:
		n.failf("a board of an event has a round for each occurrence, so it takes neither every nor schedule")
	case b.Every != "" && b.Schedule != nil:
		n.failf("a board takes every or schedule, not both")
	}
	if size := f.optional("groups_of"); size.present() {
		b.GroupsOf = size.upTo(maxGroupSize, 1)
	}
	for _, entry := range f.optional("prizes").list() {
		b.Prizes = append(b.Prizes, c.parsePrize(entry, b.Prizes))
		if b.Every == "" && b.Schedule == nil {
			entry.forbidf("a board for all time never closes, so it pays no prize; give it every or schedule")
		}
	}
	return b
}

func (c contentParser) parseScore(b *Board, f fields) {
	earned, has := f.optional("earned"), f.optional("has")
	switch {
	case earned.present() && has.present():
		has.failf("a board scores earned or has, not both")
	case earned.present():
		reference[*Currency](c, earned, "currency")
		b.Earned = earned.Value
	case has.present():
		switch item, _ := reference[Item](c, has, "item"); item.(type) {
		case *Boost, *Timer, *Goal, *Table, *Offer:
			has.failf("a board cannot score the %s %q, only a currency, a generator or an upgrade",
				item.Kind(), has.Value)
		case *Currency, *Generator, *Upgrade:
		}
		b.Has = has.Value
	case !f.excused("earned") && !f.excused("has"):
		f.owner.failf("the board %s needs a score, such as `earned: cash` or `has: trophies`", b.ID)
	}
}

func (c contentParser) parsePrize(n node, earlier []Prize) Prize {
	f := n.fields("ranks", "reward")
	prize := scalar(f.required("ranks"), Prize{}, parseRanks)
	overlaps := func(other Prize) bool { return other.From <= prize.To && prize.From <= other.To }
	if prize.From != 0 && slices.ContainsFunc(earlier, overlaps) {
		f.optional("ranks").failf("an earlier prize is for some of these ranks")
	}
	prize.Reward = parseBundle(f.required("reward"), func(p pair) amount.Amount {
		switch item, _ := reference[Item](c, p.key, "item"); item := item.(type) {
		case *Currency:
			if c.Schedule != nil && !item.Shared {
				p.key.failf("%q ends with the event; its prizes are in shared currencies", item.ID)
			}
			return p.value.positive(one)
		case *Timer, *Goal, *Offer, *Table:
			p.key.failf("a prize cannot name the %s %q", item.Kind(), p.key.Value)
		case *Generator, *Upgrade, *Boost:
			if c.Schedule != nil {
				p.key.failf("%q ends with the event; its prizes are in shared currencies", p.key.Value)
			}
		}
		p.value.positive(one)
		return p.value.whole(one)
	})
	if prize.Reward != nil && len(prize.Reward) == 0 {
		f.optional("reward").failf("the reward is empty")
	}
	return prize
}

func parseRanks(text string) (Prize, error) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	from, fromErr := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
	to, toErr := strconv.ParseInt(strings.TrimSpace(last), 10, 64)
	if fromErr != nil || toErr != nil || from < 1 || to < from || to > maxPrizeRank {
		return Prize{}, fmt.Errorf("write a rank or a range from 1 to %d, such as 1 or 2-10", maxPrizeRank)
	}
	return Prize{From: from, To: to}, nil
}
