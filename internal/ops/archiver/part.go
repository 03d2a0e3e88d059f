package archiver

import (
	"context"
	"fmt"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// mostMessages bounds a part that is mostly checkpoints, which fill no file.
const mostMessages = 1 << 19

// part is the start of a stream, up to the end of some record.
type part struct {
	through uint64
	// time is when its last message was stored, and seqs lists all of them.
	time time.Time
	seqs []uint64
	// isWorthTrimming is false if it has only marks, as trimming those would store another.
	isWorthTrimming bool

	// draft has its records, but for checkpoints.
	draft   *archive.Draft
	records int
	// bases lists the players who can be folded from a record of it, and so may have nothing else to start from.
	bases, erased []string

	// open holds the messages of a record that has not ended yet.
	open    []archive.Message
	decoder eventlog.Decoder
}

// read takes what follows the mark from the leader, until that is too new or too much.
func (r *run) read(ctx context.Context) (*part, error) {
	js, name := r.log.JetStream(), r.log.StreamName(r.stream.Index)
	info, err := jsapi.Info(ctx, js, name, jsapi.Details{})
	if err != nil {
		return nil, err
	}
	p := &part{draft: archive.NewDraft()}
	rest := jsapi.Range{Stream: name, Replica: jsapi.Leader(info), First: r.mark.Through + 1, Last: info.State.LastSeq}
	for msg, err := range jsapi.Scan(ctx, js, rest) {
		if err != nil {
			return nil, err
		}
		meta, _ := msg.Metadata() // the scan has read it once
		m := archive.Message{
			Player: storage.PlayerOf(msg.Subject), Seq: meta.Sequence.Stream, Stored: meta.Timestamp.UnixNano(),
			Body: msg.Data,
		}
		if len(p.open) > 0 && p.open[0].Player != m.Player { // that record was cut, and never acknowledged
			p.close()
		}
		isFull := p.draft.Size >= r.FileSize || len(p.seqs) >= mostMessages
		if len(p.open) == 0 && (isFull || meta.Timestamp.After(r.Before)) {
			p.through = m.Seq - 1
			break
		}
		if err := p.add(m); err != nil {
			return nil, fmt.Errorf("%w at sequence %d of stream %s: %w; %s",
				eventlog.ErrUnreadable, m.Seq, name, err, damage.Advice)
		}
		p.isWorthTrimming = p.isWorthTrimming ||
			len(p.open) == 0 && msg.Subject != storage.MarkSubject(r.log.Game(), r.stream.Index)
		r.Meter.Add(1)
	}
	return p, nil
}

func (p *part) add(m archive.Message) error {
	p.open = append(p.open, m)
	if m.Player == "" {
		p.close()
		return nil
	}
	r, err := p.decoder.Decode(m.Body)
	if r == nil {
		return err
	}
	if record.IsBase(r) {
		p.bases = append(p.bases, m.Player)
	}
	if r.Checkpoint == nil {
		p.keep(r)
	}
	p.close()
	return nil
}

func (p *part) keep(r *eventlog.Record) {
	for _, m := range p.open {
		p.draft.Add(m)
	}
	p.records++
	if r.IsTombstone() {
		p.erased = append(p.erased, p.open[0].Player)
	}
}

// close makes the open messages part of what is trimmed.
func (p *part) close() {
	for _, m := range p.open {
		p.seqs = append(p.seqs, m.Seq)
		p.through, p.time = m.Seq, time.Unix(0, m.Stored)
	}
	p.open, p.decoder = p.open[:0], eventlog.Decoder{}
}
