package server_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
)

func TestCompressionAppliesFromTheFirstStart(t *testing.T) {
	g, err := game.Parse("game", []byte(`{game: g, currencies: {gems: {}}, contents: {main: {}}}`))
	require.NoError(t, err)
	data := t.TempDir()
	s, err := server.Start(t.Context(), server.Options{
		Worker:   worker.Config{Game: g, RateLimit: -1, Logger: slog.New(slog.DiscardHandler)},
		Broker:   broker.Options{Data: data, Listen: "127.0.0.1:0", LazySync: true},
		Compress: true,
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop()) })

	// The broker compresses a file when it begins the next, at 8 MiB.
	backend := client.New(s.Conn, "g").Backend("ada")
	file := func(name string) []string {
		found, err := filepath.Glob(filepath.Join(data, "jetstream/*/streams/IDLEWELL_LOG0_g/msgs", name))
		require.NoError(t, err)
		return found
	}
	for len(file("2.blk")) == 0 {
		for range 500 {
			_, err := backend.Do(t.Context(), wire.Request{
				Action: wire.Grant, Items: amount.Map{"gems": amount.New(1)}, Reason: strings.Repeat("why ", 60),
			})
			require.NoError(t, err)
		}
	}
	require.Eventually(t, func() bool {
		info, err := os.Stat(file("1.blk")[0])
		return err == nil && info.Size() < 4<<20
	}, time.Minute, 10*time.Millisecond)
}
