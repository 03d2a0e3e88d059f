package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/natstest"
)

// testdata/format1 was written by the first release, and is never made again.
// It has two streams, two revisions, snapshots, a projection, a durable
// position, an erased player, and a backup of the same game.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	folder, ports := t.TempDir(), natstest.FreePorts(t, 2)
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/format1")))
	listen, web := fmt.Sprint("127.0.0.1:", ports[0]), fmt.Sprint("127.0.0.1:", ports[1])
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command("idlewell", args...)
		cmd.Dir, cmd.Env = folder, append(os.Environ(), "NATS_URL="+listen, "GORACE=atexit_sleep_ms=0")
		return cmd
	}
	run := func(args ...string) string {
		output, err := command(args...).CombinedOutput()
		require.NoError(t, err, "%s: %s", args, output)
		return string(output)
	}
	recorded := func(name string) string {
		text, err := os.ReadFile(filepath.Join(folder, name+".json"))
		require.NoError(t, err)
		return string(text)
	}
	// With no timer service, nothing is added to the log by the passing of time.
	server := command("serve", "--data", "data", "--listen", listen, "--http", web, "--roles", "worker")
	require.NoError(t, server.Start())
	defer func() {
		assert.NoError(t, server.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, server.Wait())
	}()
	natstest.Eventually(t, "the server", func() bool { return isReady(web) })

	assert.Contains(t, run("verify"), "of 3 players, and 3 snapshots")
	assert.Empty(t, run("replay", "--durable", "keep"))
	for range 2 {
		for _, player := range []string{"ada", "bo"} {
			assert.JSONEq(t, recorded(player), run("state", player, "--at", "2030-01-01", "--json"))
		}
		assert.JSONEq(t, recorded("leaderboard"), run("leaderboard", "--json"))
		assert.Contains(t, run("act", "ada", "resume", "--id", "first"), "A repeat")
		assert.Contains(t, run("admin", "ada", "grant", "gems=1", "--receipt", "order-1"), `reason "starter"`)
		assert.Contains(t, run("export", "cy"), `"type":"erased"`)
		run("restore", "backup.jsonl.gz", "--yes")
	}
}
