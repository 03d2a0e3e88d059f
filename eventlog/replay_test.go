package eventlog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const caughtUpMark = "caught up"

// oneStream is a log of one stream, on a broker that can be restarted.
type oneStream struct {
	fixture
	cluster *natstest.Cluster
}

func newOneStream(t *testing.T, servers, partitions int, adjust ...func(*server.Options)) oneStream {
	c := natstest.Start(t, servers, append(adjust, natstest.FixedPort(t))...)
	js := c.JetStream(t)
	log, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{Partitions: partitions, Replicas: servers})
	require.NoError(t, err)
	return oneStream{fixture{log, js}, c}
}

// store appends a record after the player's last, as soon as the broker takes it.
func (s oneStream) store(t *testing.T, r *eventlog.Record) {
	natstest.Eventually(t, "an append", func() bool {
		last, err := s.Last(t.Context(), r.Player)
		if err != nil {
			return false
		}
		if last == nil {
			last = &eventlog.Entry{Record: *record(r.Player, 0)}
		}
		if lastVersion(&last.Record) == lastVersion(r) {
			return true
		}
		_, err = s.Append(t.Context(), r, last.Seq)
		return err == nil
	})
}

func lastVersion(r *eventlog.Record) int64 { return r.Events[len(r.Events)-1].Version }

func label(entry *eventlog.Entry) string {
	return fmt.Sprint(entry.Player, ":", lastVersion(&entry.Record))
}

// follow sends a label for each record, caughtUpMark, and the text of an error.
func (s oneStream) follow(t *testing.T, options eventlog.ReplayOptions) <-chan string {
	labels := make(chan string, 1000)
	options.Follow = true
	options.CaughtUp = func() { labels <- caughtUpMark }
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for entry, err := range s.Replay(t.Context(), options) {
			if err != nil {
				labels <- err.Error()
			} else {
				labels <- label(entry)
			}
		}
	})
	return labels
}

func (s oneStream) awaitConsumers(t *testing.T, count int) {
	natstest.Eventually(t, "the consumers", func() bool {
		status, err := s.Status(t.Context(), 0)
		return err == nil && status.State.Consumers == count
	})
}

func TestARestartBeforeTheFirstMessageRepeatsNothing(t *testing.T) {
	for _, servers := range []int{1, 3} {
		t.Run(fmt.Sprint("R", servers), func(t *testing.T) {
			t.Parallel()
			s := newOneStream(t, servers, 1)
			s.store(t, record("ada", 1))
			s.store(t, record("ada", 2))
			labels := s.follow(t, eventlog.ReplayOptions{After: []uint64{2}})
			require.Equal(t, caughtUpMark, natstest.Receive(t, labels))
			s.awaitConsumers(t, 1)

			s.cluster.Restart(t)
			s.store(t, record("ada", 3))
			assert.Equal(t, "ada:3", natstest.Receive(t, labels))
		})
	}
}

func TestADeletedConsumerIsReplaced(t *testing.T) {
	t.Parallel()
	s := newOneStream(t, 1, 1)
	s.store(t, record("ada", 1))
	labels := s.follow(t, eventlog.ReplayOptions{After: []uint64{1}})
	require.Equal(t, caughtUpMark, natstest.Receive(t, labels))
	s.awaitConsumers(t, 1)

	stream, err := s.js.Stream(t.Context(), s.StreamName(0))
	require.NoError(t, err)
	for name := range stream.ConsumerNames(t.Context()).Name() {
		require.NoError(t, stream.DeleteConsumer(t.Context(), name))
	}
	s.store(t, record("ada", 2))
	assert.Equal(t, "ada:2", natstest.Receive(t, labels))
}

// bulky returns a record of which flow control lets the broker send only a few dozen ahead.
func bulky(player string, versions ...int64) *eventlog.Record {
	r := record(player, versions...)
	for i := range r.Events {
		r.Events[i].Reason = strings.Repeat("x", 100_000)
	}
	return r
}

// readAcrossRestart restarts the broker at the replay's first record.
func (s oneStream) readAcrossRestart(t *testing.T, options eventlog.ReplayOptions) (entries []*eventlog.Entry) {
	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	defer cancel()
	for entry, err := range s.Replay(ctx, options) {
		require.NoError(t, err)
		entries = append(entries, entry)
		if len(entries) == 1 {
			s.cluster.Restart(t)
		}
	}
	return entries
}

func TestARestartLeavesLatestAtLastRecords(t *testing.T) {
	t.Parallel()
	s := newOneStream(t, 1, 1)
	var want, got []string
	for i := range 80 {
		player := fmt.Sprint("p", i)
		s.store(t, record(player, 1))
		s.store(t, bulky(player, 2))
		want = append(want, player+":2")
	}
	for _, entry := range s.readAcrossRestart(t, eventlog.ReplayOptions{Latest: true}) {
		got = append(got, label(entry))
	}
	assert.Equal(t, want, got)
}

