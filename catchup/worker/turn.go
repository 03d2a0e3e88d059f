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
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/worker/loop"
	"github.com/idlewell/idlewell/projector"
)

const (
	// requestTimeout is how long after its arrival a request is still tried.
	requestTimeout = 5 * time.Second
	appendTimeout  = 2 * time.Second
	// loadTimeout is long, as a load that outlasts its request still serves the retry.
	loadTimeout = 2 * time.Minute
)

// turn is the handling of one request or wake, alone among those of its player. It is the loop.Host of a real worker.
type turn struct {
	*node
	cached
	playerID string
	decide   func(rules catchup.Rules, p *projector.Player, now int64) catchup.Outcome
	// since is that of the request, or 0. givesBase says that its client may go on from the state in the reply.
	since     int64
	givesBase bool
	// notices is what the last decision's callbacks published.
	notices []stagedNotice
	// pushes is what it has for a player who is away, and called is how long its custom actions ran.
	pushes []wire.Push
	called time.Duration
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
			t.config.Logger.Error("a request panicked",
				"player", t.playerID, "cause", cause, "stack", string(debug.Stack()))
			err = errors.New("an internal fault, which the worker has logged")
		}
		if outcome.Record != nil && isImport(outcome.Record) {
			return // a file of players who are away must not push out those who are playing
		}
		t.cache.put(t.cached, outcome.Record != nil && isLeaving(outcome.Record))
	}()
	return loop.Run(t, &t.Cached, deadline)
}

var errUnfit = errors.New("the worker is not serving")

func (*turn) Now() time.Time { return time.Now() }

func (*turn) Pause(limit time.Duration) { time.Sleep(rand.N(limit)) }

func (*turn) IsLasting(err error) bool {
	lasting := []error{eventlog.ErrFull, eventlog.ErrUnreadable, eventlog.ErrDamaged, errUnfit, errLaneFull}
	return slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) })
}

func (t *turn) Decide(p *projector.Player, claimed []string, deadline time.Time) (outcome catchup.Outcome, err error) {
	now, err := t.broker.stamp()
	if err != nil {
		return outcome, fmt.Errorf("%w: %w", errUnfit, err)
	}
	t.notices, t.pushes, t.called = nil, nil, 0
	t.base.keep(p, t.since)
	given := catchup.Rules{
		Timeline: t.timeline.current(), AllowSkip: t.config.AllowSkip, MostWork: catchup.MaxWork, Claimed: claimed,
		Gifts: t.knownGifts(),
	}
	if len(t.config.Actions) > 0 {
		given.Call = t.callAction
	}
	if len(t.config.Callbacks) > 0 {
		given.Callback = t.callAtEnd
	}
	err = t.lane.run(t.ranking, deadline, func(costly func()) {
		given.Costly = costly
		outcome = t.decide(given, p, now)
	})
	if !outcome.IsPart { // a part is stored, so no player can cause it twice
		t.work += outcome.Work + t.called.Microseconds()
	}
	if outcome.Record != nil {
		t.pushes = rules.Pushes(outcome.Next, outcome.Record.Events)
	}
	return outcome, err
}

func (t *turn) Claim(transaction string) (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return registry.Of(t.log).Claim(ctx, transaction, t.playerID)
}

func (t *turn) ListBan(e *event.Event) error {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if e.Type == event.Banned {
		return registry.Of(t.log).Ban(ctx, t.playerID)
	}
	return registry.Of(t.log).Unban(ctx, t.playerID)
}

func (t *turn) Append(record *eventlog.Record, after uint64) (uint64, error) {
	if len(t.pushes) > 0 {
		if err := t.push(t.pushes, after); err != nil {
			return 0, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	appendRecord := t.log.Append
	if t.config.LazySync {
		appendRecord = t.log.AppendAlone
	}
	seq, err := appendRecord(ctx, record, after)
	t.room.noteWrite(t.log.Stream(t.playerID), err)
	return seq, err
}

func (t *turn) Confirm(seq uint64) error {
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	return t.log.Confirm(ctx, t.playerID, seq)
}

func (t *turn) HasOneLeader() bool { return t.broker.hasOneLeader(t.log.Stream(t.playerID)) }

func (t *turn) NoteConflict() { t.metrics.conflicts.Inc() }

func (t *turn) NoteStored(outcome *catchup.Outcome) {
	if t.givesBase && outcome.Record.Request != nil {
		t.base = base{version: t.Player.Version}
	}
	t.damage.Acknowledged(t.Player)
	t.publishStored(outcome.Record)
}

// isLeaving reports whether a record is of a pause.
func isLeaving(record *eventlog.Record) bool {
	return slices.ContainsFunc(record.Events, func(e event.Event) bool {
		return e.Type == event.Paused && !e.Elsewhere
	})
}

func isImport(record *eventlog.Record) bool {
	return slices.ContainsFunc(record.Events, func(e event.Event) bool { return e.Type == event.Imported })
}
