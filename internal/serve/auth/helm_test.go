package auth_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/conf"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// helmConfig returns the NATS config that the Helm values add, in the form that the chart
// documents: JSON, in which a string between << and >> loses them and its quotes.
func helmConfig(t *testing.T) string {
	text, err := os.ReadFile("../../../deploy/helm/sign-in-values.yaml")
	require.NoError(t, err)
	var values struct {
		Config struct {
			Merge     map[string]any
			Websocket struct{ Merge map[string]any }
		}
	}
	require.NoError(t, yaml.Unmarshal(text, &values))
	values.Config.Merge["websocket"] = values.Config.Websocket.Merge

	var config strings.Builder
	encoder := json.NewEncoder(&config)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	require.NoError(t, encoder.Encode(values.Config.Merge))
	return regexp.MustCompile(`"<< (\S+) >>"`).ReplaceAllString(config.String(), "$1")
}

func TestTheHelmValuesHaveTheConfigOfACluster(t *testing.T) {
	s := site{T: t, keys: auth.Keys(t.TempDir())}
	s.exportKeys()
	helm := helmConfig(t)
	got, err := conf.Parse(helm)
	require.NoError(t, err)
	want, err := conf.ParseFile("../../../deploy/nats/sign-in.conf")
	require.NoError(t, err)
	assert.Equal(t, want["authorization"], got["authorization"])

	cluster := natstest.StartSecured(t, 1, s.identity(auth.Operator), func(o *natsserver.Options) {
		require.NoError(t, o.ProcessConfigString(helm))
		assert.NotEmpty(t, o.Websocket.AllowedOrigins)
		o.Websocket.Host, o.Websocket.Port, o.Websocket.NoTLS = "127.0.0.1", natsserver.RANDOM_PORT, true
	})
	config := auth.Config{Keys: s.keys, Game: "g", Logger: slog.New(slog.DiscardHandler)}
	require.NoError(t, auth.Serve(cluster.Connect(t), config))
	s.Server = &server.Server{NATS: cluster.Servers[0].WebsocketURL()}
	s.denied(s.player("ada"), []string{"idlewell.g.admin.ada"}, []string{">"})
	s.assertRefused("", "no token")
}
