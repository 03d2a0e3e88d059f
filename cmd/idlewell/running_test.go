package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// running is `idlewell serve` of the lemonade game in a process of its own,
// and the commands that an operator runs on it.
type running struct {
	*testing.T
	// folder is where commands run, and data is the server's.
	folder, data string
	listen, web  string
	// env is added to that of every process.
	env  []string
	kill func()
	// log gets what the server writes.
	log io.Writer
}

func newRunning(t *testing.T) *running {
	ports := natstest.FreePorts(t, 2)
	r := &running{T: t, folder: t.TempDir(), data: t.TempDir(), log: t.Output()}
	r.listen, r.web = fmt.Sprint("127.0.0.1:", ports[0]), fmt.Sprint("127.0.0.1:", ports[1])
	r.env = []string{"GORACE=atexit_sleep_ms=0"}
	return r
}

func (r *running) command(args ...string) *exec.Cmd {
	command := exec.Command("idlewell", args...)
	command.Dir, command.Env = r.folder, slices.Concat(os.Environ(), r.env)
	return command
}

func (r *running) gameFile() string {
	path, err := filepath.Abs("../../examples/lemonade.yaml")
	require.NoError(r, err)
	return path
}

// serve starts the embedded server, and returns once it says whether it is ready.
func (r *running) serve() {
	r.start("--data", r.data, "--listen", r.listen)
}

func (r *running) start(flags ...string) {
	r.launch(append([]string{"serve", r.gameFile(), "--http", r.web}, flags...)...)
}

func (r *running) launch(args ...string) {
	server := r.command(args...)
	server.Stderr = r.log
	require.NoError(r, server.Start())
	r.kill = sync.OnceFunc(func() {
		assert.NoError(r, server.Process.Kill())
		assert.Error(r, server.Wait())
	})
	r.Cleanup(r.kill)
	natstest.Eventually(r, "the server", func() bool {
		status, text := r.get("/readyz")
		return status == http.StatusOK || strings.Contains(text, "damaged")
	})
}

// get returns the status 0 if there is no answer.
func (r *running) get(path string) (status int, text string) {
	response, err := http.Get("http://" + r.web + path)
	if err != nil {
		return 0, ""
	}
	defer func() { assert.NoError(r, response.Body.Close()) }()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func (r *running) awaitReady() {
	natstest.Eventually(r, "the server to be ready", func() bool { return isReady(r.web) })
}

func (r *running) awaitUnready(reason string) {
	natstest.Eventually(r, reason, func() bool {
		status, text := r.get("/readyz")
		return status == http.StatusServiceUnavailable && strings.Contains(text, reason)
	})
}

// try runs a command on the server, and returns all that it printed.
func (r *running) try(args ...string) (string, error) {
	output, err := r.command(append(args, "--nats", r.listen)...).CombinedOutput()
	return string(output), err
}

func (r *running) run(args ...string) string {
	r.Helper()
	output, err := r.try(args...)
	require.NoError(r, err, output)
	return output
}

// fail runs a command that must exit with 1.
func (r *running) fail(args ...string) string {
	r.Helper()
	output, err := r.try(args...)
	require.EqualError(r, err, "exit status 1", output)
	return output
}

// awaitHealthy waits for the timer service too, which starts after the server is ready.
func (r *running) awaitHealthy() {
	natstest.Eventually(r, "status --check to pass", func() bool {
		_, err := r.try("status", "--check")
		return err == nil
	})
}
