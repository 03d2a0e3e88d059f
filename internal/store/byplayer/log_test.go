package byplayer

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// fill gives ten players records of one event each, whose reasons have a size.
func fill(t *testing.T, js jetstream.JetStream, streams, each, size int) *eventlog.Log {
	log, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{Streams: streams})
	require.NoError(t, err)
	var records []*eventlog.Record
	for n := range 10 * each {
		e := event.Event{Type: event.Granted, Version: int64(n/10 + 1), Reason: strings.Repeat("x", size)}
		records = append(records, &eventlog.Record{Player: fmt.Sprint("p", n%10), Events: []event.Event{e}})
	}
	require.NoError(t, log.Fill(t.Context(), slices.Values(records)))
	return log
}

func TestRecordsOfSeveralMessagesComeWholeAndDamageIsNamed(t *testing.T) {
	js := natstest.Start(t, 1).JetStream(t)
	log := fill(t, js, 2, 2, 1_100_000)
	ack, err := js.Publish(t.Context(), storage.PlayerSubject("g", log.Partition("p3"), "p3"), []byte("{"))
	require.NoError(t, err)

	var mu sync.Mutex
	var sizes []int
	var faults []error
	require.NoError(t, Reader{Log: log}.Each(t.Context(), func(_ string, records Records) error {
		mu.Lock()
		defer mu.Unlock()
		for entry, err := range records {
			if err != nil {
				faults = append(faults, err)
			} else {
				sizes = append(sizes, len(entry.Events[0].Reason))
			}
		}
		return nil
	}))
	assert.Equal(t, slices.Repeat([]int{1_100_000}, 20), sizes)
	require.Len(t, faults, 1)
	assert.ErrorIs(t, faults[0], eventlog.ErrUnreadable)
	assert.ErrorContains(t, faults[0], fmt.Sprintf("sequence %d of stream %s", ack.Sequence, ack.Stream))
}

func TestAReadGoesOnAfterTheBrokerRestarts(t *testing.T) {
	cluster := natstest.Start(t, 1, natstest.FixedPort(t))
	js, err := jetstream.New(cluster.Connect(t, nats.MaxReconnects(-1)))
	require.NoError(t, err)
	log := fill(t, js, 1, 200, 10_000) // more than flow control lets the broker send ahead

	sorter, restart := NewSorter(), sync.OnceFunc(func() { cluster.Restart(t) })
	defer sorter.Close()
	read, err := Reader{Log: log}.Add(t.Context(), sorter, Feed{
		Range: jsapi.Range{Stream: log.StreamName(0), Last: 2000}, FollowsLeader: true,
		PlayerOf: func(subject string) string {
			restart()
			return storage.PlayerOf(subject)
		},
	})
	require.NoError(t, err)
	assert.Equal(t, uint64(2000), read)
	require.NoError(t, sorter.Each(t.Context(), func(p Player) error {
		assert.Len(t, slices.Collect(p.Items(0)), 200)
		return nil
	}))
}
