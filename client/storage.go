package client

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Storage keeps a session's unsettled actions and its rules on the device. One session at a time may use it for a
// player. A key has only letters, digits, dots, - and _.
type Storage interface {
	// Load returns nil for a key that was never saved.
	Load(key string) ([]byte, error)
	// Save must leave the old value or the new one, should the app be killed.
	Save(key string, value []byte) error
}

// Folder is a Storage with a file for each key. It is made when it is first needed.
type Folder string

// Load implements Storage.
func (f Folder) Load(key string) ([]byte, error) {
	value, err := os.ReadFile(filepath.Join(string(f), key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

// Save implements Storage.
func (f Folder) Save(key string, value []byte) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(string(f), key), bytes.NewReader(value))
}
