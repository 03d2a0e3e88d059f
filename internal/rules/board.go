package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// boards keep a player's own scores. The close of a round is a boundary like any other, so its score is exact however
// late it is logged. Ranking the players is the work of internal/worker/boards.
type boards struct{ inert }

// Standing is the round of a board that an instance is counting for.
type Standing struct {
	// Round is when it began, and Ends when it closes. Both are 0 for all time.
	Round int64 `json:"round,omitempty"`
	Ends  int64 `json:"ends,omitempty"`
	// Earned or Has is what the board scored then. Before is what had been earned by its start.
	Earned string        `json:"earned,omitempty"`
	Has    string        `json:"has,omitempty"`
	Before amount.Amount `json:"before,omitzero"`
	// Joined is the first activity in it, or nil.
	Joined *int64 `json:"joined,omitempty"`
	Group  int64  `json:"group,omitempty"`
}

func (s Standing) isOver(now int64) bool { return s.Ends != 0 && s.Ends <= now }

// boardsOf returns none for an instance that is not its content's own.
func boardsOf(in *Instance) []*game.Board {
	if in.ID != in.ContentID {
		return nil
	}
	return in.Content.Boards
}

// beginRound has an instance count for the round that is open now, if there is one.
func beginRound(in *Instance, b *game.Board, now int64) {
	start, end, isOpen := in.player.Rules.Round(b, now)
	if !isOpen {
		in.Standings = without(in.Standings, b.ID)
		return
	}
	standing := Standing{Round: start, Ends: end, Earned: b.Earned, Has: b.Has}
	if end != 0 {
		standing.Before = in.Earned[b.Earned]
	}
	in.Standings = with(in.Standings, b.ID, standing)
}

// install lets a round go on to its end under other rules, unless those score something else.
func (boards) install(in *Instance, now int64) {
	old := in.Standings
	in.Standings = nil
	for _, b := range boardsOf(in) {
		standing, isKnown := old[b.ID]
		start, end, isOpen := in.player.Rules.Round(b, now)
		isSameScore := isKnown && standing.Earned == b.Earned && standing.Has == b.Has
		if !isSameScore || standing.isOver(now) || standing.Ends == 0 && end != 0 {
			beginRound(in, b, now)
			continue
		}
		if isOpen && start == standing.Round {
			standing.Ends = end
		}
		put(&in.Standings, b.ID, standing)
	}
}

func (boards) settle(c *change) {
	if len(c.in.Content.Boards) == 0 {
		return
	}
	isImport := c.Type == event.Imported
	for _, b := range boardsOf(c.in) {
		if standing, isKnown := c.in.Standings[b.ID]; isImport && standing.Ends != 0 {
			beginRound(c.in, b, c.At) // lifetime earnings belong to no round
		} else if protocol.IsActivity(c.Event) || isImport && isKnown {
			join(c.in, b, c.At)
		}
	}
}

func join(in *Instance, b *game.Board, now int64) {
	if standing, isKnown := in.Standings[b.ID]; !isKnown || standing.isOver(now) {
		beginRound(in, b, now)
	}
	if standing, isOpen := in.Standings[b.ID]; isOpen && standing.Joined == nil {
		standing.Joined = new(now)
		in.Standings = with(in.Standings, b.ID, standing)
	}
}

// closesAt returns when a round that was joined is scored, or 0.
func closesAt(in *Instance, standing Standing) int64 {
	if standing.Joined == nil {
		return 0
	}
	if in.Ends != 0 {
		return min(standing.Ends, in.Ends)
	}
	return standing.Ends
}

// Boundaries passes over the rounds that an absence holds whole. A player who has not joined is not on those.
func (boards) Boundaries(found []Boundary, r *Run, in *Instance, window Window) []Boundary {
	if r.IsTrial {
		return found
	}
	for _, b := range boardsOf(in) {
		standing, isKnown := in.Standings[b.ID]
		at := closesAt(in, standing)
		if at == 0 && b.Earned != "" && (!isKnown || standing.isOver(window.Horizon)) && in.Ends == 0 {
			if start, _, isOpen := r.Player.Rules.Round(b, window.Horizon); isOpen {
				at = max(start, standing.Ends, r.Player.At)
			}
		}
		if at != 0 && at <= window.Horizon {
			found = append(found, Boundary{At: at, In: in, Item: b.ID})
		}
	}
	return found
}

func (boards) Expire(r *Run, due Boundary, _ []Boundary) {
	e := event.Event{Type: event.RoundBegan, Instance: due.In.ID, Name: due.Item}
	if due.In.Standings[due.Item].Joined != nil {
		b, _ := r.Player.Rules.Board(due.Item)
		e.Type, e.Standing = event.Scored, new(showStanding(due.In, b))
	}
	r.emit(e)
}

