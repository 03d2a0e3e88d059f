package server_test

import (
	"bufio"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// relabel is a dialer that has a real server give another version.
type relabel string

func (version relabel) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	return &relabelled{Conn: conn, lines: bufio.NewReader(conn), version: string(version)}, nil
}

type relabelled struct {
	net.Conn
	lines   *bufio.Reader
	line    strings.Reader
	version string
}

func (r *relabelled) Read(into []byte) (int, error) {
	if r.line.Len() == 0 {
		line, err := r.lines.ReadString('\n')
		if err != nil {
			return 0, err
		}
		if strings.HasPrefix(line, "INFO ") {
			line = strings.Replace(line, `"version":"`+natsserver.VERSION, `"version":"`+r.version, 1)
		}
		r.line.Reset(line)
	}
	return r.line.Read(into)
}

// startOn starts and stops a server on an outside NATS of some version, and returns its log.
func startOn(t *testing.T, version string, keys auth.Keys) (string, error) {
	g, err := game.Parse("game", []byte(`{game: g, currencies: {gems: {}}, contents: {main: {}}}`))
	require.NoError(t, err)
	url := natstest.Start(t, 1, func(o *natsserver.Options) {
		if keys != "" {
			config, err := keys.ServerConfig()
			require.NoError(t, err)
			require.NoError(t, o.ProcessConfigString(config))
		}
	}).URL()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	s, err := server.Start(t.Context(), server.Options{
		Worker: worker.Config{Game: g, Logger: slog.New(slog.NewTextHandler(log, nil))},
		Keys:   keys,
		Dial: func(options ...nats.Option) (*nats.Conn, error) {
			options = append(options, nats.SetCustomDialer(relabel(version)), nats.Timeout(natstest.Patience))
			return nats.Connect(url, options...)
		},
	})
	if err != nil {
		return "", err
	}
	require.NoError(t, s.Stop())
	text, err := os.ReadFile(log.Name())
	return string(text), err
}

func TestSignInNeedsARecentServer(t *testing.T) {
	const warning = "ignores the cap on a player's subscriptions"
	keys := auth.Keys(t.TempDir())
	require.NoError(t, keys.Ensure())

	_, err := startOn(t, "2.12.6", keys)
	assert.ErrorContains(t, err, "version 2.12.6, and sign-in needs 2.12.7 or later")

	log, err := startOn(t, "2.12.7", keys)
	require.NoError(t, err)
	assert.Contains(t, log, warning)

	log, err = startOn(t, "2.14.0", keys)
	require.NoError(t, err)
	assert.NotContains(t, log, warning)

	log, err = startOn(t, "2.12.0", "")
	require.NoError(t, err, "without sign-in")
	assert.NotContains(t, log, warning)
}
