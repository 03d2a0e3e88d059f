package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/serve/auth"
)

// command runs idlewell without the user's settings for NATS, so that it can reach only a throwaway server.
func (r run) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.Program, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "NATS_") })
	return command
}

// withSignInServer runs `idlewell serve --auth` on a throwaway folder. It is a process of its own,
// as both ends of a crowd's connections are more files than one process may have open.
func (r run) withSignInServer(ctx context.Context, use func(url string, keys auth.Keys) error) (err error) {
	folder, err := os.MkdirTemp("", "idlewell-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	keys, file := filepath.Join(folder, "keys"), filepath.Join(folder, "game.yaml")
	if err := os.WriteFile(file, r.Game.Source, 0o600); err != nil {
		return err
	}
	serve := r.command(ctx, "serve", file, "--auth", "--keys", keys, "--data", folder,
		"--listen", "127.0.0.1:0", "--log-format", "json")
	log, err := serve.StderrPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	defer serve.Wait()         //nolint:errcheck // it is killed
	defer serve.Process.Kill() //nolint:errcheck // it may have ended
	url, err := awaitServing(log)
	if err != nil {
		return err
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
	return use(url, auth.Keys(keys))
}

// awaitServing reads the server's log up to the line that gives its address.
func awaitServing(log io.Reader) (url string, err error) {
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		last = lines.Text()
		var entry struct{ Msg, NATS string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "serving" {
			return entry.NATS, nil
		}
	}
	return "", fmt.Errorf("the server did not start: %s", last)
}
