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
	// minBatch is where a batch becomes quicker than single writes. A single server
	// stages each batch in a store of its own, at the cost of several fsyncs.
	minBatch = 8
	// fullGroup is the size from which a group may be split.
	fullGroup     = 64
	maxGroupSize  = 512
	maxGroupBytes = 1 << 20
	groupTimeout  = 2 * time.Second
)

// grouper lets the appends of many players to one stream share a write, and so
// an fsync. An append never waits for company: those that arrive while a group
// is in flight form the next. The broker takes batches one at a time, so a second
// in flight would only make them smaller.
type grouper struct {
	mu      sync.Mutex
	waiting []*pendingAppend
	sending bool
	// sent is the size of the last group.
	sent int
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
	g.waiting = append(g.waiting, p)
	if !g.sending {
		g.sending = true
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
	// If all players moved as one, the worker would be idle while the broker syncs. So they move in halves.
	limit := min(max((g.sent+len(g.waiting)+1)/2, fullGroup), maxGroupSize)
	for size := 0; len(g.waiting) > 0 && len(group) < limit && size < maxGroupBytes; g.waiting = g.waiting[1:] {
		if p := g.waiting[0]; p.ctx.Err() == nil {
			group, size = append(group, p), size+len(p.message.Data)
		}
		g.waiting[0] = nil
	}
	g.sending, g.sent = len(group) > 0, len(group)
	return group
}

func (l *Log) send(group []*pendingAppend) {
	if len(group) == 1 || len(group) >= minBatch {
		l.sendAsOne(group)
		return
	}
	var singles sync.WaitGroup
	for i := range group {
		singles.Go(func() { l.sendAsOne(group[i : i+1]) })
	}
	singles.Wait()
}

func (l *Log) sendAsOne(group []*pendingAppend) {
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
