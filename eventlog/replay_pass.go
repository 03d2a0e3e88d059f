package eventlog

import (
	"cmp"
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// idleFill is how many messages are got from the leader before a consumer that lags has its turn again.
const idleFill = 1000

// pass is the part of a scan that one consumer serves. The consumer may be on a
// replica that has lost messages, so the leader is asked for whatever it passes over.
type pass struct {
	*streamReplay
	*scan
	records assembler
	fence   string
	// read is the sequence up to which every message has been taken.
	read uint64
}

// consume reads from one consumer, and returns why it stopped.
func (r *streamReplay) consume(ctx context.Context, s *scan) error {
	c, err := r.open(ctx, s)
	if err != nil {
		return err
	}
	defer c.close()
	p := &pass{
		streamReplay: r, scan: s, read: s.done, fence: r.log.fenceSubject(r.stream),
		records: assembler{log: r.log, stream: r.stream, skimmer: r.skimmer},
	}
	for {
		raw, err := c.next(ctx)
		switch {
		case err != nil:
		case raw == nil:
			err = p.finish(ctx)
		default:
			err = p.advanceTo(ctx, raw)
		}
		if err != nil {
			return err
		}
	}
}

// advanceTo takes a consumer's message, after any that its replica lacks.
func (p *pass) advanceTo(ctx context.Context, raw *stored) error {
	mayLack := p.log.layout.Replicas > 1 && p.policy == jetstream.DeliverByStartSequencePolicy
	for mayLack && p.read+1 < raw.Seq {
		if err := p.takeFromLeader(ctx, raw.Seq-1); err != nil {
			return err
		}
	}
	return p.take(ctx, raw)
}

// finish goes on for a consumer that has stopped short of the end, as its replica lags or has lost the last messages.
func (p *pass) finish(ctx context.Context) error {
	for range idleFill {
		if p.scan.end == 0 {
			return nil
		}
		if err := p.takeFromLeader(ctx, p.scan.end); err != nil {
			return err
		}
	}
	return nil
}

// takeFromLeader takes the next message, if there is one up to a sequence.
func (p *pass) takeFromLeader(ctx context.Context, last uint64) error {
	request := getRequest{Seq: p.read + 1, NextFor: cmp.Or(p.filter, ">")}
	raw, err := p.log.askLeader(ctx, p.log.StreamName(p.stream), request)
	switch {
	case err != nil:
		return err
	case raw == nil || raw.Seq > last:
		return p.reach(last)
	}
	return p.take(ctx, raw)
}

// take yields the record that ends in a message, if one does and it is new.
func (p *pass) take(ctx context.Context, raw *stored) error {
	p.note(raw)
	// Last-per-subject has no start but its first message. It is in order of sequence too.
	if raw.Seq <= p.read || raw.Seq > p.limit || raw.Subject == p.fence {
		return p.reach(raw.Seq)
	}
	entry, err := p.records.add(ctx, raw)
	if err != nil && !errors.Is(err, ErrUnreadable) {
		return err
	}
	if entry != nil || err != nil {
		p.done = raw.Seq
		p.backoff.Reset()
		if !p.deliver(replayed{entry, err}) {
			return errStopped
		}
	}
	return p.reach(raw.Seq)
}

// reach notes that nothing is left up to a sequence.
func (p *pass) reach(seq uint64) error {
	p.read = max(p.read, seq)
	if p.scan.end == 0 || seq < p.scan.end && seq <= p.limit {
		return nil
	}
	p.scan.end = 0
	return p.caughtUp()
}
