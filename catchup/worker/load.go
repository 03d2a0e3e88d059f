package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/projector"
)

func (t *turn) Load(known *projector.Player) (*projector.Player, int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	p, folded, err := t.read(ctx, known)
	switch {
	case errors.Is(err, eventlog.ErrDamaged):
		return nil, 0, err
	case errors.Is(err, projector.ErrUnknownRevision):
		return nil, 0, cmp.Or(t.damage.ReportRules(ctx), err)
	case errors.Is(err, jetstream.ErrStreamNotFound), err == nil && p != known:
		// The broker may have restarted, or changed its leader, since the stream was last examined.
		return p, folded, cmp.Or(t.damage.Examine(ctx, t.log.Stream(t.playerID)), err)
	}
	return p, folded, err
}

func (t *turn) Check(p *projector.Player) error { return t.damage.Clear(p) }

func (t *turn) read(ctx context.Context, known *projector.Player) (p *projector.Player, folded int, err error) {
	if known == nil {
		t.loads <- struct{}{}
		defer func() { <-t.loads }()
		t.metrics.loads.Inc()
	}
	p, folded, err = t.loader.Load(ctx, t.timeline.current(), t.playerID, known)
	if !errors.Is(err, projector.ErrUnknownRevision) {
		return p, folded, err
	}
	if err := t.timeline.update(ctx); err != nil {
		return nil, 0, err
	}
	return t.loader.Load(ctx, t.timeline.current(), t.playerID, known)
}

// CheckIsNew fails for a player who only seems to have no record. If the checksum
// of their last is wrong, the broker says that there is none, and yet counts it.
func (t *turn) CheckIsNew() error {
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	stream := t.log.StreamName(t.log.Stream(t.playerID))
	subject := storage.PlayerSubject(t.log.Game(), t.log.Partition(t.playerID), t.playerID)
	messages, err := jsapi.Count(ctx, t.js, stream, subject)
	if err != nil || messages == 0 {
		return err
	}
	// Their first record may have come just now, or have been cut.
	last, err := jsapi.Get(ctx, t.js, stream, jsapi.Query{LastFor: subject})
	if err != nil || last != nil {
		return err
	}
	return t.ReportDamage(fmt.Errorf("%w: the last record of player %s cannot be read",
		eventlog.ErrDamaged, t.playerID))
}

func (t *turn) ReportDamage(cause error) error {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	reached := int64(1)
	if gap, isGap := errors.AsType[*damage.Gap](cause); isGap {
		reached = gap.Reached
	}
	return cmp.Or(t.damage.Report(ctx, t.playerID, reached), cause)
}
