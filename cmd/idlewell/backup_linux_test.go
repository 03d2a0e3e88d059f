package main

import (
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// Windows refuses to rename an open file. Linux does not, but tells the order of the two.
func TestBackupClosesItsFileBeforeRenamingIt(t *testing.T) {
	url := natstest.Start(t, 1).URL()
	serveWeb(t, nil, "--nats", url)
	folder := t.TempDir()
	watch, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	require.NoError(t, err)
	defer func() { assert.NoError(t, syscall.Close(watch)) }()
	_, err = syscall.InotifyAddWatch(watch, folder, syscall.IN_CLOSE_WRITE|syscall.IN_MOVED_TO)
	require.NoError(t, err)

	output, err := exec.Command("idlewell", "backup", filepath.Join(folder, "game.gz"), "--nats", url).CombinedOutput()
	require.NoError(t, err, "%s", output)

	buffer := make([]byte, 4096)
	size, err := syscall.Read(watch, buffer)
	require.NoError(t, err)
	var happened []uint32
	for rest := buffer[:size]; len(rest) > 0; {
		var event syscall.InotifyEvent
		header, err := binary.Decode(rest, binary.NativeEndian, &event)
		require.NoError(t, err)
		happened = append(happened, event.Mask)
		rest = rest[header+int(event.Len):]
	}
	assert.Equal(t, []uint32{syscall.IN_CLOSE_WRITE, syscall.IN_MOVED_TO}, happened)
}
