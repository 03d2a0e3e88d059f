package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// paid returns a killed server on which ann has bought 500 gems, before she and bob went on.
func paid(t *testing.T) *running {
	r := newRunning(t)
	r.serve()
	r.run("admin", "ann", "grant", "gems=1")
	r.run("admin", "ann", "grant", "gems=500", "--receipt", "order-1")
	r.run("backup", "backup.gz")
	r.run("admin", "ann", "grant", "gems=2")
	r.run("admin", "bob", "grant", "gems=3")
	r.kill()
	return r
}

func (r *running) streamFolder(stream string) string {
	return filepath.Join(r.data, "jetstream", "$G", "streams", stream)
}

// spoilPurchase changes the bytes of the log's file from the receipt on.
func (r *running) spoilPurchase(spoil func([]byte)) {
	path := filepath.Join(r.streamFolder("IDLEWELL_LOG0_lemonade"), "msgs", "1.blk")
	data, err := os.ReadFile(path)
	require.NoError(r, err)
	at := bytes.Index(data, []byte("order-1"))
	require.Positive(r, at)
	spoil(data[at:])
	require.NoError(r, os.WriteFile(path, data, 0o600))
}

func (r *running) assertGems(player, gems string) {
	r.Helper()
	assert.Regexp(r, `"gems": ?"`+gems+`"`, r.run("state", player, "--json"))
}

func TestOneFlippedBitLosesNothing(t *testing.T) {
	r := paid(t)
	r.spoilPurchase(func(data []byte) { data[0] ^= 4 })
	r.serve()

	r.awaitHealthy()
	r.assertGems("ann", "523")
	r.assertGems("bob", "23")
	r.run("verify")
	assert.Contains(t, r.run("repair"), "Nothing of lemonade is lost.")
}

func TestALostPurchaseIsReportedAndPutBack(t *testing.T) {
	r := paid(t)
	r.spoilPurchase(func(data []byte) { clear(data[:20]) })
	r.serve()

	const loss = "has lost 1 message, within sequences 2 to 2, of ann"
	r.awaitUnready(loss)
	assert.Contains(t, r.fail("status", "--check"), loss)
	assert.Contains(t, r.fail("verify"), loss)
	assert.Equal(t, 1, strings.Count(r.fail("verify"), "has lost"))
	assert.Equal(t, 1, strings.Count(r.fail("status", "--check"), "has lost"))
	_, metrics := r.get("/metrics")
	assert.Regexp(t, `(?m)^idlewell_lost_messages\{copies="all".*\} 1$`, metrics)
	assert.Regexp(t, `(?m)^idlewell_damaged_players\{.*\} 1$`, metrics)
	assert.Contains(t, r.fail("admin", "ann", "grant", "gems=1", "--timeout", "1s"), "damaged")
	r.assertGems("bob", "23")
	assert.Contains(t, r.run("backup", "damaged.gz"), "warning: the backup is of a damaged log")

	assert.Contains(t, r.fail("repair", "--yes"), "player ann: event 3 (")
	assert.Contains(t, r.run("repair", "--backup", "backup.gz", "--dry-run"), "Nothing was changed.")
	r.awaitUnready(loss)
	assert.Contains(t, r.run("repair", "--backup", "backup.gz", "--yes"),
		"player ann: 1 record put back from the backup")

	r.awaitHealthy()
	r.run("verify")
	r.run("admin", "ann", "grant", "gems=500", "--receipt", "order-1")
	r.assertGems("ann", "523")
}

func TestAnAcceptedLossLetsTheReceiptPayAgain(t *testing.T) {
	r := paid(t)
	r.spoilPurchase(func(data []byte) { clear(data[:20]) })
	r.serve()

	assert.Contains(t, r.run("repair", "--accept", "--yes"), "player ann: 1 later request decided again")
	r.awaitHealthy()
	r.run("verify")
	r.assertGems("ann", "23")
	r.run("admin", "ann", "grant", "gems=500", "--receipt", "order-1")
	r.assertGems("ann", "523")
}

func TestAStreamThatIsGoneIsRepairedWhileTheServerIsDown(t *testing.T) {
	r := paid(t)
	require.NoError(t, os.WriteFile(filepath.Join(r.streamFolder("IDLEWELL_LOG0_lemonade"), "meta.inf"), nil, 0o600))

	refusal, err := r.command("serve", r.gameFile(), "--data", r.data, "--listen", r.listen, "--http",
		r.web).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refusal), "idlewell repair --data")
	assert.Contains(t, r.run("repair", "--data", r.data, "--yes"),
		"player ann: 3 records put back from the surviving bytes")

	r.serve()
	r.run("verify")
	r.assertGems("ann", "523")
	r.assertGems("bob", "23")
}
