package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

const (
	players     = 24
	gadgetPrice = 3
)

// Tokens and gadgets do not depend on time, so a simple model can say what each reply must be.
var chaosGame = sync.OnceValue(func() *game.Game {
	g, err := game.Parse("chaos", []byte(`
game: chaos
currencies: {tokens: {}, medals: {}, coupons: {}}
contents:
  main:
    currencies: {cash: {}, sparks: {}}
    generators:
      well: {start: 1, cycle: 70ms, pays: {cash: 1.5}}
      gadget: {cycle: 1s, pays: {cash: 7}, cost: {tokens: 3}}
    boosts: {rush: {cost: {}, duration: 900ms, stacking: stack, max_stacks: 100, effects: [{speed: 1.1}]}}
    timers: {fuse: {cost: {}, duration: 500ms, reward: {sparks: 1}}}
    boards:
      sprint:
        earned: cash
        schedule: {start: 2020-01-01, duration: 3s, every: 3s}
        groups_of: 10
        prizes: [{ranks: 1, reward: {medals: 100}}, {ranks: 2-8, reward: {medals: 1}}]
`))
	if err != nil {
		panic(err)
	}
	return g
})

// operation is one request, with all its retries, as its client saw it.
type operation struct {
	player          string
	request         wire.Request
	called, ended   time.Time
	reply           *wire.Reply
	err             error
	severalSendings bool
}

func (o operation) refused() bool {
	return errors.Is(o.err, wire.ErrCannotAfford) || errors.Is(o.err, wire.ErrAlreadyRunning) ||
		errors.Is(o.err, wire.ErrUnknownPlayer) || errors.Is(o.err, wire.ErrAlreadyClaimed)
}

// actor is one of a player's three clients: the app, the backend and a reader.
type actor struct {
	nc     *nats.Conn
	player string
	role   int
	random *rand.Rand
	// claims counts the transactions that it has asked for. Every player asks for the same ones.
	claims int
	sent   int
}

func (a *actor) next() (request wire.Request) {
	switch draw := a.random.IntN(10); {
	case a.role == 0:
		return wire.Request{Action: wire.ReadState}
	case a.role == 1 && draw == 0 && a.sent > 0: // the first is never refused, so every player has a record
		a.claims++
		request = grantOf("coupons", 1)
		request.Transaction = fmt.Sprint("order-", a.claims)
	case a.role == 1 && draw < 3:
		grants := []wire.Request{grantOf("tokens", 1), grantOf("tokens", draw)}
		request = wire.Request{Action: wire.Batch, Actions: grants}
	case a.role == 1:
		request = grantOf("tokens", 1+draw%2)
	case draw < 6:
		request = wire.Request{Action: wire.Buy, Item: "gadget"}
	case draw < 8:
		request = wire.Request{Action: wire.Start, Item: "fuse"}
	default:
		request = wire.Request{Action: wire.Buy, Item: "rush"}
	}
	request.ID = fmt.Sprintf("%x", a.random.Uint64())
	return request
}

func grantOf(currency string, units int) wire.Request {
	return wire.Request{Action: wire.Grant, Items: amount.Map{currency: amount.New(int64(units))}}
}

// act sends requests until stop is closed, and retries each until the context ends.
func (a *actor) act(ctx context.Context, stop <-chan struct{}) (history []operation) {
	c := client.New(a.nc, chaosGame().ID)
	do := c.Player(a.player).Do
	if a.role == 1 {
		do = c.Backend(a.player).Do
	}
	for {
		select {
		case <-stop:
			return history
		case <-time.After(time.Duration(a.random.IntN(300)) * time.Millisecond):
		}
		op, sent := operation{player: a.player, request: a.next(), called: time.Now()}, a.nc.Stats().OutMsgs
		op.reply, op.err = do(ctx, op.request)
		op.ended, op.severalSendings = time.Now(), a.nc.Stats().OutMsgs > sent+1
		history = append(history, op)
		a.sent++
	}
}
