package simulation

import (
	"context"
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/loader"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// anyLog is all of eventlog.Log that the simulation stands in for.
type anyLog interface {
	loader.Log
	Append(ctx context.Context, record *eventlog.Record, after uint64) (uint64, error)
	Confirm(ctx context.Context, player string, seq uint64) error
	Replay(ctx context.Context, options eventlog.ReplayOptions) iter.Seq2[*eventlog.Entry, error]
}

func TestTheFakeLogKeepsTheContract(t *testing.T) {
	testContract(t, func() anyLog { return newFakeLog(newClock(1)) })
}

func TestJetStreamKeepsTheContract(t *testing.T) {
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) {
			js, games := natstest.Start(t, nodes).JetStream(t), 0
			testContract(t, func() anyLog {
				games++
				log, err := eventlog.Create(t.Context(), js, fmt.Sprint("g", games), eventlog.Layout{Replicas: nodes})
				require.NoError(t, err)
				return log
			})
		})
	}
}

func recordOf(player string, version int64) *eventlog.Record {
	return &eventlog.Record{
		Player: player, ID: fmt.Sprint("r", version), Request: []byte(`{"action":"resume"}`),
		Rules: "hash", Revision: 1, Edition: 1,
		Events:   []event.Event{{Type: event.Resumed, Version: version, At: version}},
		Schedule: eventlog.Schedule{Due: 5},
	}
}

// writer uses a log in one test.
type writer struct {
	*testing.T
	anyLog
}

func (w writer) add(player string, version int64, after uint64) uint64 {
	seq, err := w.Append(w.Context(), recordOf(player, version), after)
	require.NoError(w, err)
	return seq
}

func (w writer) conflicts(player string, version int64, after uint64) {
	_, err := w.Append(w.Context(), recordOf(player, version), after)
	require.ErrorIs(w, err, eventlog.ErrConflict)
}

func (w writer) last(player string) *eventlog.Entry {
	entry, err := w.Last(w.Context(), player)
	require.NoError(w, err)
	return entry
}

func (w writer) sequences(entries iter.Seq2[*eventlog.Entry, error]) (seqs []uint64) {
	for entry, err := range entries {
		require.NoError(w, err)
		seqs = append(seqs, entry.Seq)
	}
	return seqs
}

var contract = map[string]func(w writer){
	"a new player has no record, and takes only a first write": func(w writer) {
		assert.Nil(w, w.last("ada"))
		w.conflicts("ada", 1, w.add("bo", 1, 0))
		assert.Nil(w, w.last("ada"))
		w.conflicts("bo", 1, 0)
		assert.NotNil(w, w.last("bo"))
	},
	"the last record is the one that was acknowledged": func(w writer) {
		seq := w.add("ada", 2, w.add("ada", 1, 0))
		assert.Equal(w, seq, w.last("ada").Seq)
		assert.Equal(w, *recordOf("ada", 2), w.last("ada").Record)
	},
	"a resent or late write conflicts, and stores nothing": func(w writer) {
		first := w.add("ada", 1, 0)
		w.conflicts("ada", 1, 0)
		second := w.add("ada", 2, first)
		w.conflicts("ada", 2, first)
		w.conflicts("ada", 3, second+1)
		assert.Equal(w, second+1, w.add("ada", 3, second))
	},
	"players share the sequences, and no condition": func(w writer) {
		assert.Equal(w, []uint64{1, 2, 3}, []uint64{w.add("ada", 1, 0), w.add("bo", 1, 0), w.add("ada", 2, 1)})
	},
	"a write with no condition always goes in": func(w writer) {
		assert.Equal(w, w.add("ada", 1, 0)+1, w.add("ada", 1, eventlog.AnySequence))
	},
	"a confirmation takes a sequence, and moves no player": func(w writer) {
		require.NoError(w, w.Confirm(w.Context(), "ada", 0))
		seq := w.add("ada", 1, 0)
		require.ErrorIs(w, w.Confirm(w.Context(), "ada", 0), eventlog.ErrConflict)
		require.NoError(w, w.Confirm(w.Context(), "ada", seq))
		assert.Equal(w, seq+2, w.add("ada", 2, seq))
	},
	"a read has one player's records, with both ends": func(w writer) {
		w.add("ada", 2, w.add("ada", 1, 0))
		w.add("bo", 1, 0)
		w.add("ada", 4, w.add("ada", 3, 2))
		assert.Equal(w, []uint64{2, 4}, w.sequences(w.Read(w.Context(), "ada", 2, 4)))
		assert.Equal(w, []uint64{1, 2, 4, 5}, w.sequences(w.Read(w.Context(), "ada", 0, 5)))
	},
	"a replay has every record, or each player's latest": func(w writer) {
		w.add("ada", 2, w.add("ada", 1, 0))
		w.add("bo", 1, 0)
		assert.Equal(w, []uint64{1, 2, 3}, w.sequences(w.Replay(w.Context(), eventlog.ReplayOptions{})))
		assert.ElementsMatch(w, []uint64{2, 3},
			w.sequences(w.Replay(w.Context(), eventlog.ReplayOptions{Latest: true})))
	},
}

func testContract(t *testing.T, open func() anyLog) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) { test(writer{t, open()}) })
	}
}
