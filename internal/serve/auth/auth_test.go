package auth_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// site is the product's own server with sign-in on.
type site struct {
	*testing.T
	*server.Server
	keys auth.Keys
	log  *eventlog.Log
}

func TestSignIn(t *testing.T) {
	for _, clustered := range []bool{false, true} {
		t.Run(fmt.Sprint("clustered=", clustered), func(t *testing.T) {
			s := start(t, clustered)
			for name, test := range map[string]func(site){
				"bad tokens": badTokensAreRefused, "own subjects": aPlayerReachesOnlyTheirOwnSubjects,
				"side doors": repliesAndHeadersReachNobodyElse,
				"expiry":     theConnectionEndsWithTheToken, "rotation": keysRotate,
				"backend": theBackendSendsOnlyItsOwnActions, "analytics": analyticsOnlyReads,
				"ES256": aBackendSignsWithES256, "ban": aBanEndsThePlayersConnections,
			} {
				t.Run(name, func(t *testing.T) {
					s := s
					s.T = t
					test(s)
				})
			}
		})
	}
}

func start(t *testing.T, clustered bool) site {
	g, err := game.Parse("game", []byte(`{game: g, currencies: {gems: {}}, contents: {main: {}}}`))
	require.NoError(t, err)
	s := site{T: t, keys: auth.Keys(filepath.Join(t.TempDir(), "keys"))}
	options := server.Options{
		Worker: worker.Config{Game: g, Logger: slog.New(slog.DiscardHandler)}, Keys: s.keys,
		Broker: broker.Options{Data: t.TempDir(), Listen: "127.0.0.1:0", LazySync: true},
	}
	if clustered {
		url := s.startCluster()
		options.Worker.Layout.Replicas = 3
		options.Dial = func(options ...nats.Option) (*nats.Conn, error) { return nats.Connect(url, options...) }
	}
	s.Server, err = server.Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop()) })
	js, err := jetstream.New(s.Conn)
	require.NoError(t, err)
	s.log, err = eventlog.Open(t.Context(), js, "g")
	require.NoError(t, err)
	return s
}

// exportKeys makes the keys, and puts nats.env in the environment.
func (s site) exportKeys() {
	require.NoError(s, s.keys.Ensure())
	env, err := os.ReadFile(filepath.Join(string(s.keys), "nats.env"))
	require.NoError(s, err)
	for _, line := range strings.Fields(string(env)) {
		name, value, _ := strings.Cut(line, "=")
		s.Setenv(name, value)
	}
}

// startCluster runs the file in deploy/ as an operator would.
func (s site) startCluster() (url string) {
	s.exportKeys()
	return natstest.StartSecured(s, 3, s.identity(auth.Operator), func(o *natsserver.Options) {
		require.NoError(s, o.ProcessConfigFile("../../../deploy/nats/sign-in.conf"))
	}).URL()
}

func (s site) identity(name string) nats.Option {
	option, err := nats.NkeyOptionFromSeed(s.keys.Seed(name))
	require.NoError(s, err)
	return option
}

func (s site) token(game, player string, lasts time.Duration) string {
	token, err := s.keys.Sign(game, player, time.Now().Add(lasts))
	require.NoError(s, err)
	return token
}

// conn is a connection, and the violations that the server has told it of.
type conn struct {
	*nats.Conn
	violations chan error
}

func (s site) connect(options ...nats.Option) conn {
	c := conn{violations: make(chan error, 100)}
	var err error
	c.Conn, err = nats.Connect(s.NATS, append(options, nats.Timeout(natstest.Patience),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.violations <- err }))...)
	require.NoError(s, err)
	s.Cleanup(c.Close)
	return c
}

func (s site) player(id string) conn {
	return s.connect(client.SignIn("g", id, func() string { return s.token("g", id, time.Hour) }))
}

func (s site) denied(c conn, publish, subscribe []string) {
	for _, subject := range publish {
		require.NoError(s, c.Publish(subject, []byte(`{"action":"resume"}`)))
		require.ErrorIs(s, natstest.Receive(s, c.violations), nats.ErrPermissionViolation, subject)
	}
	for _, subject := range subscribe {
		_, err := c.SubscribeSync(subject)
		require.NoError(s, err)
		require.ErrorIs(s, natstest.Receive(s, c.violations), nats.ErrPermissionViolation, subject)
	}
}

func (s site) logSubject(player string) string {
	return fmt.Sprintf("idlewell.g.log.%d.%s", s.log.Partition(player), player)
}

func (s site) assertNothingStored(player string) {
	last, err := s.log.Last(s.Context(), player)
	require.NoError(s, err)
	assert.Nil(s, last)
}

func (s site) assertRefused(token, why string) {
	_, err := nats.Connect(s.NATS, nats.Token(token), nats.Timeout(natstest.Patience))
	require.ErrorIs(s, err, nats.ErrAuthorization, why)
}

