package repair_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// separate is a site on a NATS server of its own, which has no witness and no check of its files.
type separate struct {
	*site
	cluster *natstest.Cluster
}

// newSeparate returns a site with no worker, where ann and bob have had three grants each, by turns.
func newSeparate(t *testing.T) *separate {
	s := &separate{site: newSite(t, "g"), cluster: natstest.Start(t, 1, natstest.FixedPort(t))}
	s.connect(s.cluster.Connect(t))
	s.create()
	require.NoError(t, s.serve())
	for _, gems := range []int64{100, 200, 300} {
		s.grant("ann", gems)
		s.grant("bob", gems)
	}
	s.stopWorker()
	return s
}

// restart stops the server cleanly, and starts it after a change to the folder of the log's messages.
func (s *separate) restart(change func(folder string)) {
	s.nc.Close()
	s.cluster.StopNode(0)
	change(filepath.Join(streamFolder(s.cluster.Store(0), s.logStream()), "msgs"))
	s.cluster.StartNode(s.T, 0)
	s.connect(s.cluster.Connect(s.T))
}

// editBlock changes the first file of a folder, given where some text first is.
func (s *separate) editBlock(folder, text string, change func(data []byte, at int) []byte) {
	path := filepath.Join(folder, "1.blk")
	data, err := os.ReadFile(path)
	require.NoError(s, err)
	require.NoError(s, os.WriteFile(path, change(data, bytes.Index(data, []byte(text))), 0o600))
}

func TestABackupWarnsOfARecordThatTheServerHides(t *testing.T) {
	s := newSeparate(t)
	s.restart(func(folder string) {
		s.editBlock(folder, "order-2", func(data []byte, at int) []byte {
			data[at] ^= 1
			return data
		})
	})

	_, summary := s.backup()
	assert.Equal(t, 5, summary.Records)
	require.Len(t, summary.Damage, 1)
	assert.Contains(t, summary.Damage[0], "has lost records, of ann")
}

// interrupter calls a function at the first write, which a backup makes after it has counted the records.
type interrupter func()

func (interrupt interrupter) Write(data []byte) (int, error) {
	interrupt()
	return len(data), nil
}

func TestAnErasureDuringABackupIsNoDamage(t *testing.T) {
	s := newSeparate(t)
	erase := sync.OnceFunc(func() { s.erase("bob") })

	summary, err := backup.Write(t.Context(), s.live().Log, interrupter(erase), nil)
	require.NoError(t, err)
	assert.Empty(t, summary.Damage)
	assert.Empty(t, summary.Extent.Through, "the count is off")
}

// cutTail loses the last four records, two of each player, and returns a copy of the store from before.
func (s *separate) cutTail() (earlier string) {
	s.restart(func(folder string) {
		earlier = s.copyOf(s.cluster.Store(0))
		s.editBlock(folder, "order-1", func(data []byte, at int) []byte { return data[:at] })
		require.NoError(s, os.RemoveAll(filepath.Join(folder, "index.db")))
	})
	return earlier
}

func (s *separate) requireOnlyATailIsLost() {
	register, err := damage.Check(s.Context(), s.live().Log, "")
	require.NoError(s, err)
	require.NotEmpty(s, register.Losses)
	for _, loss := range register.Losses {
		require.Equal(s, damage.Tail, loss.Kind, loss.String())
	}
}

func TestAnErasureAfterALostTailIsNoFurtherLoss(t *testing.T) {
	s := newSeparate(t)
	earlier := s.cutTail()
	require.NoError(t, s.serve())
	s.erase("bob")
	s.requireOnlyATailIsLost()

	plan := s.plan(repair.Sources{Folders: []string{earlier}})
	require.True(t, plan.IsComplete())
	s.apply(plan, repair.Options{})
	s.requireAllIsBack()
	assert.Equal(t, wire.ErrUnknownPlayer, s.read("bob").Error.Code)
	assert.True(t, s.plan(repair.Sources{Folders: []string{earlier}}).IsEmpty())
}

func TestAnErasureBeforeALostTailIsNoticedIsNoFurtherLoss(t *testing.T) {
	s := newSeparate(t)
	s.cutTail()
	s.erase("bob")
	s.requireOnlyATailIsLost()
}
