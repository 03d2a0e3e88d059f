package eventlog_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	goleak.VerifyTestMain(m)
}

type fixture struct {
	*eventlog.Log
	js jetstream.JetStream
}

func newFixture(t *testing.T, c *natstest.Cluster, game string) fixture {
	js := c.JetStream(t)
	log, err := eventlog.Create(t.Context(), js, game, eventlog.Layout{Streams: 2, Replicas: len(c.Servers)})
	require.NoError(t, err)
	// A new stream is heard of on every node only a moment later. p0 and p1 are in one each.
	for _, player := range []string{"p0", "p1"} {
		natstest.Eventually(t, "the streams", func() bool {
			return errors.Is(log.Fence(t.Context(), player, 99), eventlog.ErrConflict)
		})
	}
	return fixture{log, js}
}

func TestLog(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		for name, test := range map[string]func(*testing.T, fixture){
			"one_of_many_racing_appends_wins":  oneOfManyRacingAppendsWins,
			"a_conflict_fails_no_other_player": aConflictFailsNoOtherPlayer,
			"read_returns_one_players_range":   readReturnsOnePlayersRange,
			"replay_covers_every_stream":       replayCoversEveryStream,
			"follow_goes_on_after_catching_up": followGoesOnAfterCatchingUp,
			"damage_is_reported_with_position": damageIsReportedWithPosition,
			"latest_misses_no_player":          latestMissesNoPlayer,
			"a_full_stream_keeps_old_records":  aFullStreamKeepsOldRecords,
			"a_fence_proves_the_last_sequence": aFenceProvesTheLastSequence,
			"fill_keeps_each_players_order":    fillKeepsEachPlayersOrder,
			"another_layout_is_refused":        anotherLayoutIsRefused,
			"the_timeline_is_append_only":      theTimelineIsAppendOnly,
		} {
			t.Run(name, func(t *testing.T) { test(t, newFixture(t, c, name)) })
		}
	})
}

func record(player string, versions ...int64) *eventlog.Record {
	r := &eventlog.Record{Player: player, Rules: "hash", Revision: 1}
	for _, version := range versions {
		r.Events = append(r.Events, event.Event{Type: event.Resumed, Version: version, Instance: "main"})
	}
	return r
}

// fill appends n records of one event each, and returns their sequences.
func (f fixture) fill(t *testing.T, player string, n int) (seqs []uint64) {
	var seq uint64
	for version := range n {
		var err error
		seq, err = f.Append(t.Context(), record(player, int64(version+1)), seq)
		require.NoError(t, err)
		seqs = append(seqs, seq)
	}
	return seqs
}

func (f fixture) replay(t *testing.T, options eventlog.ReplayOptions) map[string][]int64 {
	versions := map[string][]int64{}
	for entry, err := range f.Replay(t.Context(), options) {
		require.NoError(t, err)
		for _, e := range entry.Events {
			versions[entry.Player] = append(versions[entry.Player], e.Version)
		}
	}
	return versions
}

func oneOfManyRacingAppendsWins(t *testing.T, f fixture) {
	var wins atomic.Int32
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			if _, err := f.Append(t.Context(), record("p", 1), 0); err == nil {
				wins.Add(1)
			} else {
				assert.ErrorIs(t, err, eventlog.ErrConflict)
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 1, wins.Load())
	assert.Equal(t, map[string][]int64{"p": {1}}, f.replay(t, eventlog.ReplayOptions{}))
}

