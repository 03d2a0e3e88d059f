package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// website is the --http of a server that runs until the test ends.
type website struct {
	*testing.T
	client *http.Client
	url    string
}

// serveWeb expects HTTPS if there is an authority to trust.
func serveWeb(t *testing.T, authority *certificate, flags ...string) website {
	address := fmt.Sprint("127.0.0.1:", natstest.FreePorts(t, 1)[0])
	serve := exec.Command("idlewell", slices.Concat([]string{"serve", secureGame, "--http", address}, flags)...)
	serve.Stderr = t.Output()
	require.NoError(t, serve.Start())
	t.Cleanup(func() {
		assert.NoError(t, serve.Process.Kill())
		_ = serve.Wait() // it was killed
	})
	transport := &http.Transport{DisableKeepAlives: true}
	w := website{t, &http.Client{Transport: transport}, "http://" + address}
	if authority != nil {
		text, err := os.ReadFile(authority.file)
		require.NoError(t, err)
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		require.True(t, transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text))
		w.url = "https://" + address
	}
	natstest.Eventually(t, w.url, func() bool { return w.status(http.MethodGet, "/readyz", "", "") == http.StatusOK })
	return w
}

// status is 0 if there is no answer.
func (w website) status(method, path, password, body string) int {
	request, err := http.NewRequestWithContext(w.Context(), method, w.url+path, strings.NewReader(body))
	require.NoError(w, err)
	request.SetBasicAuth("", password)
	response, err := w.client.Do(request)
	if err != nil {
		return 0
	}
	require.NoError(w, response.Body.Close())
	return response.StatusCode
}

func TestHTTPSOnAnOutsideServer(t *testing.T) {
	keys := auth.Keys(t.TempDir())
	require.NoError(t, keys.Ensure())
	config, err := keys.ServerConfig()
	require.NoError(t, err)
	url := natstest.Start(t, 1, func(o *server.Options) { require.NoError(t, o.ProcessConfigString(config)) }).URL()
	authority := newCertificate(t, nil)
	own := newCertificate(t, authority)
	w := serveWeb(t, authority, "--nats", url, "--auth", "--keys", string(keys), "--guests",
		"--http-cert", own.file, "--http-key", own.keyFile)

	secret := `{"secret": "` + strings.Repeat("s", 32) + `"}`
	assert.Equal(t, http.StatusOK, w.status(http.MethodPost, "/guest", "", secret))
	assert.Equal(t, http.StatusOK, w.status(http.MethodGet, "/api/game", keys.ConsolePassword(), ""))
	w.url = strings.Replace(w.url, "https:", "http:", 1)
	assert.NotEqual(t, http.StatusOK, w.status(http.MethodPost, "/guest", "", secret))

	assert.Contains(t, failureOf(t, "serve", secureGame, "--nats", url, "--http", "127.0.0.1:0",
		"--http-cert", own.file, "--http-key", authority.keyFile), "--http-cert and --http-key: tls: private key")
}

func TestHTTPSOnTheEmbeddedServer(t *testing.T) {
	brokers, webs := newCertificate(t, nil), newCertificate(t, nil)
	broker, web := newCertificate(t, brokers), newCertificate(t, webs)
	flags := []string{"--listen", "127.0.0.1:0", "--tls-cert", broker.file, "--tls-key", broker.keyFile}
	// Each returns once it has had an answer under a certificate of that authority.
	serveWeb(t, brokers, append(flags, "--data", t.TempDir())...)
	serveWeb(t, webs, append(flags, "--data", t.TempDir(), "--http-cert", web.file, "--http-key", web.keyFile)...)
}

func TestAChangedConsolePasswordTakesEffect(t *testing.T) {
	data := t.TempDir()
	w := serveWeb(t, nil, "--data", data, "--listen", "127.0.0.1:0", "--auth")
	with := func(password string) int { return w.status(http.MethodGet, "/api/game", password, "") }
	old := auth.Keys(filepath.Join(data, "keys")).ConsolePassword()
	file := filepath.Join(data, "keys", "console.password")
	assert.Equal(t, http.StatusOK, with(old))

	require.NoError(t, os.WriteFile(file, []byte("new\n"), 0o600))
	assert.Equal(t, http.StatusUnauthorized, with(old))
	assert.Equal(t, http.StatusOK, with("new"))

	require.NoError(t, os.Remove(file))
	assert.Equal(t, http.StatusForbidden, with("new"))
	assert.Equal(t, http.StatusForbidden, with(""))
}
