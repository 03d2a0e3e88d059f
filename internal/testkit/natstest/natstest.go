// Package natstest starts real NATS servers for tests, on loopback.
package natstest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for something that must happen.
const Patience = 60 * time.Second

// Cluster is one server, or several that form a cluster.
type Cluster struct {
	Servers  []*server.Server
	identity nats.Option
	// options holds what each server was started with.
	options []*server.Options
}

// Start starts so many servers with JetStream, until the test ends.
func Start(t testing.TB, size int, adjust ...func(*server.Options)) *Cluster {
	t.Helper()
	return StartSecured(t, size, nil, adjust...)
}

// StartSecured is Start for servers that ask who connects.
func StartSecured(t testing.TB, size int, identity nats.Option, adjust ...func(*server.Options)) *Cluster {
	t.Helper()
	var routes []*url.URL
	if size > 1 {
		for _, port := range FreePorts(t, size) {
			routes = append(routes, &url.URL{Scheme: "nats", Host: fmt.Sprintf("127.0.0.1:%d", port)})
		}
	}
	c := &Cluster{identity: identity}
	for i := range size {
		options := &server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: server.RANDOM_PORT,
			JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
		}
		if size > 1 {
			address, err := net.ResolveTCPAddr("tcp", routes[i].Host)
			require.NoError(t, err)
			options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: address.Port}
			options.Routes = routes
		}
		for _, f := range adjust {
			f(options)
		}
		c.options = append(c.options, options.Clone())
		c.Servers = append(c.Servers, startServer(t, options))
	}
	if size > 1 {
		c.awaitJetStream(t)
	}
	return c
}

func startServer(t testing.TB, options *server.Options) *server.Server {
	s, err := server.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(Patience))
	return s
}

// FixedPort gives a server a port that it finds free again at a Restart.
func FixedPort(t testing.TB) func(*server.Options) {
	return func(options *server.Options) { options.Port = FreePorts(t, 1)[0] }
}

// Stop shuts every server down.
func (c *Cluster) Stop() {
	for i := range c.Servers {
		c.StopNode(i)
	}
}

// StopNode shuts one server down.
func (c *Cluster) StopNode(i int) {
	c.Servers[i].Shutdown()
	c.Servers[i].WaitForShutdown()
}

// StartNode starts a server that was stopped, on its data. The cluster must have been started with FixedPort.
func (c *Cluster) StartNode(t testing.TB, i int, adjust ...func(*server.Options)) {
	options := c.options[i].Clone()
	for _, f := range adjust {
		f(options)
	}
	c.Servers[i] = startServer(t, options)
}

// Store is the folder of one server's data.
func (c *Cluster) Store(i int) string { return c.options[i].StoreDir }

// Restart stops every server, and starts it again on its data. The cluster must have been started with FixedPort.
func (c *Cluster) Restart(t testing.TB, adjust ...func(*server.Options)) {
	t.Helper()
	c.Stop()
	for i := range c.Servers {
		c.StartNode(t, i, adjust...)
	}
}

// awaitJetStream waits until a stream can be placed on every server.
func (c *Cluster) awaitJetStream(t testing.TB) {
	js := c.JetStream(t)
	Eventually(t, "JetStream in the cluster", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "probe", Replicas: len(c.Servers)})
		return err == nil
	})
}

// URL is the address of the first server.
func (c *Cluster) URL() string { return c.Servers[0].ClientURL() }

// Connect opens a connection that lasts until the test ends.
func (c *Cluster) Connect(t testing.TB, options ...nats.Option) *nats.Conn {
	t.Helper()
	return c.ConnectTo(t, 0, options...)
}

// ConnectTo is Connect to a server of the caller's choice.
func (c *Cluster) ConnectTo(t testing.TB, i int, options ...nats.Option) *nats.Conn {
	t.Helper()
	lasting := []nats.Option{c.identity, nats.MaxReconnects(-1), nats.ReconnectWait(50 * time.Millisecond)}
	nc, err := nats.Connect(c.Servers[i].ClientURL(), append(lasting, options...)...)
	require.NoError(t, err)
	t.Cleanup(nc.Close)
	return nc
}

// JetStream returns a JetStream context on a new connection.
func (c *Cluster) JetStream(t testing.TB) jetstream.JetStream {
	t.Helper()
	js, err := jetstream.New(c.Connect(t))
	require.NoError(t, err)
	return js
}

// OnOneAndThree runs a test on one server and on a cluster of three.
func OnOneAndThree(t *testing.T, test func(t *testing.T, c *Cluster), adjust ...func(*server.Options)) {
	for _, size := range []int{1, 3} {
		t.Run(fmt.Sprint("R", size), func(t *testing.T) { test(t, Start(t, size, adjust...)) })
	}
}

// SmallMessagesIfShort lowers the limit on a message in a short run, for a test of data above that limit.
// The race detector takes seconds over a megabyte, and the product's timeouts would decide the test.
func SmallMessagesIfShort(options *server.Options) {
	if testing.Short() {
		options.MaxPayload = 16 << 10
	}
}

// Test processes run side by side, so each claims a block of ports for life by
// listening on the block's first. The blocks lie below the range that the
// kernel hands out, so no outgoing connection takes a port either.
const firstPort, blockSize, lastPort = 10_000, 200, 32_000

var ports struct {
	sync.Mutex
	claims []net.Listener
	next   int
}

// FreePorts returns loopback ports that no other test uses.
func FreePorts(t testing.TB, n int) (free []int) {
	t.Helper()
	ports.Lock()
	defer ports.Unlock()
	for ports.next = max(ports.next, firstPort); len(free) < n; ports.next++ {
		require.Less(t, ports.next, lastPort, "no free port")
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", ports.next))
		switch isClaim := ports.next%blockSize == 0; {
		case isClaim && err != nil:
			ports.next += blockSize - 1
		case isClaim:
			ports.claims = append(ports.claims, listener)
		case err == nil:
			require.NoError(t, listener.Close())
			free = append(free, ports.next)
		}
	}
	return free
}

// Eventually waits, on the test's own goroutine, for a condition that sends no signal.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	require.NoError(t, Await(what, condition))
}

// Await is Eventually for a caller that has no testing.TB.
func Await(what string, condition func() bool) error {
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}

// Receive waits for a value from a channel.
func Receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(Patience):
		t.Fatal("gave up waiting on a channel")
	}
	return value
}
