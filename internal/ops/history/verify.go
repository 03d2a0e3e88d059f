package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/projector"
)

const maxDifferences = 100

// Totals counts what was read.
type Totals struct {
	Players   int `json:"players"`
	Events    int `json:"events"`
	Snapshots int `json:"snapshots"`
}

func (t *Totals) add(more Totals) {
	t.Players += more.Players
	t.Events += more.Events
	t.Snapshots += more.Snapshots
}

// Verdict is the result of Verify.
type Verdict struct {
	Totals
	// Differences holds the first for each player, in the order of the log, and at most 100.
	Differences []string `json:"differences"`
	// Losses holds what the log lacks. Each is among the Differences too.
	Losses []damage.Loss `json:"losses,omitempty"`
	byplayer.Scope
}

// difference is one line of a verdict. One that is of no record has the highest stream, and so comes last.
type difference struct {
	stream int
	seq    uint64
	text   string
}

func (d difference) compare(other difference) int {
	return cmp.Or(cmp.Compare(d.stream, other.stream), cmp.Compare(d.seq, other.seq), cmp.Compare(d.text, other.text))
}

// findings is what Verify has found, of one player or of all so far.
type findings struct {
	Totals
	differences []difference
}

// note keeps only the first differences, whatever order they come in.
func (f *findings) note(d difference) {
	at, _ := slices.BinarySearchFunc(f.differences, d, difference.compare)
	f.differences = slices.Insert(f.differences, at, d)
	f.differences = f.differences[:min(len(f.differences), maxDifferences)]
}

// Verify rebuilds every player from the log alone. It makes each recorded decision again and compares the events,
// and compares each snapshot and checkpoint with the state after the record that it names. It also reads every replica
// for what the log lacks, which no replay of what it has can show.
func (h *History) Verify(ctx context.Context) (*Verdict, error) {
	s, err := h.startSweep(ctx)
	if err != nil {
		return nil, err
	}
	register, err := damage.Check(ctx, h.Log, "")
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var all findings
	losses, _, err := damage.Audit(ctx, s.Reader, func(id string, snapshot []byte, records byplayer.Records) error {
		timeline, err := s.timeline()
		if err != nil {
			return err
		}
		a := audit{log: h.Log, timeline: timeline, Maker: checkpoint.New(id)}
		err = a.run(ctx, snapshot, records)
		mu.Lock()
		defer mu.Unlock()
		all.add(a.Totals)
		for _, d := range a.differences {
			all.note(d)
		}
		return err
	})
	if err == nil {
		err = s.checkEpoch()
	}
	if err != nil {
		return nil, err
	}

	v := &Verdict{Totals: all.Totals, Differences: []string{}, Losses: damage.Join(register.Losses, losses)}
	v.Scope = h.Scope
	for _, loss := range v.Losses {
		v.Differences = append(v.Differences, loss.String()+"; "+damage.Advice)
	}
	for _, d := range all.differences {
		v.Differences = append(v.Differences, d.text)
	}
	return v, nil
}

// audit is the check of one player.
type audit struct {
	findings
	log      *eventlog.Log
	timeline game.Timeline
	*checkpoint.Maker
	// snapshot is nil if there is none, or once it has been compared.
	snapshot *projector.Player
}

func (a *audit) run(ctx context.Context, snapshot []byte, records byplayer.Records) error {
	var snapshotErr error
	if len(snapshot) > 0 {
		a.snapshot, snapshotErr = projector.UnmarshalSnapshot(snapshot, a.timeline)
	}
	hasDiffered := false
	for entry, err := range records {
		if err != nil {
			a.note(difference{entry.Stream, entry.Seq, err.Error()})
			continue
		}
		a.Players = 1
		if entry.Checkpoint == nil {
			a.Events += len(entry.Events)
		}
		if hasDiffered {
			continue
		}
		if err := a.check(entry); err != nil {
			hasDiffered = true
			a.note(difference{entry.Stream, entry.Seq, fmt.Sprintf("player %s, sequence %d of stream %s: %v",
				a.Player.ID, entry.Seq, a.log.StreamName(entry.Stream), err)})
		}
	}
	switch {
	case a.Players == 0: // the survey reports a snapshot with no records
	case errors.Is(snapshotErr, projector.ErrNoSnapshot):
		a.faultSnapshot("is damaged, and so is not used; `idlewell rebuild` replaces it")
	case a.snapshot != nil && a.snapshot.Seq != 0 && !hasDiffered:
		return a.checkUnmetSnapshot(ctx)
	}
	return nil
}

func (a *audit) faultSnapshot(format string, args ...any) {
	text := fmt.Sprintf("player %s: the snapshot %s", a.Player.ID, fmt.Sprintf(format, args...))
	a.note(difference{stream: math.MaxInt, text: text})
}

func (a *audit) check(entry *eventlog.Entry) error {
	var err error
	switch {
	case entry.Checkpoint != nil:
		err = a.Check(a.timeline, entry)
	case !entry.IsTombstone() && entry.State == nil:
		err = Agrees(a.timeline, a.Player, &entry.Record)
	}
	if err != nil {
		return err
	}
	if err := a.compareTrimmed(entry); err != nil {
		return err
	}
	if err := a.Fold(a.timeline, entry); err != nil {
		return err
	}
	if a.snapshot == nil || a.snapshot.Seq != entry.Seq {
		return nil
	}
	return a.compareSnapshot()
}

// compareTrimmed compares a snapshot that names an empty sequence just before a record. That may have been a
// checkpoint, which the archive does not keep.
func (a *audit) compareTrimmed(next *eventlog.Entry) error {
	s := a.snapshot
	if s == nil || s.Version != a.Player.Version || s.Seq <= a.Player.Seq || s.Seq >= next.Seq {
		return nil
	}
	s.Seq = a.Player.Seq
	return a.compareSnapshot()
}

func (a *audit) compareSnapshot() error {
	// The snapshot is encoded again, so that only its meaning is compared.
	stored, storedErr := a.snapshot.MarshalSnapshot()
	folded, foldedErr := a.Player.MarshalSnapshot()
	a.Snapshots, a.snapshot = 1, nil
	if err := errors.Join(storedErr, foldedErr); err != nil || bytes.Equal(stored, folded) {
		return err
	}
	return fmt.Errorf("the snapshot differs from the state after event %d; `idlewell rebuild` replaces it",
		a.Player.Version)
}

// checkUnmetSnapshot is for one that names none of the records read. That is right only after an erasure.
func (a *audit) checkUnmetSnapshot(ctx context.Context) error {
	last, err := a.log.Last(ctx, a.Player.ID)
	switch {
	case errors.Is(err, eventlog.ErrUnreadable): // that is a difference already
	case err != nil:
		return err
	case last != nil && a.snapshot.Version > last.Events[len(last.Events)-1].Version && !last.IsTombstone():
		a.faultSnapshot("is of event %d, which the log lacks; %s", a.snapshot.Version, damage.Advice)
	case last == nil || a.snapshot.Seq > last.Seq || a.snapshot.Seq < a.Player.Seq && !a.Player.Erased:
		a.faultSnapshot("names sequence %d, where they have no record; `idlewell rebuild` replaces it", a.snapshot.Seq)
	}
	return nil
}
