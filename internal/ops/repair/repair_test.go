package repair_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// spoil restarts an embedded server with the first file of a stream changed from some text on.
func (s *site) spoil(stream, text string, change func(rest []byte)) {
	s.crash()
	path := victim{T: s.T, folder: streamFolder(s.data, stream)}.blocks()[0]
	data, err := os.ReadFile(path)
	require.NoError(s, err)
	change(from(s.T, data, text))
	require.NoError(s, os.WriteFile(path, data, 0o600))
	s.startBroker(s.data)
}

// from returns the data from some text on.
func from(t *testing.T, data []byte, text string) []byte {
	at := bytes.Index(data, []byte(text))
	require.GreaterOrEqual(t, at, 0, text)
	return data[at:]
}

func blot(rest []byte) { clear(rest[:30]) }

// afterThreeGrants returns a site where ann has had 100, 200 and 300 gems, and bob 5.
func afterThreeGrants(t *testing.T) *site {
	s := newEmbedded(t)
	for _, gems := range []int64{100, 200, 300} {
		s.grant("ann", gems)
	}
	s.grant("bob", 5)
	return s
}

func (s *site) requireAllIsBack() {
	s.Helper()
	for player, told := range s.acknowledged {
		require.Equal(s, told, s.served(player), player)
	}
	s.requireSound()
}

func TestARecordWhoseFrameAloneIsSpoiltComesBackFromItsBytes(t *testing.T) {
	s := afterThreeGrants(t)
	s.spoil(s.logStream(), "order-0", func(rest []byte) {
		clear(from(t, rest, "idlewell.g.log")[:10])
	})
	require.NoError(t, s.serve())

	plan := s.plan(repair.Sources{})
	require.True(t, plan.IsComplete())
	assert.Equal(t, map[repair.Origin]int{repair.FromBytes: 1}, s.apply(plan, repair.Options{})[0].PutBack)
	s.requireAllIsBack()
}

func TestSurvivingBytesThatTheRulesDoNotBearOutAreNotUsed(t *testing.T) {
	s := afterThreeGrants(t)
	s.spoil(s.logStream(), "order-1", func(rest []byte) {
		copy(from(t, rest, `"200"`), `"999"`)
	})
	require.NoError(t, s.serve())

	plan := s.plan(repair.Sources{})
	assert.False(t, plan.IsComplete())
	assert.Empty(t, s.apply(plan, repair.Options{}))
	assert.True(t, isWithheld(s.read("ann")))
	assert.Equal(t, s.acknowledged["bob"], s.served("bob"))
}

func TestASnapshotStandsInForLostEvents(t *testing.T) {
	s := afterThreeGrants(t)
	s.stop()
	s.startBroker(s.data)
	require.NoError(t, s.serve())
	s.grant("ann", 400)
	s.spoil(s.logStream(), "order-1", blot)
	require.NoError(t, s.serve())

	plan := s.plan(repair.Sources{})
	require.True(t, plan.IsComplete())
	bridged := s.apply(plan, repair.Options{})[0].Snapshot
	require.Len(t, bridged, 1)
	assert.Equal(t, []int64{3, 4}, []int64{bridged[0].First, bridged[0].Last})
	s.requireAllIsBack()
	s.requirePaidOnce("ann")

	past, err := history.Open(t.Context(), s.live().Log)
	require.NoError(t, err)
	effect, err := past.WhatIf(t.Context(), s.game, time.Now().UnixMilli())
	require.NoError(t, err)
	assert.Equal(t, 1, effect.LeftOut, "ann's requests are not all known")
}

func TestAnAcceptedLossListsWhatThenFails(t *testing.T) {
	s := newEmbedded(t)
	s.buy("ann")
	s.grant("ann", 10)
	s.buy("ann")
	s.grant("ann", 7)
	s.spoil(s.logStream(), "order-0", blot)
	require.NoError(t, s.serve())

	ann := s.apply(s.plan(repair.Sources{}), repair.Options{Accept: true})[0]
	require.Len(t, ann.Lost, 1)
	require.Len(t, ann.Refused, 1)
	assert.Contains(t, string(ann.Refused[0].Request), "buy")
	assert.Equal(t, standing{version: 3, gems: "7", wells: "2"}, s.served("ann"))
	s.requireSound()
}

func TestALostRecordComesBackFromAnIncrement(t *testing.T) {
	s := afterThreeGrants(t)
	_, whole := s.backup()
	s.grant("ann", 4321)
	s.grant("ann", 1)
	var increment bytes.Buffer
	_, err := backup.WriteAfter(t.Context(), s.live().Log, whole, &increment, nil)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "increment.gz")
	require.NoError(t, os.WriteFile(path, increment.Bytes(), 0o600))
	s.spoil(s.logStream(), "4321", blot)
	require.NoError(t, s.serve())
	require.NoError(t, os.RemoveAll(filepath.Join(s.data, "damaged")))

	require.False(t, s.plan(repair.Sources{}).IsComplete())
	s.apply(s.plan(repair.Sources{Backups: []string{path}}), repair.Options{})
	s.requireAllIsBack()
}

