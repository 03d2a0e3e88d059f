package repair_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/store/storage"
)

func (s *site) setLimit(stream string, bytes int64) {
	config := s.info(stream).Config
	config.MaxBytes = bytes
	_, err := s.js.UpdateStream(s.Context(), config)
	require.NoError(s, err)
}

func (s *site) setLargestMessage(bytes int32) {
	config := s.info(s.logStream()).Config
	config.MaxMsgSize = bytes
	_, err := s.js.UpdateStream(s.Context(), config)
	require.NoError(s, err)
}

// afterALoss returns a site with no worker, where ann lacks a record that the sources have.
func afterALoss(t *testing.T) (*site, repair.Sources) {
	s := afterThreeGrants(t)
	backup, _ := s.backup()
	s.spoil(s.logStream(), "order-1", blot)
	return s, repair.Sources{Backups: []string{backup}}
}

func TestAFullStreamIsRepaired(t *testing.T) {
	s, sources := afterALoss(t)
	s.setLimit(s.logStream(), int64(s.info(s.logStream()).State.Bytes))

	plan := s.plan(sources)
	s.apply(plan, repair.Options{})
	assert.Equal(t, []string{s.logStream()}, plan.Outgrown)
	info := s.info(s.logStream())
	assert.EqualValues(t, info.State.Bytes+storage.LeastRoom, info.Config.MaxBytes)
	assert.True(t, s.hasEveryRecord())
}

func TestAFullBucketOfSnapshotsStopsNoRepair(t *testing.T) {
	s, sources := afterALoss(t)
	s.setLimit(storage.Snapshots.Stream("g"), 1)

	s.apply(s.plan(sources), repair.Options{})
	assert.True(t, s.hasEveryRecord())
}

func TestALimitIsPutBackByTheRepairThatFinishes(t *testing.T) {
	s, sources := afterALoss(t)
	limit := int64(s.info(s.logStream()).State.Bytes) + 2000
	s.setLimit(s.logStream(), limit)
	s.setLargestMessage(10)
	kept := filepath.Join(t.TempDir(), "kept.gz")
	_, err := s.plan(sources).Apply(t.Context(), repair.Options{Keep: kept})
	require.Error(t, err)
	require.Greater(t, s.info(s.logStream()).Config.MaxBytes, limit)

	s.setLargestMessage(-1)
	plan := s.plan(repair.Sources{Backups: []string{kept}})
	s.apply(plan, repair.Options{})
	assert.Empty(t, plan.Outgrown)
	assert.Equal(t, limit, s.info(s.logStream()).Config.MaxBytes)
	assert.True(t, s.hasEveryRecord())
}

// failRepair leaves the log marked, and otherwise as it is.
func (s *site) failRepair() {
	fail := func() error { return errors.New("cut short") }
	require.Error(s, s.live().Log.Mend(s.Context(), fail, fail))
}

func TestARepairThatHadOnlyItsMarkLeftIsFinished(t *testing.T) {
	s := afterThreeGrants(t)
	s.stopWorker()
	s.failRepair()

	plan := s.plan(repair.Sources{})
	require.False(t, plan.IsEmpty())
	s.apply(plan, repair.Options{})
	require.NoError(t, s.serve())
	s.requireAllIsBack()
}