func badTokensAreRefused(s site) {
	good, other := strings.Split(s.token("g", "ada", time.Hour), "."), strings.Split(s.token("g", "bo", time.Hour), ".")
	stranger := site{T: s.T, keys: auth.Keys(s.TempDir())}
	require.NoError(s, stranger.keys.Ensure())
	sign := func(method jwt.SigningMethod, file string, claims jwt.MapClaims) string {
		var key any = jwt.UnsafeAllowNoneSignatureType
		if file != "" {
			text, err := os.ReadFile(filepath.Join(string(s.keys), file))
			require.NoError(s, err)
			key = text
			if method == jwt.SigningMethodEdDSA {
				key, err = jwt.ParseEdPrivateKeyFromPEM(text)
				require.NoError(s, err)
			}
		}
		token := jwt.NewWithClaims(method, claims)
		token.Header["kid"] = "1"
		signed, err := token.SignedString(key)
		require.NoError(s, err)
		return signed
	}
	soon := time.Now().Add(time.Hour).Unix()
	s.connect(nats.Token(sign(jwt.SigningMethodEdDSA, "token-1.pem",
		jwt.MapClaims{"aud": "g", "sub": "ada", "exp": soon})))
	for why, token := range map[string]string{
		"missing": "", "garbage": "x", "expired": s.token("g", "ada", -time.Minute),
		"too long a life": s.token("g", "ada", 48*time.Hour),
		"altered":         good[0] + "." + other[1] + "." + good[2], "another game's": s.token("h", "ada", time.Hour),
		"another key's": stranger.token("g", "ada", time.Hour),
		"unsigned":      sign(jwt.SigningMethodNone, "", jwt.MapClaims{"aud": "g", "sub": "ada", "exp": soon}),
		"public key as HMAC": sign(jwt.SigningMethodHS256, "token-1.pub.pem",
			jwt.MapClaims{"aud": "g", "sub": "ada", "exp": soon}),
		"no end": sign(jwt.SigningMethodEdDSA, "token-1.pem", jwt.MapClaims{"aud": "g", "sub": "ada"}),
		"a wildcard as player": sign(jwt.SigningMethodEdDSA, "token-1.pem",
			jwt.MapClaims{"aud": "g", "sub": "*", "exp": soon}),
	} {
		s.assertRefused(token, why)
	}
}

func aPlayerReachesOnlyTheirOwnSubjects(s site) {
	ada := s.player("ada")
	player := client.New(ada.Conn, "g").Player("ada")
	live, err := player.Watch(s.Context())
	require.NoError(s, err)
	_, err = player.Pause(s.Context())
	require.NoError(s, err)
	assert.NotNil(s, natstest.Receive(s, live).Event)
	_, err = player.Do(s.Context(), wire.Request{Action: wire.Grant, Items: amount.Map{"gems": amount.New(1)}})
	require.ErrorIs(s, err, wire.ErrForbidden)

	s.denied(ada, []string{
		"idlewell.g.act.victim", "idlewell.g.admin.ada", "idlewell.g.live.ada", s.logSubject("ada"),
		"idlewell.g.rules.2", "idlewell.g.fleet",
		"idlewell.g.worker.x.admin.ada", "$JS.API.INFO", "$KV.idlewell_snapshots_g.ada", "$SRV.PING",
		"$SYS.REQ.USER.AUTH", "IDLEWELL_READ.INFO", "_INBOX.g.victim.1",
	}, []string{
		">", "idlewell.g.live.victim", "idlewell.g.live.*", "idlewell.g.act.*", "idlewell.g.log.>", "_INBOX.>",
		"_INBOX.g.*.>", "_INBOX.g.adam.>", "$SYS.REQ.USER.AUTH",
	})
	s.assertNothingStored("victim")
}

func repliesAndHeadersReachNobodyElse(s site) {
	eve, victim := s.player("eve"), s.player("eve2")
	heard := make(chan *nats.Msg, 100)
	for _, subject := range []string{"_INBOX.g.eve2.>", "idlewell.g.live.eve2"} {
		_, err := victim.ChanSubscribe(subject, heard)
		require.NoError(s, err)
	}
	require.NoError(s, victim.Flush())
	for _, target := range []string{
		s.logSubject("eve2"), "_INBOX.g.eve2.1", "idlewell.g.live.eve2", "idlewell.g.admin.eve2", "idlewell.g.rules.2",
	} {
		for _, body := range []string{`{"action":"pause"}`, `malformed`} {
			require.NoError(s, eve.PublishRequest("idlewell.g.act.eve", target, []byte(body)))
		}
		header := nats.Header{"Nats-Trace-Dest": {target}, "Nats-Rollup": {"all"}, "Nats-Schedule-Target": {target}}
		require.NoError(s, eve.PublishMsg(&nats.Msg{
			Subject: "idlewell.g.act.eve", Data: []byte(`{"action":"state"}`), Header: header,
		}))
	}
	// Once this is answered, so is all before it. The victim must then hear their own reply first.
	reply, err := client.New(eve.Conn, "g").Player("eve").Resume(s.Context())
	require.NoError(s, err)
	assert.EqualValues(s, 2, reply.State.Version, "no pause was carried out")
	require.NoError(s, victim.PublishRequest("idlewell.g.act.eve2", "_INBOX.g.eve2.mine", []byte(`{"action":"state"}`)))
	assert.Equal(s, "_INBOX.g.eve2.mine", natstest.Receive(s, heard).Subject)
	s.assertNothingStored("eve2")
	files, err := s.log.GameFiles(s.Context(), 0)
	require.NoError(s, err)
	assert.Len(s, files, 1)
}