func TestNoBackupBringsBackAnErasedPlayer(t *testing.T) {
	s := afterThreeGrants(t)
	before, _ := s.backup()
	s.erase("bob")
	s.spoil(s.logStream(), string(event.Erased), blot)
	require.NoError(t, s.serve())

	s.apply(s.plan(repair.Sources{Backups: []string{before}}), repair.Options{Accept: true})
	s.requireAllIsBack()
	assert.Equal(t, wire.ErrUnknownPlayer, s.read("bob").Error.Code)
}

func TestLostRulesComeBackFromTheirFile(t *testing.T) {
	s := afterThreeGrants(t)
	s.spoil(storage.RulesStream("g"), s.game.Hash, blot)
	require.ErrorIs(t, s.serve(), eventlog.ErrDamaged)
	_, err := repair.Prepare(t.Context(), s.live(), repair.Sources{}, nil)
	require.ErrorContains(t, err, "--rules")

	s.apply(s.plan(repair.Sources{Rules: []*game.Game{s.game}}), repair.Options{})
	require.NoError(t, s.serve())
	s.requireAllIsBack()
}

func TestARepairThatIsCutShortIsFinishedFromWhatItKept(t *testing.T) {
	s := afterThreeGrants(t)
	backup, _ := s.backup()
	s.grant("ann", 400)
	s.spoil(s.logStream(), "order-1", blot)
	kept := filepath.Join(t.TempDir(), "kept.gz")
	plan := s.plan(repair.Sources{Backups: []string{backup}})
	// The repair fails at its first write, and is made to have removed the old records by then.
	stream := s.info(s.logStream())
	stream.Config.MaxMsgSize = 10
	_, err := s.js.UpdateStream(t.Context(), stream.Config)
	require.NoError(t, err)
	_, err = plan.Apply(t.Context(), repair.Options{Keep: kept})
	require.ErrorContains(t, err, "the game is down until a repair succeeds")
	subject := storage.PlayerSubject("g", s.live().Log.Partition("ann"), "ann")
	_, err = s.nc.Request("$JS.API.STREAM.PURGE."+s.logStream(), []byte(`{"filter":"`+subject+`"}`), natstest.Patience)
	require.NoError(t, err)

	stream = s.info(s.logStream())
	stream.Config.MaxMsgSize = -1
	_, err = s.js.UpdateStream(t.Context(), stream.Config)
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(filepath.Join(s.data, "damaged")))
	assert.False(t, s.plan(repair.Sources{Backups: []string{backup}}).IsComplete())
	s.apply(s.plan(repair.Sources{Backups: []string{kept}}), repair.Options{})
	require.NoError(t, s.serve())
	s.requireAllIsBack()
}

func TestARepairForgetsNoLossThatIsFoundMeanwhile(t *testing.T) {
	s := afterThreeGrants(t)
	s.spoil(s.logStream(), "order-1", blot)
	plan := s.plan(repair.Sources{})
	later := damage.Loss{Kind: damage.Tail, Stream: s.logStream(), Messages: 2, Unnamed: 2, First: 5, Last: 6}
	require.NoError(t, damage.Note(t.Context(), s.live().Log, []damage.Loss{later}))

	_, err := plan.Apply(t.Context(), repair.Options{Accept: true, Keep: filepath.Join(t.TempDir(), "kept.gz")})
	assert.ErrorIs(t, err, repair.ErrOutdated)
}

func TestAnUnreadableRecordStopsNeitherABackupNorAnErasure(t *testing.T) {
	s := afterThreeGrants(t)
	_, err := s.js.Publish(t.Context(), storage.PlayerSubject("g", s.live().Log.Partition("ann"), "ann"), []byte("}{"))
	require.NoError(t, err)

	_, summary := s.backup()
	assert.Equal(t, 4, summary.Records)
	assert.Len(t, summary.Damage, 1)
	assert.Nil(t, summary.Extent)

	s.erase("ann")
	assert.Equal(t, wire.ErrUnknownPlayer, s.read("ann").Error.Code)
	s.requireAllIsBack()
}

func TestAFailedRepairIsNotTakenForARestore(t *testing.T) {
	s := afterThreeGrants(t)
	s.failRepair()

	natstest.Eventually(t, "the worker to see the mark", func() bool {
		return errors.Is(s.worker.Ready(), eventlog.ErrRestoring)
	})
	assert.ErrorContains(t, s.worker.Ready(), "run `idlewell repair` again")
}

func TestALossAndTheHistoryThatItBreaksCountOnce(t *testing.T) {
	for _, witness := range []string{"kept", "removed"} {
		t.Run("the witness is "+witness, func(t *testing.T) {
			s, _ := afterALoss(t)
			if witness == "removed" {
				require.NoError(t, os.Remove(filepath.Join(s.data, "witness.v1."+s.logStream())))
			}
			require.NoError(t, s.serve())
			s.stopWorker()
			log := s.live().Log
			survey, err := damage.Read(t.Context(), log, nil)
			require.NoError(t, err)
			require.NoError(t, damage.Note(t.Context(), log, survey.Losses))
			require.NoError(t, s.serve())

			assert.EqualValues(t, 1, s.gauge("idlewell_lost_messages"))
			losses := status.OfLog(t.Context(), log).Losses
			require.Len(t, losses, 1)
			assert.Contains(t, losses[0].Players, "ann")
		})
	}
}
