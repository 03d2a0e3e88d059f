// Package checkpoint folds a player's records into the one that can stand in for them all.
package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/store/loader"
	"github.com/idlewell/idlewell/projector"
)

// Maker has folded some of a player's records.
type Maker struct {
	Player *projector.Player
	// Purchases has all of the player's, archived or not.
	Purchases []record.Purchase
	// Base is the sequence of the last record that the player can be folded from.
	Base uint64
	last *eventlog.Record
}

// New returns a Maker that has folded none.
func New(player string) *Maker { return &Maker{Player: &projector.Player{ID: player}} }

// Clone returns a copy that goes on by itself.
func (m *Maker) Clone() *Maker {
	return &Maker{m.Player.Clone(), slices.Clone(m.Purchases), m.Base, m.last}
}

// Fold takes the player's next record.
func (m *Maker) Fold(timeline game.Timeline, entry *eventlog.Entry) error {
	return m.fold(timeline, m.Player, entry)
}

func (m *Maker) fold(timeline game.Timeline, p *projector.Player, entry *eventlog.Entry) error {
	if record.IsBase(&entry.Record) {
		m.Base, m.Purchases = entry.Seq, nil
	}
	if entry.Checkpoint != nil {
		m.Purchases = slices.Clone(entry.Checkpoint.Purchases)
	} else {
		m.Purchases = record.AppendPurchases(m.Purchases, &entry.Record)
	}
	m.last = &entry.Record
	return catchup.Fold(timeline, p, entry)
}

// Load folds what the streams have of the player, up to their last record. It uses no snapshot, as the log is the only
// truth. After an error the Maker has folded none.
func (m *Maker) Load(ctx context.Context, log *eventlog.Log, timeline game.Timeline) error {
	known := m.Player
	if known.Version == 0 {
		known = nil
	}
	p, _, err := loader.Loader{Log: log.Recent(), Fold: m.fold}.Load(ctx, timeline, m.Player.ID, known)
	if err != nil {
		*m = *New(m.Player.ID)
		return err
	}
	m.Player = p
	return nil
}

// Purchases returns all of a player's, from the streams alone.
func Purchases(ctx context.Context, log *eventlog.Log, player string) ([]record.Purchase, error) {
	var timeline game.Timeline
	for m := New(player); ; {
		known := len(timeline)
		var err error
		if timeline, err = catchup.OpenTimeline(ctx, log, timeline); err != nil {
			return nil, err
		}
		err = m.Load(ctx, log, timeline)
		if !errors.Is(err, projector.ErrUnknownRevision) || len(timeline) == known {
			return m.Purchases, err
		}
	}
}

// Record returns the checkpoint of a player who has a record.
func (m *Maker) Record() (*eventlog.Record, error) {
	final := &m.last.Events[len(m.last.Events)-1]
	c := &eventlog.Checkpoint{
		Last: event.Event{Type: final.Type, Version: final.Version, At: final.At}, Purchases: m.Purchases,
	}
	r := &eventlog.Record{
		Player: m.Player.ID, Rules: m.last.Rules, Revision: m.last.Revision, Edition: m.last.Edition,
		Events: []event.Event{c.Last}, Schedule: m.last.Schedule, Checkpoint: c,
	}
	if m.last.Ranking != nil { // a final score is news only once
		r.Ranking = new(*m.last.Ranking)
		r.Ranking.Final = nil
	}
	if m.Player.Erased {
		return r, nil
	}
	state := m.Player.Clone()
	state.Seq = 0 // the checkpoint's own is not known yet
	var err error
	c.State, err = state.MarshalSnapshot()
	return r, err
}

// Check fails unless a stored checkpoint means what one of the records so far would.
func (m *Maker) Check(timeline game.Timeline, stored *eventlog.Entry) error {
	other := New(m.Player.ID)
	if err := other.Fold(timeline, stored); err != nil {
		return err
	}
	theirs, err := other.text()
	if err != nil {
		return err
	}
	if m.last != nil {
		if ours, err := m.text(); err != nil || bytes.Equal(ours, theirs) {
			return err
		}
	}
	return fmt.Errorf("the checkpoint differs from the state after event %d", m.Player.Version)
}

func (m *Maker) text() ([]byte, error) {
	r, err := m.Record()
	if err != nil {
		return nil, err
	}
	return json.Marshal(r)
}