func showStanding(in *Instance, b *game.Board) event.Standing {
	standing := in.Standings[b.ID]
	shown := event.Standing{
		Board: b.ID, Round: standing.Round, Ends: closesAt(in, standing), Joined: *standing.Joined,
		GroupsOf: b.GroupsOf, Group: standing.Group, Score: in.Earned[b.Earned].Sub(standing.Before).Capped(),
	}
	if b.Has != "" {
		shown.Score = in.Quantity(in.Content.Item(b.Has))
	}
	return shown
}

func (boards) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Seat {
		return seat
	}
	return nil
}

func seat(d *decision) *wire.Error {
	request := d.request
	b, content, refusal := FindBoard(d.Player.Rules, request.Name)
	if refusal != nil {
		return refusal
	}
	in := d.Player.Instance(content.ID)
	if in == nil || in.Standings[b.ID].Joined == nil || in.Standings[b.ID].Round != request.Round {
		return refuse(wire.ErrNotOpen, "the player is not in that round of %s", b.ID)
	}
	if b.GroupsOf == 0 || in.Standings[b.ID].Group != 0 {
		return refuse(wire.ErrAtLimit, "%s has no groups, or the player has one", b.ID)
	}
	d.event.Instance, d.event.Name, d.event.Standing = in.ID, b.ID, new(showStanding(in, b))
	d.event.Standing.Group = request.Group
	return nil
}

// FindBoard returns a board and its content.
func FindBoard(g *game.Game, id string) (*game.Board, *game.Content, *wire.Error) {
	if b, content := g.Board(id); b != nil {
		return b, content, nil
	}
	var known []string
	for _, content := range g.Contents {
		for _, b := range content.Boards {
			known = append(known, b.ID)
		}
	}
	hint := ident.Suggest(id, slices.Values(known))
	return nil, nil, refuse(wire.ErrUnknownName, "the game has no board %q%s", id, hint)
}

func (boards) applier(t event.Type, _ game.Item) applier {
	switch t {
	case event.RoundBegan, event.Scored:
		return applyNextRound
	case event.Seated:
		return applySeated
	}
	return nil
}

func applyNextRound(c *change) {
	if b, _ := c.player.Rules.Board(c.Name); b != nil {
		beginRound(c.in, b, c.At)
	}
}

func applySeated(c *change) {
	if standing, isKnown := c.in.Standings[c.Name]; isKnown && c.Standing != nil {
		standing.Group = c.Standing.Group
		c.in.Standings = with(c.in.Standings, c.Name, standing)
	}
}

func (boards) schedule(s *scheduling, in *Instance) {
	for _, standing := range in.Standings {
		if at := closesAt(in, standing); at != 0 {
			s.wakeAt(at)
		}
	}
}

func (boards) rename(in *Instance, from, to string) {
	for id, standing := range in.Standings {
		if standing.Earned == from {
			standing.Earned = to
		}
		if standing.Has == from {
			standing.Has = to
		}
		in.Standings = with(in.Standings, id, standing)
	}
}

// HasBoards reports whether a game has any.
func HasBoards(g *game.Game) bool {
	return slices.ContainsFunc(g.Contents, func(c *game.Content) bool { return len(c.Boards) > 0 })
}

// Ranking returns what the boards must know of a player after some events, or nil.
func Ranking(p *Player, events []event.Event) *record.Ranking {
	var ranking record.Ranking
	for i := range events {
		if events[i].Type == event.Scored {
			ranking.Final = append(ranking.Final, *events[i].Standing)
		}
	}
	if ranking.Final == nil && !HasBoards(p.Rules) {
		return nil
	}
	ranking.Name, ranking.Banned = displayName(p), p.Banned
	for in := range p.Active {
		for _, b := range boardsOf(in) {
			if in.Standings[b.ID].Joined != nil {
				ranking.Open = append(ranking.Open, showStanding(in, b))
			}
		}
	}
	if ranking.Name == "" && !ranking.Banned && len(ranking.Open)+len(ranking.Final) == 0 {
		return nil
	}
	return new(ranking)
}

// BoardAlone returns a board as it would be with no other player on it.
func BoardAlone(p *Player, id string) *wire.Board {
	b, content := p.Rules.Board(id)
	board := &wire.Board{Name: id, Top: []wire.Row{}}
	if start, end, isOpen := p.Rules.Round(b, p.At); isOpen {
		board.Round, board.Ends = start, end
	}
	if in := p.Instance(content.ID); in != nil && in.Standings[id].Joined != nil {
		standing := showStanding(in, b)
		board.Own = &wire.Row{Rank: 1, Player: p.ID, Name: displayName(p), Score: standing.Score, At: p.At}
		board.Round, board.Ends, board.Players = standing.Round, standing.Ends, 1
		board.Top, board.Around = []wire.Row{*board.Own}, []wire.Row{*board.Own}
	}
	return board
}
