// Package client talks to a running game over NATS. Importing it pulls in no server.
//
// Every action gets an id and is retried with it until it is answered or the
// context ends, so it happens once. A refusal is a *wire.Error, and matches its
// code with errors.Is:
//
//	if errors.Is(err, wire.ErrCannotAfford) { … }
//
// Player and Backend wait for each reply, as a server or a script would. An app on a player's device opens a Session.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// patience applies to a context with no deadline.
const patience = 30 * time.Second

// UnsettledError means that the context ended with no answer, so the action may
// or may not have happened. Send it again with WithID(ID) to find out. It
// matches wire.ErrUnavailable, and its Cause.
type UnsettledError struct {
	ID    string
	Cause error
}

func (e *UnsettledError) Error() string {
	if e.ID == "" {
		return fmt.Sprintf("no answer from the game: %v", e.Cause)
	}
	return fmt.Sprintf("no answer from the game, so request %q may or may not have happened: %v", e.ID, e.Cause)
}

func (e *UnsettledError) Unwrap() []error { return []error{wire.ErrUnavailable, e.Cause} }

// Client reaches one game. It is safe for concurrent use, and so is all that it returns.
type Client struct {
	nc   *nats.Conn
	game string
}

// New returns a client of a game. The connection stays the caller's.
func New(nc *nats.Conn, game string) *Client { return &Client{nc, game} }

// Option sets a field that any action may have.
type Option func(*wire.Request) error

// withText refuses an empty value, which would be sent as none and protect nothing.
func withText(name, value string, field func(*wire.Request) *string) Option {
	return func(r *wire.Request) error {
		if value == "" {
			return protocol.Refuse(wire.ErrBadRequest, "the %s is empty", name)
		}
		*field(r) = value
		return nil
	}
}

// WithID gives the action an id of the caller's, which outlives this process.
func WithID(id string) Option {
	return withText("id", id, func(r *wire.Request) *string { return &r.ID })
}

// WithInstance acts in an instance other than that of the first content.
func WithInstance(id string) Option {
	return withText("instance", id, func(r *wire.Request) *string { return &r.Instance })
}

// WithRules has the action refused if the player's rules no longer have this hash.
func WithRules(hash string) Option {
	return withText("hash of the rules", hash, func(r *wire.Request) *string { return &r.Rules })
}

// WithReceipt makes a grant or an award happen once in the player's life.
func WithReceipt(receipt string) Option {
	return withText("receipt", receipt, func(r *wire.Request) *string { return &r.Receipt })
}

// WithTransaction makes a grant or an award happen once in the whole game. For any player but the first, it is
// refused as wire.ErrAlreadyClaimed.
func WithTransaction(transaction string) Option {
	return withText("transaction", transaction, func(r *wire.Request) *string { return &r.Transaction })
}

// WithReason keeps a note in the event of a backend's action.
func WithReason(reason string) Option {
	return func(r *wire.Request) error { r.Reason = reason; return nil }
}

// WithCost has a grant take these items in the same event, or be refused as wire.ErrCannotAfford.
func WithCost(cost amount.Map) Option {
	return func(r *wire.Request) error { r.Cost = cost; return nil }
}

// WithVersion has a backend's action refused as wire.ErrStaleVersion if the player's state has another version.
func WithVersion(version int64) Option {
	return func(r *wire.Request) error { r.Version = &version; return nil }
}

// Quiet leaves the state out of the reply.
func Quiet() Option { return func(r *wire.Request) error { r.Quiet = true; return nil } }

// Atomic has a batch do all of its actions or none.
func Atomic() Option { return func(r *wire.Request) error { r.Atomic = true; return nil } }

func apply(request *wire.Request, options []Option) error {
	for _, option := range options {
		if err := option(request); err != nil {
			return err
		}
	}
	return nil
}

// line is the way to one player on one subject.
type line struct {
	*Client
	player, subject string
	// isForAll is set on the backend's line about all players, which has no player.
	isForAll bool
	// busy holds a token while an action is unsettled. The server remembers only
	// so many ids, so one is settled before the next is sent.
	busy chan struct{}
	// reconnected, unless nil, has a request sent again at once, as its reply went with the old connection.
	reconnected chan struct{}
}

func (c *Client) line(player, subject string) line {
	return line{Client: c, player: player, subject: subject, busy: make(chan struct{}, 1)}
}

func (l line) check() error {
	err := ident.Check(l.game)
	if !l.isForAll {
		err = errors.Join(err, ident.Check(l.player))
	}
	if err != nil {
		return protocol.Refuse(wire.ErrBadRequest, "%v", err)
	}
	return nil
}

// bounded gives a context a deadline, if it has none.
func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, patience)
}

func (l line) do(ctx context.Context, request wire.Request, options ...Option) (*wire.Reply, error) {
	if err := cmp.Or(l.check(), apply(&request, options)); err != nil {
		return nil, err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	// Only this call's own retry can repeat an id that it made up.
	fresh := request.ID == "" && request.Receipt == "" && request.Transaction == "" && !l.isForAll
	if protocol.SenderOf(request.Action) != protocol.Anyone {
		if request.ID == "" {
			request.ID = uuid.NewString()
		}
		select {
		case l.busy <- struct{}{}:
			defer func() { <-l.busy }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	request.Since = 0 // only a Session holds the state that changes would apply to
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	answered, err := l.settle(ctx, request.ID, body)
	if err != nil {
		return nil, err
	}
	answered.Duplicate = answered.Duplicate && !fresh
	if answered.State != nil {
		err = json.Unmarshal(answered.State, &answered.Reply.State)
	}
	return &answered.Reply, cmp.Or(err, answered.refusal())
}

// State reads the player's state. It shows every action acknowledged before the call.
func (l line) State(ctx context.Context) (*wire.State, error) {
	reply, err := l.do(ctx, wire.Request{Action: wire.ReadState})
	if err != nil {
		return nil, err
	}
	return reply.State, nil
}

// Rules reads the game file in force for the player, as JSON, and its hash.
func (l line) Rules(ctx context.Context) (hash string, game json.RawMessage, err error) {
	reply, err := l.do(ctx, wire.Request{Action: wire.ReadRules})
	if err != nil {
		return "", nil, err
	}
	return reply.Rules, reply.Game, nil
}
