package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/system/measure"
)

const (
	clients   = 256
	batchSize = 10
)

// load is clients that each have a connection, and take the players in turn.
type load struct {
	conns   []*nats.Conn
	players int
	sent    atomic.Int64
}

func (r *rig) newLoad(players int) (*load, error) {
	l := &load{players: players}
	for range min(clients, players/2) {
		nc, err := r.connect()
		if err != nil {
			return nil, err
		}
		l.conns = append(l.conns, nc)
	}
	return l, nil
}

// traffic is what to send: a subject up to the player's id, and the n-th body.
type traffic struct {
	prefix string
	body   func(n int64) []byte
	// post, if set, sends it in the place of NATS.
	post func(player int, body []byte) ([]byte, error)
}

// members returns each action as JSON, without its opening brace.
func members(actions []wire.Request) (texts []string) {
	for _, action := range actions {
		text, _ := json.Marshal(action) // plain data
		texts = append(texts, string(text[1:]))
	}
	return texts
}

// inTurn has all players take one action, and then the next, on the product or a relay.
func inTurn(actions []wire.Request, prefix string, players int) traffic {
	texts := members(actions)
	return traffic{prefix: prefix, body: func(n int64) []byte {
		return fmt.Appendf(nil, `{"id":"%036d",%s`, n, texts[int(n)/players%len(texts)])
	}}
}

// inBatches has so many of the actions in each request.
func inBatches(actions []wire.Request, prefix string) traffic {
	texts, batch := members(actions), make([]string, batchSize)
	for i := range batch {
		batch[i] = "{" + texts[i%len(texts)]
	}
	list := strings.Join(batch, ",")
	return traffic{prefix: prefix, body: func(n int64) []byte {
		return fmt.Appendf(nil, `{"id":"%036d","action":"batch","actions":[%s]}`, n, list)
	}}
}

// send makes a request for a player, and fails unless it is accepted.
func (l *load) send(nc *nats.Conn, t traffic, player int) error {
	reply, err := t.request(nc, player, t.body(l.sent.Add(1)))
	switch {
	case err != nil || !isRefusal(reply):
		return err
	case bytes.Contains(reply, []byte(wire.ErrCannotAfford)):
		return errors.New("the players have spent all that they had; use more --players, or fewer or shorter rounds")
	}
	return fmt.Errorf("a request was refused: %.200s", reply)
}

func (t traffic) request(nc *nats.Conn, player int, body []byte) ([]byte, error) {
	if t.post != nil {
		return t.post(player, body)
	}
	reply, err := nc.Request(t.prefix+playerID(player), body, patience)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// isRefusal reads past a reply's id only for a batch, any of whose results may be one.
func isRefusal(reply []byte) bool {
	start := reply[:min(len(reply), 64)]
	if bytes.Contains(start, []byte(`"results"`)) {
		start = reply
	}
	return bytes.Contains(start, []byte(`"error"`))
}

// closedLoop has each client wait for one reply before its next request, and
// returns the replies a second and their number. It goes through all players,
// however short the time: more players mean rarer and longer collections, which
// a round of fixed length would hit or miss by chance.
func (l *load) closedLoop(ctx context.Context, t traffic, atLeast time.Duration) (rate, count float64, err error) {
	group, ctx := errgroup.WithContext(ctx)
	began, before := time.Now(), l.sent.Load()
	// A client has its own players, so that no two requests of one player meet.
	share := (l.players + len(l.conns) - 1) / len(l.conns)
	for i, nc := range l.conns {
		group.Go(func() error {
			for n := 0; ctx.Err() == nil && (n < share || time.Since(began) < atLeast); n++ {
				if player := (int(before)/len(l.conns)+n)%share*len(l.conns) + i; player < l.players {
					if err := l.send(nc, t, player); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	count = float64(l.sent.Load() - before)
	return count / time.Since(began).Seconds(), count, err
}

func (l *load) rate(ctx context.Context, t traffic, atLeast time.Duration) sample {
	return func() (float64, error) {
		rate, _, err := l.closedLoop(ctx, t, atLeast)
		return rate, err
	}
}

// p99 sends at a steady rate whatever comes back, and counts each latency, in
// milliseconds, from when its request was due.
func (l *load) p99(ctx context.Context, t traffic, perSecond float64, length time.Duration) sample {
	return func() (float64, error) {
		group, sending := errgroup.WithContext(ctx)
		var mu sync.Mutex
		var latencies []float64
		began := time.Now()
		for n := 0; n < max(int(perSecond*length.Seconds()), 1) && sending.Err() == nil; n++ {
			due := began.Add(time.Duration(float64(n) / perSecond * float64(time.Second)))
			time.Sleep(time.Until(due))
			group.Go(func() error {
				err := l.send(l.conns[n%len(l.conns)], t, n%l.players)
				mu.Lock()
				defer mu.Unlock()
				latencies = append(latencies, float64(time.Since(due))/float64(time.Millisecond))
				return err
			})
		}
		if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
			return 0, err
		}
		return measure.Percentile(latencies, 99), nil
	}
}
