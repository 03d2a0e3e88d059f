package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// folder is a Store on a disk. Only the owner and their group may read it, as records hold seeds.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) List(_ context.Context, name string) (names []string, err error) {
	entries, err := os.ReadDir(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (f folder) Open(_ context.Context, name string) (io.ReadCloser, string, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, "", err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, "", errors.Join(err, file.Close())
	}
	return file, versionOf(info), nil
}

func versionOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (f folder) Create(_ context.Context, name string, data []byte) error {
	path := f.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	if err := writeSynced(path, data); err != nil {
		return err
	}
	// Each folder that may be new is an entry of the one above.
	for range strings.Count(name, "/") + 1 {
		path = filepath.Dir(path)
		if err := syncFolder(path); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) Replace(ctx context.Context, name string, data []byte, version string) error {
	path := f.path(name)
	lock := flock.New(filepath.Join(filepath.Dir(path), "lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // the end of the process frees it too
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if versionOf(info) != version {
		return ErrRaced
	}
	// With one name for all drafts, none that a crash leaves can outlast the next erasure.
	draft := filepath.Join(filepath.Dir(path), "draft")
	if err := writeSynced(draft, data); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(draft, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func (f folder) Delete(_ context.Context, name string) error { return os.RemoveAll(f.path(name)) }

func writeSynced(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
