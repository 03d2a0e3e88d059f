package history

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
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

// Verdict is the result of Verify.
type Verdict struct {
	Totals
	// Differences holds the first for each player, in the order of the log, and at most 100.
	Differences []string `json:"differences"`
	// Losses holds what the log lacks. Each is among the Differences too.
	Losses []damage.Loss `json:"losses,omitempty"`
}

func (v *Verdict) differ(format string, args ...any) {
	if len(v.Differences) < maxDifferences {
		v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
	}
}

// audited is a player being rebuilt, and what is known of their snapshot.
type audited struct {
	player          *projector.Player // nil after a difference
	snapshotSeq     uint64            // 0 once it has been compared, or if there is none
	snapshotSum     [sha256.Size]byte
	snapshotVersion int64
}

// Verify rebuilds every player from the log alone. It makes each recorded
// decision again and compares the events, and compares each snapshot with the
// state after the record that it names.
func (h *History) Verify(ctx context.Context, snapshots *projector.Snapshots) (*Verdict, error) {
	v, players := &Verdict{Differences: []string{}}, map[string]*audited{}
	for entry, err := range h.covered(ctx, h.Log.Replay(ctx, eventlog.ReplayOptions{})) {
		if errors.Is(err, eventlog.ErrUnreadable) {
			v.differ("%v", err)
			continue
		} else if err != nil {
			return nil, err
		}
		a := players[entry.Player]
		if a == nil {
			if a, err = h.meet(ctx, entry.Player, snapshots, v); err != nil {
				return nil, err
			}
			players[entry.Player] = a
		}
		v.Events += len(entry.Events)
		if a.player == nil {
			continue
		}
		if err := h.audit(a, entry, v); err != nil {
			v.differ("player %s, sequence %d of stream %s: %v",
				entry.Player, entry.Seq, h.Log.StreamName(entry.Stream), err)
			a.player = nil
		}
	}
	v.Players = len(players)
	for _, id := range slices.Sorted(maps.Keys(players)) {
		// A snapshot may be ahead of the replay, in a game that runs, but not of the log.
		a := players[id]
		if a.player == nil || a.snapshotSeq == 0 {
			continue
		}
		last, err := h.Log.Last(ctx, id)
		switch {
		case errors.Is(err, eventlog.ErrUnreadable): // the replay has said so
		case err != nil:
			return nil, err
		case last != nil && a.snapshotVersion > last.Events[len(last.Events)-1].Version && !last.IsTombstone():
			v.differ("player %s: the snapshot is of event %d, which the log lacks; %s",
				id, a.snapshotVersion, damage.Advice)
		case last == nil || a.snapshotSeq > last.Seq || a.snapshotSeq < a.player.Seq && !a.player.Erased:
			v.differ("player %s: the snapshot names sequence %d, where they have no record; "+
				"`idlewell rebuild` replaces it", id, a.snapshotSeq)
		}
	}
	return v, nil
}

// AddLosses reads every replica for what the log lacks, which no replay of what it has can show.
func (v *Verdict) AddLosses(ctx context.Context, log *eventlog.Log) error {
	register, err := damage.Check(ctx, log, "")
	if err != nil {
		return err
	}
	survey, err := damage.Read(ctx, log, nil)
	if err != nil {
		return err
	}
	v.Losses = damage.Join(register.Losses, survey.Losses)
	var lines []string
	for _, loss := range v.Losses {
		lines = append(lines, loss.String()+"; "+damage.Advice)
	}
	v.Differences = append(lines, v.Differences...)
	return nil
}

func (h *History) meet(ctx context.Context, id string, snapshots *projector.Snapshots, v *Verdict) (*audited, error) {
	a := &audited{player: &projector.Player{ID: id}}
	data, err := snapshots.Raw(ctx, id)
	if data == nil {
		return a, err
	}
	p, err := projector.UnmarshalSnapshot(data, h.timeline)
	if errors.Is(err, projector.ErrNoSnapshot) {
		v.differ("player %s: the snapshot is damaged, and so is not used; `idlewell rebuild` replaces it", id)
	} else if err == nil {
		// It is encoded again, so that only its meaning is compared.
		if data, err = p.MarshalSnapshot(); err != nil {
			return nil, err
		}
		a.snapshotSeq, a.snapshotSum, a.snapshotVersion = p.Seq, sha256.Sum256(data), p.Version
	}
	return a, nil
}