// So many append at once that they share writes, and every tenth is in conflict.
func aConflictFailsNoOtherPlayer(t *testing.T, f fixture) {
	for _, conflicts := range []bool{false, true} {
		var players sync.WaitGroup
		for i := range 200 {
			players.Go(func() {
				player := fmt.Sprint("p", i, "-", conflicts)
				if conflicts && i%10 == 0 {
					_, err := f.Append(t.Context(), record(player, 1), 7)
					assert.ErrorIs(t, err, eventlog.ErrConflict)
					return
				}
				seq, err := f.Append(t.Context(), record(player, 1), 0)
				assert.NoError(t, err)
				if last, err := f.Last(t.Context(), player); assert.NoError(t, err) && assert.NotNil(t, last) {
					assert.Equal(t, last.Seq, seq)
				}
			})
		}
		players.Wait()
	}
	assert.Len(t, f.replay(t, eventlog.ReplayOptions{}), 380)
}

func readReturnsOnePlayersRange(t *testing.T, f fixture) {
	f.fill(t, "other", 3)
	seqs := f.fill(t, "p", 520)
	singleReads, err := f.js.Conn().SubscribeSync("$JS.API.STREAM.MSG.GET." + f.StreamName(f.Stream("p")))
	require.NoError(t, err)
	var versions []int64
	for entry, err := range f.Read(t.Context(), "p", seqs[2], seqs[518]) {
		require.NoError(t, err)
		versions = append(versions, entry.Events[0].Version)
	}
	require.Len(t, versions, 517)
	assert.Equal(t, []int64{3, 519}, []int64{versions[0], versions[516]})
	asked, _, err := singleReads.Pending()
	require.NoError(t, err)
	assert.Less(t, asked, 500, "records come in batches, and one by one only where a replica lags")

	last, err := f.Last(t.Context(), "p")
	require.NoError(t, err)
	assert.Equal(t, seqs[519], last.Seq)
	last, err = f.Last(t.Context(), "nobody")
	require.NoError(t, err)
	assert.Nil(t, last)
}

func TestARecordOfAnySizeIsStored(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		aRecordOfAnySizeIsStored(t, newFixture(t, c, "big"))
	}, natstest.SmallMessagesIfShort)
}

func aRecordOfAnySizeIsStored(t *testing.T, f fixture) {
	limit := int(f.js.Conn().MaxPayload())
	some, giant := limit*2/5, limit*5/2
	for name, sizes := range map[string][]int{
		"backlog": {some, some, some, 10}, "giant_first": {giant, 10}, "giant_last": {10, giant},
		"giant_alone": {limit + 1},
	} {
		big := record(name)
		big.ID, big.Due = "the id", 99
		for i, size := range sizes {
			big.Events = append(big.Events, event.Event{
				Type: event.Granted, Version: int64(i + 2), Reason: strings.Repeat("x", size),
			})
		}
		before := f.fill(t, name, 1)[0]
		_, err := f.Append(t.Context(), big, 0)
		require.ErrorIs(t, err, eventlog.ErrConflict, name)
		seq, err := f.Append(t.Context(), big, before)
		require.NoError(t, err, name)

		events, err := f.Events(t.Context(), name, seq)
		require.NoError(t, err)
		assert.True(t, assert.ObjectsAreEqual(big.Events, events), name)
		last, err := f.Last(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, []any{"the id", int64(99)}, []any{last.ID, last.Due})
		assert.Len(t, f.replay(t, eventlog.ReplayOptions{Player: name})[name], 1+len(sizes))
	}
}

func replayCoversEveryStream(t *testing.T, f fixture) {
	all, latest, streams := map[string][]int64{}, map[string][]int64{}, map[int]bool{}
	for i := range 8 {
		player := fmt.Sprint("p", i)
		f.fill(t, player, 3)
		all[player], latest[player], streams[f.Stream(player)] = []int64{1, 2, 3}, []int64{3}, true
	}
	require.Len(t, streams, 2)
	assert.Equal(t, all, f.replay(t, eventlog.ReplayOptions{}))
	assert.Equal(t, map[string][]int64{"p3": {1, 2, 3}}, f.replay(t, eventlog.ReplayOptions{Player: "p3"}))
	assert.Equal(t, map[string][]int64{"p6": {3}, "p7": {2, 3}},
		f.replay(t, eventlog.ReplayOptions{After: after(f, map[string]uint64{"p6": 11, "p7": 10})}))
	// A replica that lags gives an earlier record first, and then the later ones.
	for player, versions := range f.replay(t, eventlog.ReplayOptions{Latest: true}) {
		assert.Equal(t, latest[player], versions[len(versions)-1:])
		delete(latest, player)
	}
	assert.Empty(t, latest)
}

