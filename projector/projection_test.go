package projector_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/projector"
)

type projected struct {
	*testing.T
	js       jetstream.JetStream
	log      *eventlog.Log
	seqs     map[string]uint64
	versions map[string]int64
}

func newProjected(t *testing.T, c *natstest.Cluster) *projected {
	js := c.JetStream(t)
	log, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{Streams: 2})
	require.NoError(t, err)
	return &projected{t, js, log, map[string]uint64{}, map[string]int64{}}
}

func (f *projected) store(kind event.Type, players ...string) {
	for _, player := range players {
		f.versions[player]++
		record := &eventlog.Record{Player: player, Events: []event.Event{{Type: kind, Version: f.versions[player]}}}
		seq, err := f.log.Append(f.Context(), record, f.seqs[player])
		require.NoError(f, err)
		f.seqs[player] = seq
	}
}

func (f *projected) all(p projector.Projection[int]) map[string]int {
	counts := map[string]int{}
	require.NoError(f, p.Each(f.Context(), f.js, f.log, func(player string, n int) { counts[player] = n }))
	return counts
}

func (f *projected) update(p projector.Projection[int]) map[string]int {
	require.NoError(f, p.Update(f.Context(), f.js, f.log))
	return f.all(p)
}

func (f *projected) of(player string) map[string]json.RawMessage {
	states, err := projector.Projected(f.Context(), f.js, "g", player)
	require.NoError(f, err)
	return states
}

var counter = projector.Projection[int]{Name: "count", Fold: func(n *int, _ *event.Event) { *n++ }}

func TestProjectionSurvivesALostCheckpoint(t *testing.T) {
	f := newProjected(t, natstest.Start(t, 1))
	f.store(event.Resumed, "a", "b")
	f.update(counter)
	bucket, err := f.js.KeyValue(t.Context(), "idlewell_projections_g")
	require.NoError(t, err)
	old, err := bucket.Get(t.Context(), "head.count")
	require.NoError(t, err)
	f.store(event.Resumed, "a", "b", "a")
	f.update(counter)

	// As after a crash between the states and the checkpoint.
	_, err = bucket.Put(t.Context(), "head.count", old.Value())
	require.NoError(t, err)
	f.store(event.Resumed, "b")
	assert.Equal(t, map[string]int{"a": 3, "b": 3}, f.update(counter))

	_, err = bucket.PutString(t.Context(), "head.count", `{"format":2}`)
	require.NoError(t, err)
	assert.ErrorContains(t, counter.Update(t.Context(), f.js, f.log), "its format is 2")
}

func TestProjectionUpdatedByManyAtOnce(t *testing.T) {
	f := newProjected(t, natstest.Start(t, 1))
	want := map[string]int{}
	for i := range 300 {
		f.store(event.Resumed, fmt.Sprint("p", i%30))
		want[fmt.Sprint("p", i%30)]++
	}
	var updaters sync.WaitGroup
	for range 4 {
		updaters.Go(func() { assert.NoError(t, counter.Update(t.Context(), f.js, f.log)) })
	}
	updaters.Wait()
	assert.Equal(t, want, f.all(counter))
}

func TestProjectionIsRebuiltBesideTheLiveOne(t *testing.T) {
	f := newProjected(t, natstest.Start(t, 1))
	f.store(event.Resumed, "a", "a")
	f.update(counter)
	tens := projector.Projection[int]{Name: "count", Version: 2, Fold: func(n *int, _ *event.Event) {
		*n += 10
		assert.Equal(t, map[string]int{"a": 2}, f.all(counter))
	}}
	require.ErrorIs(t, tens.Update(t.Context(), f.js, f.log), projector.ErrOtherVersion)

	ctx, cancel := context.WithCancel(t.Context())
	interrupted := tens
	interrupted.Progress = func(int) { cancel() }
	require.ErrorIs(t, interrupted.Rebuild(ctx, f.js, f.log), context.Canceled)

	require.NoError(t, tens.Rebuild(t.Context(), f.js, f.log))
	assert.Equal(t, map[string]json.RawMessage{"count": []byte("20")}, f.of("a"))
	assert.ErrorIs(t, counter.Update(t.Context(), f.js, f.log), projector.ErrOtherVersion)
}

func TestProjectionDropsPlayers(t *testing.T) {
	f := newProjected(t, natstest.Start(t, 1))
	require.NoError(t, projector.ForgetPlayer(t.Context(), f.js, "g", "a"))
	require.NoError(t, projector.DropProjections(t.Context(), f.js, "g"))
	f.store(event.Resumed, "a", "b", "c", "c")
	f.update(counter)

	f.store(event.Erased, "a")
	require.NoError(t, projector.ForgetPlayer(t.Context(), f.js, "g", "b"))
	assert.Equal(t, map[string]int{"c": 2}, f.update(counter))
	assert.Empty(t, f.of("a"))

	require.NoError(t, projector.DropProjections(t.Context(), f.js, "g"))
	assert.Empty(t, f.of("c"))
	assert.Equal(t, map[string]int{"b": 1, "c": 2}, f.update(counter))
	n, err := counter.Get(t.Context(), f.js, f.log, "c")
	require.NoError(t, err)
	assert.Equal(t, 2, n)
}
