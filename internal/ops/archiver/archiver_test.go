package archiver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const bot = "bot-1-1"

// answers is what each reader of the past says.
func (s *site) answers() map[string]any {
	ctx, h := s.Context(), s.history()
	records := s.lines(h.Records(ctx, bot))
	var middle eventlog.Entry
	require.NoError(s, json.Unmarshal([]byte(records[len(records)/2]), &middle))
	export, err := s.live().Export(ctx, bot)
	require.NoError(s, err)
	verdict, err := h.Verify(ctx)
	require.NoError(s, err)
	require.Empty(s, verdict.Differences)

	var file bytes.Buffer
	summary, err := backup.Write(ctx, s.log, &file, nil)
	require.NoError(s, err)
	require.Len(s, summary.Extent.Through, 2, "the broker's count agrees with the backup's")
	var backedUp []string
	_, _, err = backup.Read(&file, func(r *eventlog.Record) { backedUp = append(backedUp, s.asJSON(r, nil)) })
	require.NoError(s, err)

	return map[string]any{
		"replay":      s.replay(eventlog.ReplayOptions{}),
		"shallow":     s.replay(eventlog.ReplayOptions{Shallow: true, Borrow: true}),
		"from midway": s.replay(eventlog.ReplayOptions{After: []uint64{middle.Seq, middle.Seq}}),
		"one player":  s.replay(eventlog.ReplayOptions{Player: bot}),
		"records":     records,
		"one record":  s.asJSON(s.log.RecordAt(ctx, bot, middle.Seq)),
		"state at":    s.asJSON(h.StateAt(ctx, bot, middle.Events[0].At)),
		"export":      s.asJSON(export.Records, nil),
		"verify":      s.asJSON(verdict, nil),
		"backup":      backedUp,
	}
}

func TestEveryReaderGivesTheSameAnswers(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		s := newSite(t, c, "lemonade")
		s.play(1, 6)
		midway := time.Now()
		s.play(2, 3)
		s.grant(bot, "")
		s.stop()
		whole, stored := s.answers(), s.messages()

		first := s.archive(midway)
		assert.Equal(t, 6, first.Checkpoints)
		assert.Greater(t, first.Files, 2)
		assert.Less(t, s.messages(), stored)
		assert.Equal(t, whole, s.answers())

		second := s.archive(time.Now())
		assert.Len(t, whole["replay"], first.Records+second.Records)
		assert.Len(t, s.replay(eventlog.ReplayOptions{Latest: true}), 9)
		assert.Len(t, s.lines(s.log.Recent().Replay(t.Context(), eventlog.ReplayOptions{})), 9, "only checkpoints")
		assert.Equal(t, whole, s.answers())

		// Checkpoints that have grown old are stored again, and fill no file.
		assert.Equal(t, archiver.Totals{Checkpoints: 9}, s.archive(time.Now()))
		assert.Equal(t, whole, s.answers())
	})
}

func TestEachExampleGoesOnFromItsCheckpoints(t *testing.T) {
	files, err := filepath.Glob("../../../examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	c := natstest.Start(t, 1)
	for _, file := range files {
		rules, err := game.Load(file)
		require.NoError(t, err)
		t.Run(rules.ID, func(t *testing.T) {
			s := newSite(t, c, strings.TrimSuffix(filepath.Base(file), ".yaml"))
			s.play(1, 1)
			s.archive(time.Now())
			bringBack := s.hideArchive()
			s.restartCold()
			s.play(1, 1)
			bringBack()
			s.requireSound()
		})
	}
}

func TestAPlayerReturnsWithNoArchiveAtHand(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		s := newSite(t, c, "lemonade")
		batch := wire.Request{ID: "b", Action: wire.Batch, Actions: []wire.Request{{Action: wire.Resume}}}
		_, err := s.client.Player("ann").Do(t.Context(), batch)
		require.NoError(t, err)
		paid := s.grant("ann", "order-1")
		s.archive(time.Now())
		s.hideArchive()
		s.restartCold()

		again := s.grant("ann", "order-1")
		assert.True(t, again.Duplicate)
		assert.Empty(t, again.Events)
		assert.Equal(t, paid.State.Version, again.State.Version, "a checkpoint is no event")
		repeated, err := s.client.Player("ann").Do(t.Context(), batch)
		require.NoError(t, err)
		assert.Equal(t, []wire.Result{{Duplicate: true}}, repeated.Results)
		assert.Equal(t, paid.State.Version+1, s.grant("ann", "order-2").State.Version)

		_, verifyErr := s.history().Verify(t.Context())
		_, exportErr := s.live().Export(t.Context(), "ann")
		_, backupErr := backup.Write(t.Context(), s.log, io.Discard, nil)
		_, archiveErr := archiver.Run(t.Context(), s.log, s.options(time.Now()))
		replayErr := firstError(s.log.Replay(t.Context(), eventlog.ReplayOptions{}))
		for _, err := range []error{verifyErr, exportErr, backupErr, archiveErr, replayErr} {
			assert.ErrorContains(t, err, "are in the archive at "+s.to+", but it has nothing in")
		}
		assert.NoError(t, s.worker.Ready())
	})
}