// The records add up to several times what any one delivery window holds.
func latestMissesNoPlayer(t *testing.T, f fixture) {
	for i := range 120 {
		big := record(fmt.Sprint("p", i), 1)
		big.Events[0].Reason = strings.Repeat("x", 150_000)
		_, err := f.Append(t.Context(), big, 0)
		require.NoError(t, err)
	}
	assert.Len(t, f.replay(t, eventlog.ReplayOptions{Latest: true}), 120)
}

func after(f fixture, byPlayer map[string]uint64) []uint64 {
	seqs := make([]uint64, 2)
	for player, seq := range byPlayer {
		seqs[f.Stream(player)] = seq
	}
	return seqs
}

func followGoesOnAfterCatchingUp(t *testing.T, f fixture) {
	f.fill(t, "p0", 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []string
	options := eventlog.ReplayOptions{Follow: true, CaughtUp: func() {
		seen = append(seen, "caught up")
		f.fill(t, "p1", 1)
	}}
	for entry, err := range f.Replay(ctx, options) {
		if err != nil {
			require.ErrorIs(t, err, context.Canceled)
		} else if seen = append(seen, entry.Player); entry.Player == "p1" {
			cancel()
		}
	}
	assert.Equal(t, []string{"p0", "caught up", "p1"}, seen)
}

func damageIsReportedWithPosition(t *testing.T, f fixture) {
	subject := fmt.Sprintf("idlewell.%s.log.%d.p", f.Game(), f.Partition("p"))
	for _, body := range []string{"not json", `{"format":3}`} {
		_, err := f.js.Publish(t.Context(), subject, []byte(body))
		require.NoError(t, err)
	}
	_, err := f.Append(t.Context(), record("p", 1), 2)
	require.NoError(t, err)
	var outcomes []string
	for entry, err := range f.Replay(t.Context(), eventlog.ReplayOptions{}) {
		if entry != nil {
			outcomes = append(outcomes, "record")
			continue
		}
		require.ErrorIs(t, err, eventlog.ErrUnreadable)
		outcomes = append(outcomes, err.Error())
	}
	require.Len(t, outcomes, 3)
	assert.Contains(t, outcomes[0], "sequence 1 of stream "+f.StreamName(f.Stream("p")))
	assert.Contains(t, outcomes[1], "upgrade idlewell")
}

func aFullStreamKeepsOldRecords(t *testing.T, f fixture) {
	seqs := f.fill(t, "p", 3)
	status, err := f.Status(t.Context(), f.Stream("p"))
	require.NoError(t, err)
	status.Config.MaxBytes = int64(status.State.Bytes) + 10
	_, err = f.js.UpdateStream(t.Context(), status.Config)
	require.NoError(t, err)

	_, err = f.Append(t.Context(), record("p", 4), seqs[2])
	require.ErrorIs(t, err, eventlog.ErrFull)
	assert.Equal(t, map[string][]int64{"p": {1, 2, 3}}, f.replay(t, eventlog.ReplayOptions{}))
}

func aFenceProvesTheLastSequence(t *testing.T, f fixture) {
	require.NoError(t, f.Fence(t.Context(), "p", 0))
	seqs := f.fill(t, "p", 2)
	require.ErrorIs(t, f.Fence(t.Context(), "p", seqs[0]), eventlog.ErrConflict)
	require.NoError(t, f.Fence(t.Context(), "p", seqs[1]))
	require.NoError(t, f.Fence(t.Context(), "p", seqs[1]))

	assert.Equal(t, map[string][]int64{"p": {1, 2}}, f.replay(t, eventlog.ReplayOptions{}))
	_, err := f.Append(t.Context(), record("p", 3), seqs[1])
	require.NoError(t, err)
	assert.Equal(t, map[string][]int64{"p": {1, 2, 3}}, f.replay(t, eventlog.ReplayOptions{}),
		"a fence between records")
	status, err := f.Status(t.Context(), f.Stream("p"))
	require.NoError(t, err)
	assert.EqualValues(t, 4, status.State.Msgs, "three records and the last fence")
}

func anotherLayoutIsRefused(t *testing.T, f fixture) {
	_, err := eventlog.Create(t.Context(), f.js, f.Game(), eventlog.Layout{Streams: 3})
	require.ErrorContains(t, err, "streams = 2, not 3")
	same, err := eventlog.Create(t.Context(), f.js, f.Game(), eventlog.Layout{})
	require.NoError(t, err)
	assert.Equal(t, f.Layout(), same.Layout())
	_, err = eventlog.Open(t.Context(), f.js, "absent")
	require.ErrorIs(t, err, eventlog.ErrNoGame)

	require.NoError(t, f.AppendGameFile(t.Context(), eventlog.GameFile{Hash: "a"}, 0))
	require.NoError(t, f.js.DeleteStream(t.Context(), f.StreamName(1)))
	_, err = eventlog.Create(t.Context(), f.js, f.Game(), eventlog.Layout{})
	require.ErrorIs(t, err, jetstream.ErrStreamNotFound, "lost players must not start again from nothing")
}

func theTimelineIsAppendOnly(t *testing.T, f fixture) {
	first := eventlog.GameFile{Hash: "a", At: 1, Source: []byte("x")}
	second := eventlog.GameFile{Hash: "b", At: 2, Source: make([]byte, 512<<10)}
	require.NoError(t, f.AppendGameFile(t.Context(), first, 0))
	require.ErrorIs(t, f.AppendGameFile(t.Context(), second, 0), eventlog.ErrConflict)
	require.NoError(t, f.AppendGameFile(t.Context(), second, 1))
	files, err := f.GameFiles(t.Context(), 0)
	require.NoError(t, err)
	assert.Equal(t, []eventlog.GameFile{first, second}, files)
}

// The hash decides where records are stored, so it can never change.
func TestPartitionsAreStable(t *testing.T) {
	log, err := eventlog.Create(t.Context(), natstest.Start(t, 1).JetStream(t), "g", eventlog.Layout{})
	require.NoError(t, err)
	assert.Equal(t, 0xe40c292c%64, log.Partition("a"))
	assert.Equal(t, 0xbf9cf968%64, log.Partition("foobar"))
}

func fillKeepsEachPlayersOrder(t *testing.T, f fixture) {
	tombstone := func(player string, version int64) *eventlog.Record {
		r := record(player, version)
		r.Events[0].Type = event.Erased
		return r
	}
	var records []*eventlog.Record
	want := map[string][]int64{}
	for n := range 2500 { // which is several writes to each stream
		player := fmt.Sprint("p", n*n%7)
		want[player] = append(want[player], int64(len(want[player])+1))
		records = append(records, record(player, int64(len(want[player]))))
		if n == 1000 {
			records[n].Events[0].Reason = strings.Repeat("long ", 300_000)
		}
	}
	records = append(records, tombstone("p2", 5000), tombstone("gone", 8))
	want["p2"], want["gone"] = []int64{5000}, []int64{8}

	require.NoError(t, f.Fill(t.Context(), slices.Values(records)))
	assert.Equal(t, want, f.replay(t, eventlog.ReplayOptions{}))
	again := []*eventlog.Record{record("p1", 1), record("p1", 2)}
	assert.ErrorIs(t, f.Fill(t.Context(), slices.Values(again)), eventlog.ErrConflict)
}
