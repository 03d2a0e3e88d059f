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
	// ranking gives a costly decision its place in the lane, and work adds up what all attempts cost.
	ranking func() rank
	work    int64
}

func (w *node) newTurn(player string, decide func(catchup.Rules, *projector.Player, int64) catchup.Outcome) *turn {
	last := func() rank { return rank{isRead: true, debt: budgetBurst} } // as a wake, for which nobody waits
	return &turn{node: w, playerID: player, decide: decide, ranking: last}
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
		if isLasting(err) || time.Until(deadline) < backoff {
			return catchup.Outcome{}, err
		}
		time.Sleep(rand.N(backoff))
		t.current, t.doubted = false, true
	}
}

var errUnfit = errors.New("the worker is not serving")

// isLasting reports whether another attempt would fail as this one has.
func isLasting(err error) bool {
	lasting := []error{eventlog.ErrFull, eventlog.ErrUnreadable, eventlog.ErrDamaged, errUnfit, errLaneFull}
	return slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) })
}

func (t *turn) attempt(deadline time.Time) (outcome catchup.Outcome, err error) {
	if t.player == nil || t.doubted {
		if err := t.load(); err != nil {
			return outcome, err
		}
	}
	if err := t.damage.Clear(t.player); err != nil {
		return outcome, err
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
	err = t.lane.run(t.ranking, deadline, func(costly func()) {
		rules.Costly = costly
		outcome = t.decide(rules, t.player, now)
	})
	if err != nil {
		return outcome, err
	}
	t.work += outcome.Work
	if outcome.Record != nil {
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
	t.room.noteWrite(t.log.Stream(t.playerID), err)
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
	t.damage.Acknowledged(outcome.Next)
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
	if decidedOn == 0 {
		if err := t.checkIsNew(); err != nil {
			return err
		}
	}
	return t.confirmLast(decidedOn)
}

// confirmLast checks that the server which gave a sequence as the player's last is the true leader.
func (t *turn) confirmLast(seq uint64) error {
	if t.broker.hasOneLeader(t.log.Stream(t.playerID)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	// A broker that is full has refused every write too, so its leader's word must do.
	if err := t.log.Confirm(ctx, t.playerID, seq); !errors.Is(err, eventlog.ErrFull) {
		return err
	}
	return nil
}

// isLeaving reports whether a record is of a pause.
func isLeaving(record *eventlog.Record) bool {
	return slices.ContainsFunc(record.Events, func(e event.Event) bool { return e.Type == event.Paused })
}
