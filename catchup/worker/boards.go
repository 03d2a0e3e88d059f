package worker

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/worker/boards"
)

const (
	viaBoards = "boards"
	// concurrentBoardReads is how many are answered at once for other workers.
	concurrentBoardReads = 256
	// boardWork is what a read costs a player's budget, besides the size of its reply.
	boardWork = 500
)

func (w *node) newBoards() *boards.Service {
	return boards.New(boards.Config{
		Loader: w.loader, Epoch: w.broker.epoch, Timeline: w.timeline.current, Logger: w.config.Logger,
		Now: w.now, Grace: w.config.MaxClockSkew + requestTimeout,
		Leads: func() bool {
			leader := w.fleet.View().Boards
			return leader != nil && leader.ID == w.id
		},
	})
}

// listenToReaders takes the reads of boards that other workers pass on.
func (w *node) listenToReaders() error {
	turns := make(chan struct{}, concurrentBoardReads)
	sub, err := w.nc.Subscribe(w.subjects.Join("worker", w.id, viaBoards), func(msg *nats.Msg) {
		turns <- struct{}{}
		go func() {
			defer func() { <-turns }()
			ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
			defer cancel()
			var query boards.Query
			var reply wire.Reply
			err := json.Unmarshal(msg.Data, &query)
			if err == nil {
				reply.Board, err = w.boards.Read(ctx, query)
			}
			if err != nil {
				reply = wire.Reply{Error: asRefusal(err)}
			}
			body, _ := json.Marshal(reply) // plain data
			_ = msg.Respond(body)          // the client asks again
		}()
	})
	if err == nil {
		w.subs = append(w.subs, sub)
	}
	return err
}

func asRefusal(err error) *wire.Error {
	if refusal, isRefusal := errors.AsType[*wire.Error](err); isRefusal {
		return refusal
	}
	return protocol.Refuse(wire.ErrUnavailable, "%v", err)
}

// serveBoard catches the player up on their turn, so that their own score is that of now, and ranks them outside it.
func (w *node) serveBoard(in incoming, request wire.Request) {
	outcome, err := w.takeTurn(in, request, nil)
	if err != nil {
		w.fail(in, request, err)
		return
	}
	if outcome.Refusal != nil {
		w.refuse(in, request, outcome.Refusal)
		return
	}
	query := newQuery(outcome.Present.Rules, request, boards.Sight(outcome.Present))
	err = w.slowReads.Do(in.player, func() {
		board, err := w.readBoard(in, query)
		size := w.respond(in, request, wire.Reply{Board: board}, err)
		w.charge(in, request, boardWork+int64(size)/bytesPerWork)
	})
	if err != nil {
		w.refuse(in, request, protocol.Refuse(wire.ErrUnavailable, "too many reads are waiting"))
	}
}

// newQuery asks about a board that the rules have. A round that the reader is in goes before the one that those name.
func newQuery(g *game.Game, request wire.Request, reader boards.Sighting) boards.Query {
	board, _ := g.Board(request.Name)
	query := boards.Query{Request: request, Reader: reader}
	query.Round, query.Ends, query.IsOpen = g.Round(board, reader.At)
	if reader.Ranking == nil {
		return query
	}
	for _, standing := range reader.Ranking.Open {
		if standing.Board == board.ID {
			query.Round, query.Ends, query.IsOpen = standing.Round, standing.Ends, true
		}
	}
	return query
}

// readBoardAsBackend reads a board as nobody who is on it.
func (w *node) readBoardAsBackend(in incoming, request wire.Request) (*wire.Board, error) {
	g := w.rulesInForce()
	if _, _, refusal := rules.FindBoard(g, request.Name); refusal != nil {
		return nil, refusal
	}
	return w.readBoard(in, newQuery(g, request, boards.Sighting{At: w.now().UnixMilli()}))
}

func (w *node) readBoard(in incoming, query boards.Query) (*wire.Board, error) {
	ctx, cancel := context.WithDeadline(context.Background(), in.arrived.Add(requestTimeout))
	defer cancel()
	leader := w.fleet.View().Boards
	if leader == nil {
		return nil, protocol.Refuse(wire.ErrUnavailable, "no process has the role boards, or has read the log yet")
	}
	if leader.ID == w.id {
		return w.boards.Read(ctx, query)
	}
	body, _ := json.Marshal(query) // plain data
	msg, err := w.nc.RequestWithContext(ctx, w.subjects.Join("worker", leader.ID, viaBoards), body)
	if err != nil {
		return nil, err
	}
	var reply wire.Reply
	if err := json.Unmarshal(msg.Data, &reply); err != nil {
		return nil, err
	}
	if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Board, nil
}

// now is the broker's time while this clock is wrong.
func (w *node) now() time.Time {
	now, _ := w.broker.now()
	return now
}
