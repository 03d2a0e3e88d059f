package eventlog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// groupsInFlight lets one group be sent while another is being synced.
	groupsInFlight = 2
	maxGroupSize   = 256
	maxGroupBytes  = 1 << 20
	groupTimeout   = 2 * time.Second
)

// grouper lets the appends of many players to one stream share a write, and so
// an fsync. An append never waits for company: those that arrive while earlier
// ones are in flight form the next group.
type grouper struct {
	mu      sync.Mutex
	waiting []*pendingAppend
	senders int
}

type pendingAppend struct {
	ctx     context.Context
	message *nats.Msg
	seq     uint64
	done    chan error
}

func (l *Log) publishGrouped(ctx context.Context, stream int, message *nats.Msg) (uint64, error) {
	g, p := &l.groupers[stream], &pendingAppend{ctx: ctx, message: message, done: make(chan error, 1)}
	g.mu.Lock()
	if g.waiting = append(g.waiting, p); g.senders < groupsInFlight {
		g.senders++
		go func() {
			for group := g.next(); len(group) > 0; group = g.next() {
				l.send(group)
			}
		}()
	}
	g.mu.Unlock()
	select {
	case err := <-p.done:
		return p.seq, err
	case <-ctx.Done():
		return 0, classify(ctx.Err())
	}
}

// next takes a group, without those who gave up waiting. If it is empty, the sender must end.
func (g *grouper) next() (group []*pendingAppend) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for size := 0; len(g.waiting) > 0 && len(group) < maxGroupSize && size < maxGroupBytes; g.waiting = g.waiting[1:] {
		if p := g.waiting[0]; p.ctx.Err() == nil {
			group, size = append(group, p), size+len(p.message.Data)
		}
		g.waiting[0] = nil
	}
	if len(group) == 0 {
		g.senders--
	}
	return group
}

func (l *Log) send(group []*pendingAppend) {
	messages := make([]*nats.Msg, len(group))
	for i, p := range group {
		messages[i] = p.message
	}
	ctx, cancel := context.WithTimeout(context.Background(), groupTimeout)
	defer cancel()
	last, err := l.publishOnce(ctx, messages)
	_, refused := errors.AsType[*jetstream.APIError](err)
	for i, p := range group {
		switch {
		case err == nil:
			p.seq = last - uint64(len(group)-1-i)
			p.done <- nil
		case refused:
			// One conflict refuses the whole batch, and must not fail the others. So each is sent alone.
			go func() {
				var err error
				p.seq, err = l.publish(p.ctx, p.message)
				p.done <- err
			}()
		default:
			p.done <- err
		}
	}
}
