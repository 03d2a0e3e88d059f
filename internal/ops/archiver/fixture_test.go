package archiver_test

import (
	"context"
	"encoding/json"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// site is a game that is served, with a folder for its archive.
type site struct {
	*testing.T
	cluster *natstest.Cluster
	log     *eventlog.Log
	client  *client.Client
	rules   *game.Game
	worker  *worker.Worker
	to      string
}

func newSite(t *testing.T, cluster *natstest.Cluster, example string) *site {
	rules, err := game.Load("../../../examples/" + example + ".yaml")
	require.NoError(t, err)
	s := &site{T: t, cluster: cluster, rules: rules, to: t.TempDir(), client: client.New(cluster.Connect(t), rules.ID)}
	s.serve()
	s.log, err = eventlog.Open(t.Context(), cluster.JetStream(t), rules.ID)
	require.NoError(t, err)
	return s
}

func (s *site) serve() {
	var err error
	s.worker, err = worker.Start(s.Context(), s.cluster.Connect(s), worker.Config{
		Game: s.rules, AllowSkip: true, RateLimit: -1, Roles: worker.RoleWorker, LazySync: len(s.cluster.Servers) == 1,
		Layout: eventlog.Layout{Streams: 2, Replicas: len(s.cluster.Servers)},
		Logger: slog.New(slog.NewTextHandler(s.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	require.NoError(s, err)
	s.Cleanup(s.stop)
}

func (s *site) stop() {
	if s.worker != nil {
		assert.NoError(s, s.worker.Stop(context.Background()))
		s.worker = nil
	}
}

// restartCold leaves nothing but the log to load a player from.
func (s *site) restartCold() {
	s.stop()
	snapshots, err := s.live().Snapshots(s.Context())
	require.NoError(s, err)
	require.NoError(s, snapshots.Drop(s.Context()))
	s.serve()
}

func (s *site) live() liveops.Game { return liveops.Game{JS: s.log.JetStream(), Log: s.log} }

// play has bot-SEED-1 and others play.
func (s *site) play(seed uint64, players int) {
	_, err := bots.Run(s.Context(), s.client, bots.Options{Players: players, Days: 2, Seed: seed})
	require.NoError(s, err)
}

func (s *site) grant(player, receipt string) *wire.Reply {
	s.Helper()
	request := wire.Request{Action: wire.Grant, Items: amount.Map{"cash": amount.New(1)}, Receipt: receipt}
	reply, err := s.client.Backend(player).Do(s.Context(), request)
	require.NoError(s, err)
	return reply
}

// options archives all that was stored before a time, in small files.
func (s *site) options(before time.Time) archiver.Options {
	return archiver.Options{To: s.to, Before: before, FileSize: 20_000}
}

func (s *site) archive(before time.Time) archiver.Totals {
	s.Helper()
	totals, err := archiver.Run(s.Context(), s.log, s.options(before))
	require.NoError(s, err)
	return totals
}

// hideArchive takes the folder away until the function is called.
func (s *site) hideArchive() (bringBack func()) {
	require.NoError(s, os.Rename(s.to, s.to+"-away"))
	return func() { require.NoError(s, os.Rename(s.to+"-away", s.to)) }
}

func (s *site) files() []string {
	files, err := filepath.Glob(filepath.Join(s.to, "*", "*", "*.zst"))
	require.NoError(s, err)
	return files
}

// archivedText is what zstd makes of every file.
func (s *site) archivedText() (text string) {
	decoder, err := zstd.NewReader(nil)
	require.NoError(s, err)
	defer decoder.Close()
	for _, file := range s.files() {
		data, err := os.ReadFile(file)
		require.NoError(s, err)
		data, _ = decoder.DecodeAll(data, nil) // an attempt may be cut short
		text += string(data)
	}
	return text
}

func (s *site) messages() (count uint64) {
	for stream := range s.log.Layout().Streams {
		status, err := s.log.Status(s.Context(), stream)
		require.NoError(s, err)
		count += status.State.Msgs
	}
	return count
}

func (s *site) history() *history.History {
	h, err := history.Open(s.Context(), s.log)
	require.NoError(s, err)
	return h
}

func (s *site) requireSound() {
	s.Helper()
	verdict, err := s.history().Verify(s.Context())
	require.NoError(s, err)
	require.Empty(s, verdict.Differences)
	if s.worker != nil {
		require.NoError(s, s.worker.Ready())
	}
}

func (s *site) asJSON(value any, err error) string {
	s.Helper()
	require.NoError(s, err)
	text, err := json.Marshal(value)
	require.NoError(s, err)
	return string(text)
}

func (s *site) lines(entries iter.Seq2[*eventlog.Entry, error]) (lines []string) {
	s.Helper()
	for entry, err := range entries {
		require.NoError(s, err)
		entry.Stored = entry.Stored.UTC()
		lines = append(lines, s.asJSON(entry, nil))
	}
	return lines
}

func (s *site) replay(options eventlog.ReplayOptions) []string {
	s.Helper()
	return s.lines(s.log.Replay(s.Context(), options))
}

func firstError(entries iter.Seq2[*eventlog.Entry, error]) error {
	for _, err := range entries {
		if err != nil {
			return err
		}
	}
	return nil
}
