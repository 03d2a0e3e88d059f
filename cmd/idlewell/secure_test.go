package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestCredentialsFile(t *testing.T) {
	operator, operatorID := newIdentity(t, nkeys.CreateOperator)
	accounts := new(server.MemAccResolver)
	newAccount := func(limits jwt.JetStreamLimits) (nkeys.KeyPair, string) {
		key, id := newIdentity(t, nkeys.CreateAccount)
		claims := jwt.NewAccountClaims(id)
		claims.Limits.JetStreamLimits = limits
		token, err := claims.Encode(operator)
		require.NoError(t, err)
		require.NoError(t, accounts.Store(id, token))
		return key, id
	}
	_, system := newAccount(jwt.JetStreamLimits{})
	plain, _ := newAccount(jwt.JetStreamLimits{})
	studio, _ := newAccount(jwt.JetStreamLimits{
		DiskStorage: jwt.NoLimit, MemoryStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit,
	})
	stranger, _ := newIdentity(t, nkeys.CreateAccount)
	url := natstest.Start(t, 1, func(o *server.Options) {
		o.TrustedOperators = []*jwt.OperatorClaims{jwt.NewOperatorClaims(operatorID)}
		o.AccountResolver, o.SystemAccount = accounts, system
	}).URL()

	creds := writeCredentials(t, studio)
	assertPlays(t, url, []string{"--creds", creds}, []string{"NATS_CREDS=" + creds})
	assertRefused(t, url, "Authorization Violation")
	assertRefused(t, url, "Authorization Violation", "--creds", writeCredentials(t, stranger))
	assertRefused(t, url, "absent.creds", "--creds", filepath.Join(t.TempDir(), "absent.creds"))
	assert.Contains(t, failureOf(t, "serve", secureGame, "--nats", url, "--creds", writeCredentials(t, plain)),
		"no JetStream for this account")
}

func TestTLS(t *testing.T) {
	authority := newCertificate(t, nil)
	url := startTLS(t, authority, false)
	assertPlays(t, url, []string{"--tls-ca", authority.file}, []string{"NATS_CA=" + authority.file})
	assertRefused(t, url, "failed to verify certificate")
	assertRefused(t, url, "failed to verify certificate", "--tls-ca", newCertificate(t, nil).file)
	// Asking for TLS must never end in a plain connection.
	assertRefused(t, natstest.Start(t, 1).URL(), "secure connection not available", "--tls-ca", authority.file)
}

func TestTLSWithClientCertificate(t *testing.T) {
	authority := newCertificate(t, nil)
	url := startTLS(t, authority, true)
	ours := newCertificate(t, authority)
	theirs := newCertificate(t, newCertificate(t, nil))
	assertPlays(t, url,
		[]string{"--tls-ca", authority.file, "--tls-cert", ours.file, "--tls-key", ours.keyFile},
		[]string{"NATS_CA=" + authority.file, "NATS_CERT=" + ours.file, "NATS_KEY=" + ours.keyFile})
	// In TLS 1.3 the server's refusal races with the client's first write, so the wording varies.
	assertRefused(t, url, "tls", "--tls-ca", authority.file)
	assertRefused(t, url, "tls", "--tls-ca", authority.file, "--tls-cert", theirs.file, "--tls-key", theirs.keyFile)
	assertRefused(t, url, "private key does not match", "--tls-ca", authority.file, "--tls-cert", ours.file,
		"--tls-key", theirs.keyFile)
}

const secureGame = "../../examples/lemonade.yaml"

// assertPlays serves a game and acts with the flags, and reads the result with the environment.
func assertPlays(t *testing.T, url string, flags, env []string) {
	t.Helper()
	web := fmt.Sprint("127.0.0.1:", natstest.FreePorts(t, 1)[0])
	flags = slices.Concat(flags, []string{"--nats", url})
	serve := exec.Command("idlewell", slices.Concat([]string{"serve", secureGame, "--http", web}, flags)...)
	serve.Stderr = t.Output()
	require.NoError(t, serve.Start())
	defer func() {
		assert.NoError(t, serve.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, serve.Wait())
	}()
	natstest.Eventually(t, "the worker", func() bool { return isReady(web) })

	output, err := exec.Command("idlewell",
		slices.Concat([]string{"act", "p1", "buy", "rush"}, flags)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	state := exec.Command("idlewell", "state", "p1", "--nats", url)
	state.Env = append(os.Environ(), env...)
	output, err = state.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "rush")
}

// assertRefused checks that serve and a client command both fail, and say why.
func assertRefused(t *testing.T, url, why string, flags ...string) {
	t.Helper()
	for _, command := range [][]string{{"serve", secureGame}, {"state", "p1"}} {
		output := failureOf(t, slices.Concat(command, []string{"--nats", url}, flags)...)
		assert.Regexp(t, "^cannot connect to NATS at "+url+": .*"+why, output)
	}
}

func failureOf(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	defer cancel()
	command := exec.CommandContext(ctx, "idlewell", args...)
	output, err := command.CombinedOutput()
	require.Error(t, err, "%s", output)
	assert.Equal(t, exitFailure, command.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

func newIdentity(t *testing.T, create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
	key, err := create()
	require.NoError(t, err)
	id, err := key.PublicKey()
	require.NoError(t, err)
	return key, id
}

// writeCredentials returns the credentials file of a new user of an account.
func writeCredentials(t *testing.T, account nkeys.KeyPair) string {
	user, id := newIdentity(t, nkeys.CreateUser)
	token, err := jwt.NewUserClaims(id).Encode(account)
	require.NoError(t, err)
	seed, err := user.Seed()
	require.NoError(t, err)
	text, err := jwt.FormatUserConfig(token, seed)
	require.NoError(t, err)
	return writeSecret(t, text)
}

func writeSecret(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

type certificate struct {
	template      *x509.Certificate
	key           ed25519.PrivateKey
	file, keyFile string
}

// newCertificate makes a certificate for loopback or, with no issuer, an authority.
func newCertificate(t *testing.T, issuer *certificate) *certificate {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	c := &certificate{key: private, template: &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}}
	if issuer == nil {
		issuer = c
	}
	signed, err := x509.CreateCertificate(rand.Reader, c.template, issuer.template, public, issuer.key)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	c.file = writeSecret(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	c.keyFile = writeSecret(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	return c
}

// startTLS returns the URL of a server that speaks only TLS.
func startTLS(t *testing.T, authority *certificate, verifyClients bool) string {
	own := newCertificate(t, authority)
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{
		CertFile: own.file, KeyFile: own.keyFile, CaFile: authority.file, Verify: verifyClients,
	})
	require.NoError(t, err)
	return natstest.Start(t, 1, func(o *server.Options) {
		o.TLSConfig, o.TLSVerify, o.TLSTimeout = config, verifyClients, natstest.Patience.Seconds()
	}).URL()
}
