// Package loop is the one path of every request: load the player, decide, append on condition that nobody else has,
// and otherwise start again. All that it needs of the world is a Host, so a simulation can run it too.
package loop

import (
	"errors"
	"slices"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/projector"
)

const maxBackoff = 200 * time.Millisecond

// Host is a worker, as one player's turn sees it.
type Host interface {
	Now() time.Time
	// Pause waits for a random time, up to a limit.
	Pause(limit time.Duration)

	// Load is catchup.Loader.Load. known may be nil.
	Load(known *projector.Player) (p *projector.Player, folded int, err error)
	// Append and Confirm are those of eventlog.Log.
	Append(record *eventlog.Record, after uint64) (uint64, error)
	Confirm(seq uint64) error
	// HasOneLeader reports whether only the true leader can have answered a Load just now.
	HasOneLeader() bool

	// Check fails if the player is known to have lost records, and CheckIsNew if they only seem to have none.
	Check(p *projector.Player) error
	CheckIsNew() error
	// ReportDamage notes that the player's history is damaged, and returns the error to end with.
	ReportDamage(cause error) error

	// Decide must leave p as it is. claimed is for catchup.Rules.
	Decide(p *projector.Player, claimed []string, deadline time.Time) (catchup.Outcome, error)
	// Claim is that of registry.Registry, for this player. ListBan puts them on its list of bans, or takes them off.
	Claim(transaction string) (isOwn bool, err error)
	ListBan(e *event.Event) error
	// NoteConflict hears that another write came first, and NoteStored that an outcome's record is in the log.
	NoteConflict()
	NoteStored(outcome *catchup.Outcome)
	// IsLasting reports whether another attempt would fail as this one has.
	IsLasting(err error) bool
}

// Cached is a player as of their last known record. The player is never changed: each decision works on a copy.
type Cached struct {
	// Player is nil if nothing is known.
	Player *projector.Player
	// Unsaved counts the records since the last snapshot.
	Unsaved int
	// IsLent says that a writer of snapshots may be reading the player.
	IsLent bool
}

// Run tries until the outcome is stored, or is known to need no storing. It keeps cached up to date.
// A host must run one turn of a player at a time. After an error, the request may or may not have been stored.
func Run(host Host, cached *Cached, deadline time.Time) (catchup.Outcome, error) {
	t := turn{host: host, Cached: cached}
	for backoff := time.Millisecond; ; backoff = min(2*backoff, maxBackoff) {
		outcome, err := t.attempt(deadline)
		if err == nil && outcome.IsPart {
			t = turn{host: host, Cached: cached}
			continue
		}
		if err == nil {
			return outcome, nil
		}
		if host.IsLasting(err) || deadline.Sub(host.Now()) < backoff {
			return catchup.Outcome{}, err
		}
		host.Pause(backoff)
		t.isCurrent, t.isRetry = false, true
	}
}

type turn struct {
	host Host
	*Cached
	// isCurrent says that the player was read from the leader during this attempt.
	isCurrent bool
	// isRetry says that an attempt has failed, so each further one starts with a load.
	isRetry bool
	// unsure is the outcome of an append that may yet be stored.
	unsure *catchup.Outcome
	// claimed lists the transactions that have proved to be another player's.
	claimed []string
}

func (t *turn) attempt(deadline time.Time) (outcome catchup.Outcome, err error) {
	if t.Player == nil || t.isRetry {
		if err := t.load(); err != nil {
			return outcome, err
		}
	}
	if err := t.host.Check(t.Player); err != nil {
		return outcome, err
	}
	if t.unsure != nil && t.isStored(t.unsure) {
		t.host.NoteStored(t.unsure)
		return *t.unsure, nil
	}
	if t.host.Now().After(deadline) {
		return outcome, errors.New("it was not carried out in time")
	}
	outcome, err = t.decide(deadline)
	if err != nil {
		return outcome, err
	}
	if outcome.Record != nil {
		return outcome, t.store(&outcome)
	}
	return outcome, t.confirm()
}

// decide returns an outcome that the registry allows, and is ready for. A crash before its append leaves a claim that
// only this player's retry can use.
func (t *turn) decide(deadline time.Time) (catchup.Outcome, error) {
	for {
		known := len(t.claimed)
		outcome, err := t.host.Decide(t.Player, t.claimed, deadline)
		if err == nil && outcome.Record != nil && outcome.Record.Backend {
			err = t.register(outcome.Record.Events)
		}
		if err != nil || len(t.claimed) == known {
			return outcome, err
		}
	}
}

// register stops at the first transaction that is another player's.
func (t *turn) register(events []event.Event) error {
	for i := range events {
		if transaction := events[i].Transaction; transaction != "" {
			isOwn, err := t.host.Claim(transaction)
			if err == nil && !isOwn {
				t.claimed = append(t.claimed, transaction)
			}
			if !isOwn {
				return err
			}
		}
	}
	for i := range slices.Backward(events) {
		if e := &events[i]; e.Type == event.Banned || e.Type == event.Unbanned {
			return t.host.ListBan(e)
		}
	}
	return nil
}

// load brings the player up to the last record in the log. It keeps no state that a damaged log may have given.
func (t *turn) load() error {
	p, folded, err := t.host.Load(t.Player)
	if gap, isGap := errors.AsType[*damage.Gap](err); isGap {
		// A server that no longer leads lacks the latest records too.
		if err := t.confirmLast(gap.Seq); err != nil {
			return err
		}
	}
	if errors.Is(err, eventlog.ErrDamaged) {
		return t.host.ReportDamage(err)
	}
	if err != nil {
		return err
	}
	if err := t.host.Check(p); err != nil {
		return err
	}
	t.Player, t.isCurrent = p, true
	t.Unsaved += folded
	if p.Seq == 0 && t.isRetry {
		return t.host.CheckIsNew()
	}
	return nil
}

func (t *turn) store(outcome *catchup.Outcome) error {
	seq, err := t.host.Append(outcome.Record, t.Player.Seq)
	if errors.Is(err, eventlog.ErrConflict) {
		t.host.NoteConflict()
		return err
	}
	if err != nil {
		t.unsure = outcome
		return err
	}
	if err := outcome.Next.Stored(outcome.Record, seq); err != nil {
		return err
	}
	if !t.IsLent && t.Player.Version > 0 {
		rules.Recycle(t.Player)
	}
	t.Player, t.IsLent = outcome.Next, false
	t.Unsaved++
	t.host.NoteStored(outcome)
	return nil
}

// isStored reports whether the player's last record is that of an outcome.
func (t *turn) isStored(outcome *catchup.Outcome) bool {
	p, record := t.Player, outcome.Record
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
	decidedOn := t.Player.Seq
	if !t.isCurrent {
		if err := t.load(); err != nil {
			return err
		}
		if t.Player.Seq != decidedOn {
			t.host.NoteConflict()
			return eventlog.ErrConflict
		}
	}
	if t.unsure != nil && t.Player.Version < t.unsure.Record.Events[0].Version {
		return errors.New("an earlier write may still arrive")
	}
	if decidedOn == 0 {
		if err := t.host.CheckIsNew(); err != nil {
			return err
		}
	}
	return t.confirmLast(decidedOn)
}

// confirmLast checks that the server which gave a sequence as the player's last is the true leader.
func (t *turn) confirmLast(seq uint64) error {
	if t.host.HasOneLeader() {
		return nil
	}
	// A broker that is full has refused every write too, so its leader's word must do.
	if err := t.host.Confirm(seq); !errors.Is(err, eventlog.ErrFull) {
		return err
	}
	return nil
}
