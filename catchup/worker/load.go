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

// load brings the player up to the last record in the log. It keeps no state that a damaged log may have given.
func (t *turn) load() error {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	p, folded, err := t.read(ctx)
	switch {
	case errors.Is(err, eventlog.ErrDamaged):
		return t.report(ctx, err)
	case errors.Is(err, projector.ErrUnknownRevision):
		return cmp.Or(t.damage.ReportRules(ctx), err)
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return cmp.Or(t.damage.Examine(ctx, t.log.Stream(t.playerID)), err)
	case err != nil:
		return err
	}
	// The broker may have restarted, or changed its leader, since the stream was last examined.
	if p != t.player {
		if err := t.damage.Examine(ctx, t.log.Stream(t.playerID)); err != nil {
			return err
		}
	}
	if err := t.damage.Clear(p); err != nil {
		return err
	}
	t.player, t.current = p, true
	t.unsaved += folded
	if p.Seq == 0 && t.doubted {
		return t.checkIsNew()
	}
	return nil
}

func (t *turn) read(ctx context.Context) (p *projector.Player, folded int, err error) {
	if t.player == nil {
		t.loads <- struct{}{}
		defer func() { <-t.loads }()
		t.metrics.loads.Inc()
	}
	p, folded, err = t.loader.Load(ctx, t.timeline.current(), t.playerID, t.player)
	if !errors.Is(err, projector.ErrUnknownRevision) {
		return p, folded, err
	}
	if err := t.timeline.update(ctx); err != nil {
		return nil, 0, err
	}
	return t.loader.Load(ctx, t.timeline.current(), t.playerID, t.player)
}

// checkIsNew fails for a player who only seems to have no record. If the checksum
// of their last is wrong, the broker says that there is none, and yet counts it.
func (t *turn) checkIsNew() error {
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
	return t.report(ctx, fmt.Errorf("%w: the last record of player %s cannot be read", eventlog.ErrDamaged, t.playerID))
}

// report notes that the player's history is damaged, and returns the error to end the attempt with.
func (t *turn) report(ctx context.Context, cause error) error {
	reached := int64(1)
	if gap, isGap := errors.AsType[*damage.Gap](cause); isGap {
		// A server that no longer leads lacks the latest records too.
		if err := t.confirmLast(gap.Seq); err != nil {
			return err
		}
		reached = gap.Reached
	}
	if err := t.damage.Report(ctx, t.playerID, reached); err != nil {
		return err
	}
	return cause
}
