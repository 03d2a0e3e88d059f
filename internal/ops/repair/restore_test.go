package repair_test

import (
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// backupAlone takes a backup in a millisecond that nothing after it shares.
func (s *site) backupAlone() string {
	path, summary := s.backup()
	natstest.Eventually(s, "the broker's clock to move", func() bool {
		return s.info(s.logStream()).TimeStamp.UnixMilli() > summary.Taken
	})
	return path
}

// rollBack has bob cheat and the rules change, and then restores an earlier backup. It returns copies of both states.
func (s *site) rollBack() (restored string, undone repair.Sources) {
	restored = s.backupAlone()
	told := maps.Clone(s.acknowledged)
	s.grant("bob", 9999)
	s.publish()
	undone.Backups = []string{s.backupAlone()}
	s.stop()
	undone.Folders = []string{s.copyOf(s.data)}
	s.startBroker(s.data)

	file, err := os.Open(restored)
	require.NoError(s, err)
	defer file.Close()
	require.NoError(s, backup.Restore(s.Context(), s.live(), backup.Chain{file}, nil, nil))
	s.acknowledged = told
	require.NoError(s, s.serve())
	return restored, undone
}

func TestARepairDoesNotUndoARestore(t *testing.T) {
	s := afterThreeGrants(t)
	_, undone := s.rollBack()

	plan := s.plan(undone)
	assert.True(t, plan.IsEmpty())
	assert.ElementsMatch(t, append(undone.Backups, undone.Folders...), plan.RolledBack)
}

func TestABackupThatWasRolledBackGivesOnlyWhatTheLogLost(t *testing.T) {
	s := afterThreeGrants(t)
	_, undone := s.rollBack()
	s.spoil(s.logStream(), "order-1", blot)
	require.NoError(t, s.serve())

	plan := s.plan(repair.Sources{Backups: undone.Backups})
	require.True(t, plan.IsComplete())
	s.apply(plan, repair.Options{})
	s.requireAllIsBack()
	assert.True(t, s.plan(undone).IsEmpty(), "the restore is remembered after a repair")
}

func TestARecordThatWasRolledBackDoesNotStandInForALostOne(t *testing.T) {
	s := afterThreeGrants(t)
	restored, undone := s.rollBack()
	s.grant("bob", 4242)
	s.spoil(s.logStream(), `"4242"`, blot)
	require.NoError(t, s.serve())

	plan := s.plan(repair.Sources{Backups: append(undone.Backups, restored)})
	assert.False(t, plan.IsComplete())
	assert.Equal(t, undone.Backups, plan.RolledBack)
}

func TestARestoreThatWasItselfUndoneRollsNothingBack(t *testing.T) {
	register := damage.Register{Restores: []damage.Restore{{To: 10, At: 30}, {To: 20, At: 50}}}
	for at, isRolledBack := range map[int64]bool{10: false, 15: false, 20: false, 25: true, 40: true, 50: false} {
		assert.Equal(t, isRolledBack, register.IsRolledBack(at), at)
	}
}