func (h *History) audit(a *audited, entry *eventlog.Entry, v *Verdict) error {
	p := a.player
	if !entry.IsTombstone() && entry.State == nil {
		if err := Agrees(h.timeline, p, &entry.Record); err != nil {
			return err
		}
	}
	if err := catchup.Fold(h.timeline, p, entry); err != nil || entry.Seq != a.snapshotSeq {
		return err
	}
	v.Snapshots++
	a.snapshotSeq = 0
	data, err := p.MarshalSnapshot()
	if err == nil && sha256.Sum256(data) != a.snapshotSum {
		err = fmt.Errorf("the snapshot differs from the state after event %d; `idlewell rebuild` replaces it",
			p.Version)
	}
	return err
}

// Agrees decides a record again, under as much of the timeline as its worker acted on, and fails if the events differ.
func Agrees(timeline game.Timeline, p *projector.Player, record *eventlog.Record) error {
	entry := &eventlog.Entry{Record: *record}
	if first := entry.Events[0].Version; first > p.Version+1 {
		return fmt.Errorf("event %d follows event %d, so those between are lost", first, p.Version)
	}
	isNamed := func(g *game.Game) bool { return g.Hash == entry.Rules }
	if g := timeline.Game(entry.Revision); g == nil || !slices.ContainsFunc(g.WithVariants(), isNamed) ||
		entry.Revision < p.Revision {
		return fmt.Errorf("event %d names rules %s as revision %d, which cannot be",
			entry.Events[0].Version, entry.Rules, entry.Revision)
	}
	asThen := catchup.Rules{Timeline: timeline[:entry.Revision], Edition: &record.Edition}
	outcome, _, err := redo(asThen, p, entry, p.Skipped, func(r *wire.Request) { r.ID = entry.ID })
	if last := entry.Events[len(entry.Events)-1].Version; err != nil {
		return fmt.Errorf("event %d: %w", last, err)
	} else if outcome.Refusal != nil {
		return fmt.Errorf("event %d: the rules refuse its request: %w", last, outcome.Refusal)
	} else if outcome.Record == nil {
		return fmt.Errorf("event %d: the rules give no event, as nothing was due or the request is a repeat",
			entry.Events[0].Version)
	}
	for i := range max(len(entry.Events), len(outcome.Record.Events)) {
		recorded, computed := eventJSON(&entry.Record, i), eventJSON(outcome.Record, i)
		if !bytes.Equal(recorded, computed) {
			return fmt.Errorf("event %d is recorded as %.500s, and the rules give %.500s",
				p.Version+int64(i)+1, recorded, computed)
		}
	}
	recorded, _ := json.Marshal(entry.Ranking) // plain data
	computed, _ := json.Marshal(outcome.Record.Ranking)
	if !bytes.Equal(recorded, computed) {
		return fmt.Errorf("the scores after event %d are recorded as %.500s, and the rules give %.500s",
			outcome.Next.Version, recorded, computed)
	}
	return nil
}

func eventJSON(record *eventlog.Record, i int) []byte {
	if i >= len(record.Events) {
		return []byte("nothing")
	}
	text, _ := json.Marshal(&record.Events[i]) // plain data
	return text
}

// Rebuild replaces every snapshot with one made from the log alone. Workers may
// run meanwhile: a snapshot that is behind costs them only the records after it.
func (h *History) Rebuild(ctx context.Context, snapshots *projector.Snapshots) (totals Totals, err error) {
	players, events, err := h.foldAll(ctx)
	if err != nil {
		return totals, err
	}
	totals.Events = events
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(32)
	for _, p := range players {
		writers.Go(func() (err error) {
			for range 3 { // a worker may save the same player at the same moment
				if err = snapshots.Save(ctx, p); !errors.Is(err, jetstream.ErrKeyExists) {
					break
				}
			}
			if errors.Is(err, nats.ErrMaxPayload) {
				return nil // such a player always loads from the log
			}
			return err
		})
	}
	totals.Players, totals.Snapshots = len(players), len(players)
	return totals, writers.Wait()
}
