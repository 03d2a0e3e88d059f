package worker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/projector"
)

const (
	// requestTimeout is how long after its arrival a request is still tried.
	requestTimeout = 5 * time.Second
	appendTimeout  = 2 * time.Second
	// loadTimeout is long, as a load that outlasts its request still serves the retry.
	loadTimeout = 2 * time.Minute
	maxBackoff  = 200 * time.Millisecond
)

// turn is the handling of one request or wake, alone among those of its player.
type turn struct {
	*node
	cached
	playerID string
	decide   func(rules catchup.Rules, p *projector.Player, now int64) catchup.Outcome
	// current says that the player was read from the leader during this turn.
	current bool
	// doubted says that an attempt has failed, so each further one starts with a load.
	doubted bool
	// unsure is the outcome of an append that may yet be stored.
	unsure *catchup.Outcome
	// notices is what the last decision's callbacks published.
	notices []wire.Notice
}

func (w *node) newTurn(player string, decide func(catchup.Rules, *projector.Player, int64) catchup.Outcome) *turn {
	return &turn{node: w, playerID: player, decide: decide}
}

// run tries until the outcome is stored, or is known to need no storing.
func (t *turn) run(deadline time.Time) (outcome catchup.Outcome, err error) {
	t.cached = t.cache.take(t.playerID)
	defer func() {
		if cause := recover(); cause != nil {
			t.config.Logger.Error("a request panicked", "player", t.playerID, "cause", cause, "stack", string(debug.Stack()))
			err = errors.New("an internal fault, which the worker has logged")
		}
		t.cache.put(t.cached, outcome.Record != nil && isLeaving(outcome.Record))
	}()
	for backoff := time.Millisecond; ; backoff = min(2*backoff, maxBackoff) {
		if outcome, err = t.attempt(deadline); err == nil {
			return outcome, nil
		}
		hopeless := errors.Is(err, eventlog.ErrFull) || errors.Is(err, eventlog.ErrUnreadable) || errors.Is(err, errUnfit)
		if hopeless || time.Until(deadline) < backoff {
			return catchup.Outcome{}, err
		}
		time.Sleep(rand.N(backoff))
		t.current, t.doubted = false, true
	}
}

var errUnfit = errors.New("the worker is not serving")

func (t *turn) attempt(deadline time.Time) (outcome catchup.Outcome, err error) {
	if t.player == nil || t.doubted {
		if err := t.load(); err != nil {
			return outcome, err
		}
	}
	if t.unsure != nil && t.isStored(t.unsure) {
		t.publishStored(t.unsure.Record)
		return *t.unsure, nil
	}
	if time.Now().After(deadline) {
		return outcome, errors.New("it was not carried out in time")
	}
	now, err := t.broker.stamp()
	if err != nil {
		return outcome, fmt.Errorf("%w: %w", errUnfit, err)
	}
	t.notices = nil
	rules := catchup.Rules{Timeline: t.timeline.current(), AllowSkip: t.config.AllowSkip}
	if len(t.config.Callbacks) > 0 {
		rules.Callback = t.callAtEnd
	}
	if outcome = t.decide(rules, t.player, now); outcome.Record != nil {
		return outcome, t.store(&outcome)
	}
	return outcome, t.confirm()
}

func (t *turn) store(outcome *catchup.Outcome) error {
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	appendRecord := t.log.Append
	if t.config.LazySync {
		appendRecord = t.log.AppendAlone
	}
	seq, err := appendRecord(ctx, outcome.Record, t.player.Seq)
	t.broker.noteWrite(err)
	if errors.Is(err, eventlog.ErrConflict) {
		t.metrics.conflicts.Inc()
	} else if err != nil {
		t.unsure = outcome
	}
	if err != nil {
		return err
	}
	if err := outcome.Next.Stored(outcome.Record, seq); err != nil {
		return err
	}
	t.replace(outcome.Next)
	t.publishStored(outcome.Record)
	return nil
}

// isStored reports whether the player's last record is that of an outcome.
func (t *turn) isStored(outcome *catchup.Outcome) bool {
	p, record := t.player, outcome.Record
	if p.Version != outcome.Next.Version || p.At != outcome.Next.At {
		return false
	}
	if record.Request == nil {
		// What a callback staged may differ in another worker's record of the same expiration.
		return outcome.Present == nil && outcome.Refusal == nil
	}
	seq, _ := p.Memory.Recall(record.Backend, record.ID, record.Request)
	return seq == p.Seq
}

// confirm checks that an outcome with nothing to store was decided on the
// player's last record. For any other, the conditional append does that.
func (t *turn) confirm() error {
	decidedOn := t.player.Seq
	if !t.current {
		if err := t.load(); err != nil {
			return err
		}
		if t.player.Seq != decidedOn {
			t.metrics.conflicts.Inc()
			return eventlog.ErrConflict
		}
	}
	if t.unsure != nil && t.player.Version < t.unsure.Record.Events[0].Version {
		return errors.New("an earlier write may still arrive")
	}
	if t.broker.hasOneLeader(t.log.Stream(t.playerID)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	// A broker that is full has refused every write too, so its leader's word must do.
	if err := t.log.Fence(ctx, t.playerID, decidedOn); !errors.Is(err, eventlog.ErrFull) {
		return err
	}
	return nil
}

// load brings the player up to the last record in the log.
func (t *turn) load() error {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	if t.player == nil {
		t.loads <- struct{}{}
		defer func() { <-t.loads }()
		t.metrics.loads.Inc()
	}
	p, folded, err := t.loader.Load(ctx, t.timeline.current(), t.playerID, t.player)
	if errors.Is(err, projector.ErrUnknownRevision) {
		if err = t.timeline.update(ctx); err == nil {
			p, folded, err = t.loader.Load(ctx, t.timeline.current(), t.playerID, t.player)
		}
	}
	if err != nil {
		return err
	}
	t.player, t.current = p, true
	t.unsaved += folded
	return nil
}

// isLeaving reports whether a record is of a pause.
func isLeaving(record *eventlog.Record) bool {
	return slices.ContainsFunc(record.Events, func(e event.Event) bool { return e.Type == event.Paused })
}
