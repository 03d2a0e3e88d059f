package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A key for the backend's HTTP requests is in backend-<n>.key, and begins with the name of its file.
const backendPrefix, backendSuffix = "backend-", ".key"

var backendKey = regexp.MustCompile(`^(backend-\d{1,9})-\w{26,128}$`)

// RotateBackend adds a key for the backend, and returns its file. Earlier keys stay trusted.
func (k Keys) RotateBackend() (string, error) {
	name := backendPrefix + strconv.Itoa(k.newestOf(backendPrefix, backendSuffix)+1)
	file := filepath.Join(string(k), name+backendSuffix)
	return file, writeNew(file, []byte(name+"-"+rand.Text()+"\n"))
}

// IsBackendKey reads the key's file each time, so that deleting it takes effect at once.
func (k Keys) IsBackendKey(given string) bool {
	parts := backendKey.FindStringSubmatch(given)
	if parts == nil {
		return false
	}
	text, _ := os.ReadFile(filepath.Join(string(k), parts[1]+backendSuffix)) // with no file, nothing matches
	return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(string(text))), []byte(given)) == 1
}
