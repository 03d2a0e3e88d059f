// Package auth signs players in. The studio's backend signs a token that names
// a game and a player. NATS hands it to a worker by auth callout, and the worker
// answers with the few subjects that the player may use.
package auth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nats-io/nkeys"

	"github.com/idlewell/idlewell/internal/system/ignorefile"
)

//go:embed sign-in.conf
var signInConfig string

// The NATS keys of a folder, each in <name>.nk.
const (
	Operator  = "operator"
	Backend   = "backend"
	Analytics = "analytics"
	callout   = "callout"
)

var natsKeys = []string{Operator, Backend, Analytics, callout}

// Keys is a folder of keys. Besides the NATS keys it has token-<n>.pem, which
// signs tokens, and token-<n>.pub.pem, which is trusted for as long as it is
// there. Files are read when they are needed, so a rotation needs no restart.
type Keys string

// Seed returns the path of a NATS key.
func (k Keys) Seed(name string) string { return filepath.Join(string(k), name+".nk") }

func (k Keys) tokenKey(id, suffix string) string { return filepath.Join(string(k), "token-"+id+suffix) }

func (k Keys) consolePasswordFile() string { return filepath.Join(string(k), "console.password") }

// ConsolePassword returns the password of the console, or "" if the folder has none.
func (k Keys) ConsolePassword() string {
	text, _ := os.ReadFile(k.consolePasswordFile()) // with no password, the console stays off
	return strings.TrimSpace(string(text))
}

// Patterns matches the files of a folder of keys, each after a prefix.
func Patterns(prefix string) []string {
	patterns := []string{prefix + "token-*.pem", prefix + "console.password", prefix + "nats.env"}
	patterns = append(patterns, prefix+"backend-*.key")
	for _, name := range natsKeys {
		patterns = append(patterns, prefix+name+".nk")
	}
	return patterns
}

// Ensure makes the keys that are missing, leaves the others alone, and has git ignore them all.
func (k Keys) Ensure() error {
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	// It names the keys, and not "*", as the folder may hold a project.
	err := ignorefile.Add(filepath.Join(string(k), ".gitignore"), 0o600, "Idlewell's keys.", Patterns("/"))
	if err != nil {
		return err
	}
	for _, name := range natsKeys {
		prefix := nkeys.PrefixByteUser
		if name == callout {
			prefix = nkeys.PrefixByteAccount
		}
		pair, err := nkeys.CreatePair(prefix)
		if err != nil {
			return err
		}
		seed, _ := pair.Seed() // a new pair has one
		if err := writeNew(k.Seed(name), append(seed, '\n')); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := writeNew(k.consolePasswordFile(), []byte(rand.Text()+"\n")); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if k.newest(".pub.pem") == 0 {
		if _, err := k.Rotate(); err != nil {
			return err
		}
	}
	if k.newestOf(backendPrefix, backendSuffix) == 0 {
		if _, err := k.RotateBackend(); err != nil {
			return err
		}
	}
	variables, err := k.variables()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(k), "nats.env"), []byte(variables), 0o600)
}

// Rotate adds a key that signs from now on, and returns its id. Earlier keys stay trusted.
func (k Keys) Rotate() (string, error) {
	id := strconv.Itoa(max(k.newest(".pub.pem"), k.newest(".pem")) + 1)
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	publicDER, _ := x509.MarshalPKIXPublicKey(public) // Ed25519 keys always encode
	privateDER, _ := x509.MarshalPKCS8PrivateKey(private)
	// It must be trusted before anything is signed with it.
	publicPEM := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: publicDER})
	if err := writeNew(k.tokenKey(id, ".pub.pem"), publicPEM); err != nil {
		return "", err
	}
	return id, writeNew(k.tokenKey(id, ".pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateDER}))
}

// newest returns the highest id among the token keys with a suffix, or 0.
func (k Keys) newest(suffix string) int { return k.newestOf("token-", suffix) }

func (k Keys) newestOf(prefix, suffix string) (id int) {
	files, _ := os.ReadDir(string(k)) // a folder that cannot be read has no keys
	for _, file := range files {
		name, isOfKind := strings.CutPrefix(file.Name(), prefix)
		if n, err := strconv.Atoi(strings.TrimSuffix(name, suffix)); isOfKind && err == nil {
			id = max(id, n)
		}
	}
	return id
}

func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func (k Keys) pair(name string) (nkeys.KeyPair, error) {
	seed, err := os.ReadFile(k.Seed(name))
	if err != nil {
		return nil, fmt.Errorf("%w; `idlewell keys` makes the keys", err)
	}
	pair, err := nkeys.ParseDecoratedNKey(seed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.Seed(name), err)
	}
	return pair, nil
}

// variables returns NAME=key lines, which are both an env file and NATS config.
func (k Keys) variables() (text string, err error) {
	for _, name := range natsKeys {
		pair, err := k.pair(name)
		if err != nil {
			return "", err
		}
		public, _ := pair.PublicKey() // a seed has one
		text += fmt.Sprintf("IDLEWELL_%s=%s\n", strings.ToUpper(name), public)
	}
	return text, nil
}

// ServerConfig returns the config that turns sign-in on in a NATS server.
func (k Keys) ServerConfig() (string, error) {
	variables, err := k.variables()
	return variables + signInConfig, err
}