func TestRecordsAndCheckpointsOfSeveralMessagesStayWhole(t *testing.T) {
	c := natstest.Start(t, 1, func(options *server.Options) { options.MaxPayload = 8 << 10 })
	s := newSite(t, c, "lemonade")
	var grants []wire.Request
	for n := range 50 {
		grants = append(grants, wire.Request{
			Action: wire.Grant, Items: amount.Map{"cash": amount.New(1)}, Receipt: fmt.Sprint("order-", n),
			Reason: strings.Repeat("<thanks> ", 3),
		})
	}
	for range 4 {
		_, err := s.client.Backend("ann").Do(t.Context(), wire.Request{Action: wire.Batch, Actions: grants[:40]})
		require.NoError(t, err)
		for i := range grants {
			grants[i].Receipt += "x"
		}
	}
	whole := s.replay(eventlog.ReplayOptions{})
	require.Greater(t, s.messages(), uint64(len(whole)))

	options := s.options(time.Now())
	options.FileSize = 1
	totals, err := archiver.Run(t.Context(), s.log, options)
	require.NoError(t, err)
	assert.Equal(t, len(whole), totals.Files)
	last, err := jsapi.Get(t.Context(), s.log.JetStream(), s.log.StreamName(s.log.Stream("ann")),
		jsapi.Query{LastFor: "idlewell.lemonade.log.*.ann"})
	require.NoError(t, err)
	require.Contains(t, string(last.Data), `"pieces"`)

	s.archive(time.Now())
	s.restartCold()
	assert.True(t, s.grant("ann", "order-1").Duplicate)
	assert.Equal(t, whole, s.replay(eventlog.ReplayOptions{}))
	s.requireSound()
}

func TestAReplayThatATrimOvertakesMissesNothing(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	// The broker sends some megabytes ahead of a reader.
	big := json.RawMessage(`"` + strings.Repeat("x", 200_000) + `"`)
	s.grant("ann", "")
	s.stop()
	last, err := s.log.Last(t.Context(), "ann")
	require.NoError(t, err)
	const count = 300
	for range count {
		last.Request, last.Backend = big, false
		last.Events = []event.Event{last.Events[len(last.Events)-1]}
		last.Events[0].Version++
		last.Seq, err = s.log.Append(t.Context(), &last.Record, last.Seq)
		require.NoError(t, err)
	}

	var version int64
	for entry, err := range s.log.Replay(t.Context(), eventlog.ReplayOptions{}) {
		require.NoError(t, err)
		require.Equal(t, version+1, entry.Events[0].Version)
		if version == 0 {
			_, err := archiver.Run(t.Context(), s.log, archiver.Options{To: s.to})
			require.NoError(t, err)
		}
		version = entry.Events[len(entry.Events)-1].Version
	}
	assert.Equal(t, last.Events[0].Version, version)
}

func TestSeveralRunAtOnceWhilePlayersActAndAreErased(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		s := newSite(t, c, "lemonade")
		var isOver atomic.Bool
		var others errgroup.Group
		for range 2 {
			others.Go(func() (err error) {
				for !isOver.Load() && err == nil {
					_, err = archiver.Run(t.Context(), s.log, archiver.Options{To: s.to, FileSize: 2000})
				}
				return err
			})
		}
		others.Go(func() error {
			for !isOver.Load() {
				verdict, err := s.history().Verify(t.Context())
				if err != nil || len(verdict.Differences) > 0 {
					return fmt.Errorf("verify: %v: %w", verdict, err)
				}
			}
			return nil
		})
		const rounds = 12
		for round := range rounds {
			gone := fmt.Sprint("gone", round)
			for n := range 5 {
				s.grant("ann", fmt.Sprint(round, "-", n))
				s.grant(gone, "secret"+fmt.Sprint(n))
			}
			require.NoError(t, s.live().Erase(t.Context(), gone))
		}
		isOver.Store(true)
		require.NoError(t, others.Wait())

		s.archive(time.Now())
		s.requireSound()
		assert.NotContains(t, s.archivedText(), "secret")
		assert.Len(t, s.replay(eventlog.ReplayOptions{}), 5*rounds+rounds)
	})
}

// mortal dials connections that die before their nth write.
type mortal struct{ writesLeft *atomic.Int64 }

type mortalConn struct {
	net.Conn
	mortal
}

func (m mortal) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return mortalConn{conn, m}, err
}

func (c mortalConn) Write(data []byte) (int, error) {
	if c.writesLeft.Add(-1) == 0 {
		_ = c.Close()
	}
	return c.Conn.Write(data)
}

// Every step of a run lies between two requests to the broker, so this kills one before each.
func TestAKillAtAnyPointLosesNothing(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	for n, hasFinished := int64(1), false; !hasFinished; n++ {
		s.grant("ann", fmt.Sprint(n))
		s.grant("bob", fmt.Sprint(n))
		whole := s.replay(eventlog.ReplayOptions{})

		m := mortal{new(atomic.Int64)}
		ctx, kill := context.WithCancel(t.Context())
		nc := s.cluster.Connect(t, nats.SetCustomDialer(m), nats.NoReconnect(),
			nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
			nats.ClosedHandler(func(*nats.Conn) { kill() }))
		js, err := jetstream.New(nc)
		require.NoError(t, err)
		log, err := eventlog.Open(ctx, js, s.rules.ID)
		require.NoError(t, err)
		m.writesLeft.Store(n)
		_, err = archiver.Run(ctx, log, s.options(time.Now()))
		hasFinished = err == nil
		require.True(t, hasFinished || m.writesLeft.Load() <= 0, "it failed unaided: %v", err)
		nc.Close()

		require.Equal(t, whole, s.replay(eventlog.ReplayOptions{}), "killed at write %d", n)
		s.requireSound()
		s.archive(time.Now())
	}
	assert.Equal(t, len(s.replay(eventlog.ReplayOptions{})), strings.Count(s.archivedText(), `"message":`),
		"no attempt is left over")
}
