package broker_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestTheWebSocketLetsInAppShellsAndWildcards(t *testing.T) {
	address := fmt.Sprint("127.0.0.1:", natstest.FreePorts(t, 1)[0])
	b, err := broker.Start(broker.Options{
		Data: t.TempDir(), Listen: "127.0.0.1:0", WebSocket: address, Logger: slog.New(slog.DiscardHandler),
		Origins: []string{"capacitor://localhost", "https://*.portal.example", "https://game.example"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Stop()) })

	for origin, isAllowed := range map[string]bool{
		"capacitor://localhost": true, "https://a.portal.example": true, "https://game.example": true, "": true,
		"https://other.example": false, "http://localhost": false, "null": false,
	} {
		nc, err := nats.Connect("ws://"+address, nats.WebSocketConnectionHeaders(http.Header{"Origin": {origin}}))
		if assert.Equal(t, isAllowed, err == nil, origin) && isAllowed {
			assert.NoError(t, nc.Flush())
			nc.Close()
		}
	}
}