func TestARestartInsideARecordLeavesItWhole(t *testing.T) {
	t.Parallel()
	// Each event is a message of its own, and the long record is more than the broker sends ahead.
	s := newOneStream(t, 1, 1, func(options *server.Options) { options.MaxPayload = 128 << 10 })
	var want, got []int64
	for version := range int64(80) {
		want = append(want, version+1)
	}
	s.store(t, record("ada", want[0]))
	s.store(t, bulky("ada", want[1:]...))
	entries := s.readAcrossRestart(t, eventlog.ReplayOptions{})
	require.Len(t, entries, 2)
	for _, entry := range entries {
		for _, e := range entry.Events {
			got = append(got, e.Version)
		}
	}
	assert.Equal(t, want, got)
}

func TestLatestReadsByPartitionAndFollowsWithNoGap(t *testing.T) {
	t.Parallel()
	const partitions, players = 8, 40
	// With room for one consumer, each must be gone before the next is of use.
	s := newOneStream(t, 1, partitions, func(o *server.Options) { o.JetStreamLimits.DefaultMaxConsumers = 1 })
	for i := range players {
		s.fill(t, fmt.Sprint("p", i), 2)
	}
	creations, err := s.js.Conn().SubscribeSync("$JS.API.CONSUMER.CREATE.>")
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	defer cancel()
	versions, caughtUp := map[string][]int64{}, false
	storeAll := func(version int64) {
		for i := range players {
			s.store(t, record(fmt.Sprint("p", i), version))
		}
	}
	options := eventlog.ReplayOptions{Latest: true, Follow: true, CaughtUp: func() {
		assert.Len(t, versions, players)
		caughtUp = true
		storeAll(4)
	}}
	for entry, err := range s.Replay(ctx, options) {
		require.NoError(t, err)
		if len(versions) == 0 {
			storeAll(3) // in the partition that is being read, and in those to come
		}
		versions[entry.Player] = append(versions[entry.Player], lastVersion(&entry.Record))
		if label(entry) == fmt.Sprint("p", players-1, ":4") {
			break
		}
	}
	assert.True(t, caughtUp)
	for player, got := range versions {
		assert.Contains(t, [][]int64{{2, 3, 4}, {3, 4}}, got, player)
	}

	listed := map[string]bool{}
	for pending, _, _ := creations.Pending(); pending > 0; pending-- {
		msg, err := creations.NextMsg(natstest.Patience)
		require.NoError(t, err)
		var request struct{ Config jetstream.ConsumerConfig }
		require.NoError(t, json.Unmarshal(msg.Data, &request))
		if request.Config.DeliverPolicy == jetstream.DeliverLastPerSubjectPolicy {
			assert.Regexp(t, `^idlewell\.g\.log\.\d\.\*$`, request.Config.FilterSubject)
			listed[request.Config.FilterSubject] = true
		}
	}
	assert.Len(t, listed, partitions)
}

func TestLatestOfOnePlayer(t *testing.T) {
	s := newOneStream(t, 1, 1)
	s.fill(t, "ada", 3)
	s.fill(t, "bo", 2)
	assert.Equal(t, map[string][]int64{"ada": {3}}, s.replay(t, eventlog.ReplayOptions{Latest: true, Player: "ada"}))
	assert.Empty(t, s.replay(t, eventlog.ReplayOptions{Latest: true, Player: "cy"}))
}

func TestAFollowerFailsIfTheLogWentBack(t *testing.T) {
	t.Parallel()
	s := newOneStream(t, 1, 1)
	s.fill(t, "ada", 2)
	// The follower stays out until the log that it knew has made way for another.
	var barred atomic.Bool
	nc := s.cluster.Connect(t, nats.SetCustomDialer(natstest.Gate{Closed: &barred}))
	js, err := jetstream.New(nc)
	require.NoError(t, err)
	follower := s
	follower.Log, err = eventlog.Open(t.Context(), js, "g")
	require.NoError(t, err)
	labels := follower.follow(t, eventlog.ReplayOptions{After: []uint64{2}})
	require.Equal(t, caughtUpMark, natstest.Receive(t, labels))
	s.awaitConsumers(t, 1)

	barred.Store(true)
	require.NoError(t, nc.ForceReconnect())
	status, err := s.Status(t.Context(), 0)
	require.NoError(t, err)
	require.NoError(t, s.js.DeleteStream(t.Context(), status.Config.Name))
	_, err = s.js.CreateStream(t.Context(), status.Config)
	require.NoError(t, err)
	s.fill(t, "bo", 3)
	barred.Store(false)
	assert.Contains(t, natstest.Receive(t, labels), "lost the message at sequence 2")
}
