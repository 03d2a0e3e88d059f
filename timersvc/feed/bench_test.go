package feed_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
	"github.com/idlewell/idlewell/timersvc/feed"
)

const (
	burst  = 100_000
	window = 2 * time.Second
)

var quiet = slog.New(slog.DiscardHandler)

// boostedPlayers stores players whose one-hour boosts end at the given times.
func boostedPlayers(
	b *testing.B, js jetstream.JetStream, players int, ends func(i int) time.Time,
) (*eventlog.Log, *game.Game) {
	g, err := game.Parse("game", []byte(`{game: g, contents: {main: {currencies: {cash: {}},
      generators: {well: {start: 1, cycle: 1s, pays: {cash: 1}}}, boosts: {rain: {cost: {},
      duration: 1h, effects: [{payout: 2}]}}}}}`))
	require.NoError(b, err)
	log, err := eventlog.Create(b.Context(), js, g.ID, eventlog.Layout{})
	require.NoError(b, err)
	publishAll(b, js, players, func(i int) *nats.Msg {
		id := fmt.Sprintf("player-%07d", i)
		outcome := catchup.Decide(catchup.Rules{Timeline: game.Timeline{{Game: g}}}, &projector.Player{ID: id},
			wire.Request{ID: "1", Action: wire.Buy, Item: "rain"}, ends(i).Add(-time.Hour).UnixMilli())
		body, err := json.Marshal(outcome.Record)
		require.NoError(b, err)
		return &nats.Msg{
			Subject: fmt.Sprintf("idlewell.g.log.%d.%s", log.Partition(id), id),
			Data:    append([]byte(`{"format":1,`), body[1:]...),
		}
	})
	return log, g
}

func publishAll(b *testing.B, js jetstream.JetStream, n int, message func(i int) *nats.Msg) {
	for i := range n {
		_, err := js.PublishMsgAsync(message(i), jetstream.WithStallWait(natstest.Patience))
		require.NoError(b, err)
	}
	natstest.Receive(b, js.PublishAsyncComplete())
}

// follow runs a feed until it has caught up, and returns it with the function that stops it.
func follow(
	b *testing.B, log *eventlog.Log, now func() time.Time, wake func(string, bool, time.Duration),
) (*feed.Feed, func()) {
	f := feed.New(feed.Config{
		Log: log, Tick: 100 * time.Millisecond, Now: now, Wake: wake, Logger: quiet,
		Owns: func(string) bool { return true },
	})
	ctx, cancel := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	natstest.Eventually(b, "the feed", f.CaughtUp)
	return f, func() { cancel(); running.Wait() }
}

func reportLateness(b *testing.B, name string, late []time.Duration) {
	require.Equal(b, burst, len(late), name)
	b.ReportMetric(float64(measure.Percentile(late, 50).Milliseconds()), name+"-p50-ms")
	b.ReportMetric(float64(measure.Percentile(late, 99).Milliseconds()), name+"-p99-ms")
}

func inWindow(from time.Time, i int) time.Time {
	return from.Add(window * time.Duration(i) / burst).Truncate(time.Millisecond)
}

// BenchmarkBurst has 100,000 timers come due within two seconds, in the timer
// service and then as JetStream's own message schedules. Run it with -benchtime 1x.
func BenchmarkBurst(b *testing.B) {
	for b.Loop() {
		serviceBurst(b, natstest.Start(b, 1))
		scheduleBurst(b, natstest.Start(b, 1).JetStream(b))
	}
}

func serviceBurst(b *testing.B, c *natstest.Cluster) {
	from := time.Now().Add(time.Hour)
	log, g := boostedPlayers(b, c.JetStream(b), burst, func(i int) time.Time { return inWindow(from, i) })
	var ahead atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	w, err := worker.Start(b.Context(), c.Connect(b), worker.Config{
		Game: g, Roles: worker.RoleWorker, LazySync: true, Now: now, MaxClockSkew: 2 * time.Hour, Logger: quiet,
	})
	require.NoError(b, err)
	nc := c.Connect(b)
	view, err := fleet.Survey(b.Context(), nc, g.ID, log.Layout().Partitions)
	require.NoError(b, err)

	var left, logged []time.Duration
	f, stop := follow(b, log, now, func(player string, first bool, late time.Duration) {
		if first {
			left = append(left, late)
		}
		require.NoError(b, nc.Publish("idlewell.g.worker."+view.Members[0].ID+".wake."+player, nil))
	})
	ahead.Store(int64(time.Until(from) - time.Second))
	for pending := burst; pending > 0; pending = f.Pending() { // for as long as it gets on
		natstest.Eventually(b, "an expiration", func() bool { return f.Pending() < pending })
	}
	stop()
	require.NoError(b, w.Stop(b.Context()))
	for entry, err := range log.Replay(b.Context(), eventlog.ReplayOptions{After: []uint64{burst}}) {
		require.NoError(b, err)
		logged = append(logged, entry.Stored.Add(time.Duration(ahead.Load())).Sub(time.UnixMilli(entry.Events[0].At)))
	}
	reportLateness(b, "service", left)
	reportLateness(b, "logged", logged)
}

func scheduleBurst(b *testing.B, js jetstream.JetStream) {
	stream, err := js.CreateStream(b.Context(), jetstream.StreamConfig{
		Name: "schedules", Subjects: []string{"at.*", "fired.*"}, AllowMsgSchedules: true,
	})
	require.NoError(b, err)
	from := time.Now().Add(15 * time.Second)
	publishAll(b, js, burst, func(i int) *nats.Msg {
		return &nats.Msg{Subject: fmt.Sprint("at.", i), Header: nats.Header{
			"Nats-Schedule":        {"@at " + inWindow(from, i).UTC().Format(time.RFC3339Nano)},
			"Nats-Schedule-Target": {fmt.Sprint("fired.", i)},
		}}
	})
	require.True(b, time.Now().Before(from), "the schedules came due while they were being stored")
	consumer, err := stream.OrderedConsumer(b.Context(),
		jetstream.OrderedConsumerConfig{FilterSubjects: []string{"fired.*"}})
	require.NoError(b, err)
	messages, err := consumer.Messages()
	require.NoError(b, err)
	defer messages.Stop()
	var late []time.Duration
	for range burst {
		msg, err := messages.Next(jetstream.NextMaxWait(natstest.Patience))
		require.NoError(b, err)
		meta, err := msg.Metadata()
		require.NoError(b, err)
		i, err := strconv.Atoi(strings.TrimPrefix(msg.Subject(), "fired."))
		require.NoError(b, err)
		late = append(late, meta.Timestamp.Sub(inWindow(from, i)))
	}
	reportLateness(b, "schedules", late)
}

// BenchmarkRestart rebuilds a million pending timers from the log, and weighs
// them with their players' ids. Run it with -benchtime 1x.
func BenchmarkRestart(b *testing.B) {
	const players = 1_000_000
	from := time.Now().Add(time.Hour)
	log, _ := boostedPlayers(b, natstest.Start(b, 1).JetStream(b), players, func(i int) time.Time {
		return from.Add(time.Duration(i) * time.Second)
	})
	for b.Loop() {
		began := time.Now()
		f, stop := follow(b, log, time.Now, nil)
		b.ReportMetric(time.Since(began).Seconds(), "s/restart")
		stop()
		// The broker shares this heap, so weigh the feed by letting go of it.
		with := measure.LiveHeap()
		require.Equal(b, players, f.Pending())
		f, stop = nil, nil //nolint:ineffassign,wastedassign // b.Loop keeps its variables alive
		b.ReportMetric((with-measure.LiveHeap())/players, "B/timer")
	}
}