func theConnectionEndsWithTheToken(s site) {
	var tokens atomic.Int64
	again := make(chan *nats.Conn, 1)
	c := s.connect(nats.ReconnectWait(10*time.Millisecond), nats.ReconnectHandler(func(nc *nats.Conn) {
		again <- nc
	}), client.SignIn("g", "cy", func() string {
		if tokens.Add(1) == 1 {
			return s.token("g", "cy", 4*time.Second)
		}
		return s.token("g", "cy", time.Hour)
	}))
	require.ErrorIs(s, natstest.Receive(s, c.violations), nats.ErrAuthExpired)
	_, err := client.New(natstest.Receive(s, again), "g").Player("cy").Resume(s.Context())
	require.NoError(s, err)
}

func keysRotate(s site) {
	_, err := s.keys.Rotate()
	require.NoError(s, err)
	old := s.token("g", "ada", time.Hour)
	_, err = s.keys.Rotate()
	require.NoError(s, err)
	s.connect(nats.Token(old))
	require.NoError(s, os.Remove(filepath.Join(string(s.keys), "token-2.pub.pem")))
	s.assertRefused(old, "its key is retired")
	s.player("ada")

	files, err := os.ReadDir(string(s.keys))
	require.NoError(s, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(s, err)
		assert.EqualValues(s, 0o600, info.Mode(), file.Name())
	}
}

func theBackendSendsOnlyItsOwnActions(s site) {
	backend := s.connect(s.identity(auth.Backend))
	_, err := client.New(backend.Conn, "g").Backend("dee").Grant(s.Context(), amount.Map{"gems": amount.New(1)})
	require.NoError(s, err)
	s.denied(backend, []string{"idlewell.g.act.dee", s.logSubject("dee"), "$JS.API.INFO"},
		[]string{"$SYS.REQ.USER.AUTH"})
}

func analyticsOnlyReads(s site) {
	_, err := client.New(s.player("fay").Conn, "g").Player("fay").Pause(s.Context())
	require.NoError(s, err)
	c := s.connect(s.identity(auth.Analytics), nats.CustomInboxPrefix(auth.InboxPrefix))
	js, err := jetstream.NewWithAPIPrefix(c.Conn, auth.ReadPrefix)
	require.NoError(s, err)
	ctx, cancel := context.WithTimeout(s.Context(), natstest.Patience)
	defer cancel()
	log, err := eventlog.Open(ctx, js, "g")
	require.NoError(s, err)

	s.denied(c, []string{
		s.logSubject("gus"), "idlewell.g.admin.gus", "idlewell.g.act.gus", "$JS.API.INFO",
		"$KV.idlewell_snapshots_g.gus",
	}, []string{"_INBOX.>"})
	require.ErrorContains(s, js.DeleteStream(ctx, log.StreamName(0)), "can only read")
	_, err = js.CreateConsumer(ctx, log.StreamName(0), jetstream.ConsumerConfig{Durable: "mine"})
	require.ErrorContains(s, err, "can only read")
	_, err = js.CreatePushConsumer(ctx, log.StreamName(0),
		jetstream.ConsumerConfig{DeliverSubject: "idlewell.g.rules.2"})
	require.ErrorContains(s, err, "can only read")
	lasting, err := js.CreatePushConsumer(ctx, log.StreamName(0), jetstream.ConsumerConfig{
		DeliverSubject: auth.InboxPrefix + ".d", InactiveThreshold: 1000 * time.Hour,
	})
	require.NoError(s, err)
	assert.Equal(s, []any{true, 10 * time.Second}, []any{
		lasting.CachedInfo().Config.MemoryStorage, lasting.CachedInfo().Config.InactiveThreshold,
	})
	require.NoError(s, c.PublishRequest(auth.ReadPrefix+".INFO", s.logSubject("gus"), nil))

	events := 0
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{Player: "fay"}) {
		require.NoError(s, err)
		events += len(entry.Events)
	}
	assert.Equal(s, 2, events)
	s.assertNothingStored("gus")
}

func TestTheEmbeddedServerHasTheConfigOfACluster(t *testing.T) {
	deployed, err := os.ReadFile("../../../deploy/nats/sign-in.conf")
	require.NoError(t, err)
	embedded, err := os.ReadFile("sign-in.conf")
	require.NoError(t, err)
	assert.Equal(t, string(deployed), string(embedded))
}
