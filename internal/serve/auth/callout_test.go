package auth_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	natsjwt "github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// asker puts requests of its own making to the callout, through a server with no sign-in.
type asker struct {
	*testing.T
	keys    auth.Keys
	nc      *nats.Conn
	server  nkeys.KeyPair
	answers chan *nats.Msg
	log     lines
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func newAsker(t *testing.T) *asker {
	a := &asker{T: t, keys: auth.Keys(t.TempDir()), answers: make(chan *nats.Msg, 1000), log: make(lines, 100)}
	require.NoError(t, a.keys.Ensure())
	cluster := natstest.Start(t, 1)
	a.nc = cluster.Connect(t)
	logger := slog.New(slog.NewTextHandler(a.log, nil))
	require.NoError(t, auth.Serve(a.nc, auth.Config{Keys: a.keys, Game: "g", Logger: logger}))
	_, err := a.nc.ChanSubscribe("answers.*", a.answers)
	require.NoError(t, err)
	a.server, err = nkeys.CreateServer()
	require.NoError(t, err)
	return a
}

// send has the answer come to answers.<name>. Unless it is adjusted, the request is good for an hour.
func (a *asker) send(name, token string, adjust ...func(*natsjwt.AuthorizationRequestClaims)) {
	user, err := nkeys.CreateUser()
	require.NoError(a, err)
	request := natsjwt.NewAuthorizationRequestClaims("callout")
	request.UserNkey, err = user.PublicKey()
	require.NoError(a, err)
	request.Server.Version, request.ConnectOptions.Token = natsserver.VERSION, token
	request.Expires = time.Now().Add(time.Hour).Unix()
	for _, f := range adjust {
		f(request)
	}
	encoded, err := request.Encode(a.server)
	require.NoError(a, err)
	require.NoError(a, a.nc.PublishRequest("$SYS.REQ.USER.AUTH", "answers."+name, []byte(encoded)))
}

// next returns the name of the next answer, and why it refuses, if it does.
func (a *asker) next() (name, refusal string) {
	msg := natstest.Receive(a, a.answers)
	answer, err := natsjwt.DecodeAuthorizationResponseClaims(string(msg.Data))
	require.NoError(a, err)
	return strings.TrimPrefix(msg.Subject, "answers."), answer.Error
}

func (a *asker) refusalOf(token string, adjust ...func(*natsjwt.AuthorizationRequestClaims)) string {
	a.send("one", token, adjust...)
	_, refusal := a.next()
	return refusal
}

func (a *asker) token() string {
	token, err := a.keys.Sign("g", "ada", time.Now().Add(time.Hour))
	require.NoError(a, err)
	return token
}

func TestAnExpiredRequestGetsNoAnswer(t *testing.T) {
	a := newAsker(t)
	a.send("expired", a.token(), func(r *natsjwt.AuthorizationRequestClaims) { r.Expires = time.Now().Unix() - 60 })
	select {
	case <-a.answers:
		t.Fatal("it was answered")
	case line := <-a.log:
		assert.Contains(t, line, "some clients must try again")
	case <-time.After(natstest.Patience):
		t.Fatal("it was neither answered nor dropped")
	}
	a.send("fresh", a.token())
	name, refusal := a.next()
	assert.Equal(t, "fresh", name)
	assert.Empty(t, refusal)
}

func TestEveryRequestOfABurstIsAnswered(t *testing.T) {
	const burst = 300
	a := newAsker(t)
	token := a.token()
	for i := range burst {
		a.send(fmt.Sprint(i), token)
	}
	answered := map[string]bool{}
	for range burst {
		name, refusal := a.next()
		require.Empty(t, refusal)
		answered[name] = true
	}
	assert.Len(t, answered, burst)
}

func TestAKeyIsReadAgainOnlyIfItsFileChanges(t *testing.T) {
	a := newAsker(t)
	token, path := a.token(), filepath.Join(string(a.keys), "token-1.pub.pem")
	require.Empty(t, a.refusalOf(token))

	// Another key of the same size, with the file's time put back, shows only to a reader.
	other := auth.Keys(t.TempDir())
	require.NoError(t, other.Ensure())
	text, err := os.ReadFile(filepath.Join(string(other), "token-1.pub.pem"))
	require.NoError(t, err)
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, text, 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, before.ModTime()))
	assert.Empty(t, a.refusalOf(token))

	require.NoError(t, os.Chtimes(path, time.Time{}, before.ModTime().Add(time.Minute)))
	assert.NotEmpty(t, a.refusalOf(token))
	a.keys = other
	assert.Empty(t, a.refusalOf(a.token()))
}

func TestNobodySignsInAtAnOldNode(t *testing.T) {
	a := newAsker(t)
	at := func(version string) string {
		return a.refusalOf(a.token(), func(r *natsjwt.AuthorizationRequestClaims) { r.Server.Version = version })
	}
	assert.Contains(t, at("2.12.6"), "needs 2.12.7 or later")
	assert.Empty(t, at("2.12.7"))
	assert.Empty(t, at("2.12.10"))
}
