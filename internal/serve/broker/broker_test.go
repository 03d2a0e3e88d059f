package broker_test

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
)

func TestAWaitingSignInIsSentNoPing(t *testing.T) {
	keys := auth.Keys(t.TempDir())
	require.NoError(t, keys.Ensure())
	config, err := keys.ServerConfig()
	require.NoError(t, err)
	config = strings.Replace(config, "timeout: 30", "timeout: 6", 1) // Stop waits for it
	b, err := broker.Start(broker.Options{
		Data: t.TempDir(), Listen: "127.0.0.1:0", SignIn: config, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Stop()) })

	conn, err := net.Dial("tcp", strings.TrimPrefix(b.URL(), "nats://"))
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	lines := bufio.NewReader(conn)
	_, err = lines.ReadString('\n')
	require.NoError(t, err)
	_, err = fmt.Fprint(conn, "CONNECT {\"auth_token\":\"unanswered\",\"verbose\":false}\r\n")
	require.NoError(t, err)

	require.NoError(t, conn.SetReadDeadline(time.Now().Add(auth.FirstPing+time.Second)))
	line, err := lines.ReadString('\n')
	require.ErrorIs(t, err, os.ErrDeadlineExceeded, line)
}
