package main

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// smallDisk mounts a file system of 32 MiB.
func smallDisk(t *testing.T) string {
	folder := t.TempDir()
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=32m"); err != nil {
		t.Skip("this test needs the right to mount:", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
	return folder
}

// fill leaves so many bytes of a disk free, and returns the file that takes the rest.
func fill(t *testing.T, disk string, leave int64) string {
	var space syscall.Statfs_t
	require.NoError(t, syscall.Statfs(disk, &space))
	path := filepath.Join(disk, "filler")
	err := os.WriteFile(path, make([]byte, int64(space.Bavail)*space.Bsize-leave), 0o600)
	if leave > 0 {
		require.NoError(t, err)
	}
	return path
}

func TestAFullDiskIsRefusedHonestlyAndThenForgotten(t *testing.T) {
	for name, leave := range map[string]int64{"nearly": 1 << 20, "to the last byte": 0} {
		t.Run(name, func(t *testing.T) {
			r := newRunning(t)
			disk := smallDisk(t)
			r.data = filepath.Join(disk, "data")
			r.serve()
			r.run("admin", "ann", "grant", "gems=1")

			filler := fill(t, disk, leave)
			r.awaitUnready("is full")
			assert.Contains(t, r.fail("admin", "ann", "grant", "gems=100", "--timeout", "1s"), "no room")
			assert.Contains(t, r.fail("status", "--check"), "is full")
			r.assertGems("ann", "21")
			status, _ := r.get("/readyz")
			assert.Equal(t, http.StatusServiceUnavailable, status)

			require.NoError(t, os.Remove(filler))
			r.awaitReady()
			r.run("admin", "ann", "grant", "gems=2")
			r.assertGems("ann", "23")
			natstest.Eventually(t, "verify", func() bool {
				_, err := r.try("verify")
				return err == nil
			})
		})
	}
}
