package repair_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// tryArchive archives all that was stored before a time.
func (s *site) tryArchive(before time.Time) error {
	if s.archiveFolder == "" {
		s.archiveFolder = s.TempDir()
	}
	options := archiver.Options{To: s.archiveFolder, Before: before, FileSize: 10_000}
	_, err := archiver.Run(s.Context(), s.live().Log, options)
	return err
}

func (s *site) archive(before time.Time) {
	s.Helper()
	require.NoError(s, s.tryArchive(before))
}

func TestATrimIsNoLossAfterACrash(t *testing.T) {
	s := afterThreeGrants(t)
	s.erase("bob")
	for range 3 {
		s.archive(time.Now())
		s.grant("ann", 1)
		s.crash()
		s.startBroker(s.data)
		require.NoError(t, s.serve())
		s.requireAllIsBack()
	}
}

func TestATrimIsNoLossToARegisterThatMissedIt(t *testing.T) {
	s := afterThreeGrants(t)
	s.stop()
	health := storage.Health.Stream("g")
	old := s.copyOf(streamFolder(s.data, health))
	s.startBroker(s.data)
	s.erase("bob")
	s.archive(time.Now())
	s.stop()

	require.NoError(t, os.RemoveAll(streamFolder(s.data, health)))
	require.NoError(t, os.Rename(old, streamFolder(s.data, health)))
	s.startBroker(s.data)
	require.NoError(t, s.serve())
	s.requireAllIsBack()
}

func TestNothingIsTrimmedWhileARecordIsLost(t *testing.T) {
	s := afterThreeGrants(t)
	path, _ := s.backup()
	s.spoil(s.logStream(), "order-1", blot)
	require.NoError(t, s.serve())
	before := s.info(s.logStream()).State.Msgs

	require.ErrorIs(t, s.tryArchive(time.Now()), eventlog.ErrDamaged)
	assert.Equal(t, before, s.info(s.logStream()).State.Msgs)
	s.apply(s.plan(repair.Sources{Backups: []string{path}}), repair.Options{})
	s.archive(time.Now())
	s.requireAllIsBack()
}

// After a clean stop, a server of one's own counts a message with a wrong checksum, and passes over it.
func TestNothingIsTrimmedThatTheBrokerHides(t *testing.T) {
	cluster := natstest.Start(t, 1, natstest.FixedPort(t))
	s := newSite(t, "g")
	s.connect(cluster.Connect(t))
	s.create()
	require.NoError(t, s.serve())
	s.grant("ann", 1)
	midway := time.Now()
	s.grant("ann", 4321)
	s.grant("ann", 1)
	last := time.Now()
	s.archive(midway) // the checkpoint is now past the record that is to be spoilt
	s.stopWorker()
	cluster.Stop()
	v := victim{T: t, folder: streamFolder(cluster.Store(0), s.logStream())}
	v.edit(v.blocks()[0], func(data []byte) []byte {
		from(t, data, "4321")[0]++
		return data
	})
	cluster.Restart(t)
	s.connect(cluster.Connect(t))

	first := s.info(s.logStream()).State.FirstSeq
	assert.ErrorContains(t, s.tryArchive(last), "that cannot be read")
	assert.Equal(t, first, s.info(s.logStream()).State.FirstSeq)
}

func TestALostCheckpointIsMadeAgainFromTheArchive(t *testing.T) {
	s := afterThreeGrants(t)
	s.archive(time.Now())
	s.grant("cy", 1)
	s.spoil(s.logStream(), `"checkpoint"`, blot)
	require.NoError(t, s.serve())
	require.True(t, isWithheld(s.read("ann")) || isWithheld(s.read("bob")))

	plan := s.plan(repair.Sources{})
	require.True(t, plan.IsComplete())
	assert.True(t, s.apply(plan, repair.Options{})[0].Checkpoint)
	s.requireAllIsBack()
	s.requirePaidOnce("ann")
	s.requirePaidOnce("bob")
}

func TestAStreamThatIsGoneComesBackFromItsArchive(t *testing.T) {
	s := afterThreeGrants(t)
	s.archive(time.Now())
	path, _ := s.backup()
	s.stop()
	require.NoError(t, os.RemoveAll(streamFolder(s.data, s.logStream())))
	s.startBroker(s.data)

	s.apply(s.plan(repair.Sources{Backups: []string{path}}), repair.Options{})
	require.NoError(t, s.serve())
	s.requireAllIsBack()
	s.requirePaidOnce("ann")
	s.archive(time.Now())
	s.requireAllIsBack()
}

func TestWhatIsArchivedDoesNotCountAsLost(t *testing.T) {
	s := afterThreeGrants(t)
	for range 3 {
		s.archive(time.Now())
	}
	held := s.info(s.logStream()).State.Msgs
	s.stop()
	require.NoError(t, os.RemoveAll(filepath.Join(streamFolder(s.data, s.logStream()), "msgs")))
	s.startBroker(s.data)

	_, summary := s.backup()
	assert.Contains(t, summary.Damage, "stream IDLEWELL_LOG0_g has lost its mark, so archived records are left out")
	plan := s.plan(repair.Sources{})
	assert.Equal(t, held, plan.Losses[0].Messages)
	require.True(t, plan.IsComplete())
	s.apply(plan, repair.Options{})
	require.NoError(t, s.serve())
	s.requireAllIsBack()
}
