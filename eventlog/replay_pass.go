package eventlog

import (
	"cmp"
	"context"
	"errors"
	"strings"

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
	// prefix starts the subjects of records.
	prefix string
	// read is the sequence up to which every message has been taken.
	read uint64
	// checked counts the consumer's messages that had come before the last look at the mark.
	checked int
}

// consume reads from one consumer, and returns why it stopped.
func (r *streamReplay) consume(ctx context.Context, s *scan) error {
	c, err := r.open(ctx, s)
	if err != nil {
		return err
	}
	defer c.close()
	p := &pass{
		streamReplay: r, scan: s, read: s.done, prefix: r.log.subjects.Join("log", ""),
		records: assembler{log: r.log, stream: r.stream, skimmer: r.skimmer},
	}
	for {
		raw, err := c.next(ctx)
		switch {
		case err != nil:
		case raw == nil:
			err = p.finish(ctx)
		default:
			err = p.advanceTo(ctx, c, raw)
		}
		if err != nil {
			return err
		}
	}
}

// advanceTo takes a consumer's message, after any that its replica lacks.
func (p *pass) advanceTo(ctx context.Context, c *consumer, raw *stored) error {
	if p.read+1 < raw.Seq && c.taken > p.checked {
		p.checked = c.taken + len(c.messages)
		if err := p.takeArchived(ctx); err != nil {
			return err
		}
	}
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
	if err == nil && (raw == nil || p.read+1 < raw.Seq) {
		err = p.takeArchived(ctx)
	}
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
	if raw.Seq <= p.read || raw.Seq > p.limit || !strings.HasPrefix(raw.Subject, p.prefix) {
		return p.reach(raw.Seq)
	}
	entry, err := p.records.add(ctx, raw)
	if err != nil && !errors.Is(err, ErrUnreadable) {
		return err
	}
	if entry != nil || err != nil {
		if err := p.yield(raw.Seq, replayed{entry, err}); err != nil {
			return err
		}
	}
	return p.reach(raw.Seq)
}

func (p *pass) yield(seq uint64, item replayed) error {
	p.done = seq
	p.backoff.Reset()
	showsCheckpoints := p.options.Checkpoints || p.options.Latest || p.log.isRecent
	if item.err == nil && item.entry.Checkpoint != nil && !showsCheckpoints || p.deliver(item) {
		return nil
	}
	return errStopped
}

// takeArchived follows a jump in the sequences. If a trim has caused it, the archive has what was passed over.
func (p *pass) takeArchived(ctx context.Context) error {
	if p.options.Latest || p.log.isRecent {
		return nil
	}
	mark, err := p.log.mark(ctx, p.stream)
	if err != nil || mark.Through <= p.read {
		return err
	}
	for entry, err := range p.log.archived(ctx, p.stream, mark, p.done, p.options.Player, p.skimmer) {
		if err == nil {
			err = p.yield(entry.Seq, replayed{entry: entry})
		}
		if err != nil {
			return err
		}
	}
	p.done, p.records.backlog = mark.Through, backlog{}
	return p.reach(mark.Through)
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
