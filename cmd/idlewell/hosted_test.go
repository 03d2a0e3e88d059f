package main

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// leafOfHub returns the address of a server with no JetStream, whose hub has the domain "hub".
func leafOfHub(t *testing.T) string {
	port := natstest.FreePorts(t, 1)[0]
	hub := natstest.Start(t, 1, func(o *server.Options) {
		o.JetStreamDomain, o.LeafNode.Host, o.LeafNode.Port = "hub", "127.0.0.1", port
	})
	leaf := natstest.Start(t, 1, func(o *server.Options) {
		o.ServerName, o.JetStream = "leaf", false
		address := &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", port)}
		o.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{address}}}
	})
	natstest.Eventually(t, "the leaf", func() bool { return hub.Servers[0].NumLeafNodes() == 1 })
	return leaf.URL()
}

func TestEveryCommandWorksInAJetStreamDomain(t *testing.T) {
	r := newRunning(t)
	r.listen = leafOfHub(t)
	assert.Contains(t, r.fail("serve", r.gameFile(), "--http", r.web), "--js-domain")

	r.env = append(r.env, "NATS_JS_DOMAIN=hub")
	r.start("--nats", r.listen)
	r.run("admin", "ann", "grant", "gems=5", "--receipt", "order-1")
	r.run("act", "ann", "pause")
	r.awaitHealthy()
	r.run("backup", "backup.gz")
	r.run("admin", "ann", "grant", "gems=7")
	r.run("restore", "backup.gz", "--yes")
	r.awaitReady()
	r.assertGems("ann", "25")
	assert.Contains(t, r.run("replay", "--durable", "once"), "granted")
	assert.NotContains(t, r.run("replay", "--durable", "once"), "granted")
	for _, command := range [][]string{
		{"rebuild"}, {"report"}, {"explain", "ann"}, {"whatif", r.gameFile()}, {"repair"}, {"erase", "ann", "--yes"},
		{"verify"},
	} {
		r.run(command...)
	}
}

func TestAnAccountThatWantsLimitsCanBeUsed(t *testing.T) {
	r := newRunning(t)
	r.listen = natstest.Start(t, 1, func(o *server.Options) {
		require.NoError(t, o.ProcessConfigString(`
			accounts: {studio: {users: [{user: studio}], jetstream: {max_file: 1GB, max_bytes_required: true}}}
			no_auth_user: studio`))
	}).URL()
	assert.Contains(t, r.fail("serve", r.gameFile(), "--http", r.web), "give one with --max-bytes")

	r.start("--nats", r.listen, "--max-bytes", "20MB")
	r.run("admin", "ann", "grant", "gems=5")
	r.run("act", "ann", "pause")
	r.awaitHealthy()
	assert.Contains(t, r.run("status"), " of 20 MB")
	for _, command := range [][]string{
		{"replay", "--durable", "once"}, {"report"}, {"backup", "backup.gz"}, {"restore", "backup.gz", "--yes"},
		{"verify"},
	} {
		r.run(command...)
	}
	refusal, err := r.try("restore", "backup.gz", "--max-bytes", "1,5GB")
	require.Error(t, err)
	assert.Contains(t, refusal, "is not a size")
}
