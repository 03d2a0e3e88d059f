package boards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/display"
)

// Query is a read of a board.
type Query struct {
	Request wire.Request `json:"request"`
	// Reader is the player who asks, as of now. For the backend it has only At.
	Reader Sighting `json:"reader"`
	// Round and Ends are of the round that is open for the reader, if IsOpen.
	Round  int64 `json:"round"`
	Ends   int64 `json:"ends"`
	IsOpen bool  `json:"open"`
}

// Read answers a query. Its error may be a *wire.Error.
func (s *Service) Read(ctx context.Context, q Query) (*wire.Board, error) {
	if !s.IsReady() {
		return nil, protocol.Refuse(wire.ErrUnavailable, "the boards are still reading the log")
	}
	now := s.Now().UnixMilli()
	s.lastRead.Store(now)
	s.mu.Lock()
	if q.Reader.Player != "" {
		s.table.sight(q.Reader, now)
	}
	board, err := s.view(q)
	var stale []string
	if err == nil && !board.Final {
		stale = s.claimShown(board)
	}
	s.mu.Unlock()
	if len(stale) > 0 {
		select {
		case <-s.refreshAll(context.WithoutCancel(ctx), stale):
		case <-time.After(refreshWait):
		}
		s.mu.Lock()
		board, err = s.view(q)
		s.mu.Unlock()
	}
	if err == nil && board.Final {
		err = s.addResult(ctx, board, q)
	}
	if err == nil && q.Request.Group > max(board.Groups, 1) {
		return nil, protocol.Refuse(wire.ErrNotOpen, "that round of %s has %s", board.Name,
			display.Count(board.Groups, "group"))
	}
	return board, err
}

func (s *Service) claimShown(board *wire.Board) (stale []string) {
	for _, row := range slices.Concat(board.Top, board.Around) {
		if s.claim(s.table.members[row.Player], shownAge) {
			stale = append(stale, row.Player)
		}
	}
	return stale
}

// view answers from the table, which it needs locked. For a round that has a result, it leaves the rows out.
func (s *Service) view(q Query) (*wire.Board, error) {
	starts := s.table.starts(q.Request.Name, q.Reader.At)
	if q.IsOpen {
		starts = slices.DeleteFunc(starts, func(start int64) bool { return start >= q.Round })
		starts = append(starts, q.Round)
	}
	earlier := int64(len(starts)) - 1 - q.Request.Back
	if earlier < 0 {
		return nil, protocol.Refuse(wire.ErrNotOpen, "%s has had %s so far", q.Request.Name,
			display.Count(len(starts), "round"))
	}
	name := registry.Round{Board: q.Request.Name, Start: starts[earlier]}
	board := &wire.Board{
		Name: name.Board, Round: name.Start, Ends: q.Ends, Earlier: earlier, Final: s.table.isClosed(name),
		Top: []wire.Row{},
	}
	if r := s.table.rounds[name]; r != nil {
		s.seatAll(r)
		r.show(board, s.table.members[q.Reader.Player], q)
	}
	return board, nil
}

// groupAsked returns the group to show. own is the reader's, or 0. The backend sees the first, unless it names one.
func (q Query) groupAsked(own, groups int64) int64 {
	switch {
	case groups == 0:
		return 0
	case q.Reader.Player == "":
		return cmp.Or(q.Request.Group, 1)
	}
	return cmp.Or(q.Request.Group, own)
}

// spans returns the places to show of a group: its top, and those around one.
func (q Query) spans(group registry.Span, own int) (top, around registry.Span) {
	first, near := protocol.RowsAsked(q.Request)
	return registry.Span{First: group.First, End: min(group.First+first, group.End)},
		registry.Span{First: max(own-near, group.First), End: min(own+near+1, group.End)}
}

func (r *round) show(board *wire.Board, reader *member, q Query) {
	own := new(entry)
	if reader != nil && !reader.isHidden {
		own = cmp.Or(reader.entryIn(r), own)
	}
	board.Groups, board.Group = r.lastGroup, q.groupAsked(own.group, r.lastGroup)
	if !q.IsOpen || r.Start != q.Round {
		board.Ends = r.ends()
	}
	group, place := r.spanOf(board.Group), 0
	isIn := own.member != nil && own.group == board.Group
	if isIn {
		place = r.placeOf(own, group)
	}
	rows := func(span registry.Span) (rows []wire.Row) {
		r.ranked(group, span, func(e *entry, rank int64) {
			rows = append(rows,
				wire.Row{Rank: rank, Player: e.member.id, Name: e.member.name, Score: e.score, At: e.at})
		})
		return rows
	}
	top, around := q.spans(group, place)
	board.Players, board.Top = int64(group.End-group.First), append(board.Top, rows(top)...)
	if isIn {
		board.Around = rows(around)
		board.Own = &board.Around[place-around.First]
	}
}

// addResult fills in the rows of a round that has closed.
func (s *Service) addResult(ctx context.Context, board *wire.Board, q Query) error {
	result, err := s.registry.Result(ctx, registry.Round{Board: board.Name, Start: board.Round})
	if result == nil {
		return cmp.Or(err, errors.New("the registry lacks the round's result"))
	}
	place, own, err := s.findPlace(ctx, result, q.Reader.Player)
	if err != nil {
		return err
	}
	board.Ends, board.Groups, board.Group = result.Ends, result.Groups, q.groupAsked(own.Group, result.Groups)
	group, err := s.registry.FindGroup(ctx, result, board.Group)
	if err != nil {
		return err
	}
	top, around := q.spans(group, place)
	board.Players = int64(group.End - group.First)
	if board.Top, err = s.resultRows(ctx, result, top); err != nil || own.Player == "" || own.Group != board.Group {
		return err
	}
	board.Around, err = s.resultRows(ctx, result, around)
	if at := slices.IndexFunc(board.Around, func(row wire.Row) bool { return row.Player == own.Player }); at >= 0 {
		board.Own = &board.Around[at]
	}
	return err
}

// findPlace returns an empty place for a player who has none.
func (s *Service) findPlace(
	ctx context.Context, result *registry.Result, player string,
) (at int, place registry.Place, err error) {
	at, isIn, err := s.registry.FindPlayer(ctx, result, player)
	if !isIn {
		return 0, place, err
	}
	places, err := s.registry.Places(ctx, result, registry.Span{First: at, End: at + 1})
	if err != nil {
		return 0, place, err
	}
	return at, places[0], nil
}

// resultRows has today's names, and leaves out those who have since been banned or erased.
func (s *Service) resultRows(ctx context.Context, result *registry.Result, span registry.Span) ([]wire.Row, error) {
	places, err := s.registry.Places(ctx, result, span)
	rows := []wire.Row{}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, place := range places {
		if m := cmp.Or(s.table.members[place.Player], new(member)); place.Player != "" && !m.isHidden {
			rows = append(rows,
				wire.Row{Rank: place.Rank, Player: place.Player, Name: m.name, Score: place.Score, At: result.Ends})
		}
	}
	return rows, err
}
