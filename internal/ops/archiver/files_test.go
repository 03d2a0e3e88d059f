package archiver_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/projector"
)

func TestAnErasureReachesTheArchive(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	for _, player := range []string{"ann", "bob", "cy"} {
		s.grant(player, "secret of "+player)
		s.archive(time.Now())
	}
	require.NoError(t, s.live().Erase(t.Context(), "ann"))
	assert.NotContains(t, s.archivedText(), "secret of ann")

	// Out of reach, the archive has to wait.
	bringBack := s.hideArchive()
	assert.ErrorContains(t, s.live().Erase(t.Context(), "bob"), "bob is erased from the game, and the next run")
	bringBack()
	assert.Contains(t, s.archivedText(), "secret of bob")
	assert.Contains(t, status.OfLog(t.Context(), s.log).Warnings[0], "may still hold 1 erased player")
	assert.Len(t, s.lines(s.history().Records(t.Context(), "bob")), 1)
	assert.Len(t, s.replay(eventlog.ReplayOptions{Player: "bob"}), 1)
	s.requireSound()

	assert.Equal(t, archiver.Totals{Erased: 1}, s.archive(time.Now().Add(-time.Hour)))
	assert.NotContains(t, s.archivedText(), "secret of bob")
	assert.Contains(t, s.archivedText(), "secret of cy")
	assert.Empty(t, status.OfLog(t.Context(), s.log).Warnings)

	// The id stays used once the tombstone is archived too.
	s.archive(time.Now())
	s.restartCold()
	_, err := s.client.Player("ann").Resume(t.Context())
	assert.ErrorIs(t, err, wire.ErrErased)
	assert.NoError(t, s.live().Erase(t.Context(), "ann"))
	assert.Len(t, s.replay(eventlog.ReplayOptions{Player: "ann"}), 1)
	s.requireSound()
}

func TestADamagedOrMissingFileIsNamed(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	for range 3 {
		s.grant("ann", "")
		s.archive(time.Now())
	}
	files := s.files()
	sound, err := os.ReadFile(files[1])
	require.NoError(t, err)
	other, err := os.ReadFile(files[0])
	require.NoError(t, err)
	whole := s.replay(eventlog.ReplayOptions{})

	spoilt := [][]byte{other}
	for at := 0; at < len(sound); at += 3 {
		flipped := slices.Clone(sound)
		flipped[at] ^= 1 << (at % 8)
		spoilt = append(spoilt, flipped, sound[:at])
	}
	for _, data := range spoilt {
		require.NoError(t, os.WriteFile(files[1], data, 0o600))
		if err := firstError(s.history().Records(t.Context(), "ann")); err != nil {
			require.ErrorContains(t, err, filepath.Base(files[1])+" cannot be used")
		} else { // a few bits of a frame mean nothing
			require.Equal(t, whole, s.lines(s.history().Records(t.Context(), "ann")))
		}
	}

	require.NoError(t, os.Remove(files[1]))
	_, err = s.history().Verify(t.Context())
	assert.ErrorContains(t, err, "*."+strings.Split(filepath.Base(files[1]), ".")[1]+".*")
	var second eventlog.Entry
	require.NoError(t, json.Unmarshal([]byte(whole[1]), &second))
	assert.Equal(t, whole[2:], s.replay(eventlog.ReplayOptions{After: []uint64{second.Seq + 2, second.Seq + 2}}),
		"a reader who is past it needs only the later files")
}

func TestAnErasureReachesAttemptsAndWhatIsLeftOfAnArchive(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	for n := range 3 {
		s.grant("ann", fmt.Sprint("secret", n))
		s.archive(time.Now())
	}
	mark, err := archive.Of(s.log, s.log.Stream("ann")).Mark(t.Context())
	require.NoError(t, err)
	files, err := archive.Open(mark)
	require.NoError(t, err)
	attempt := archive.NewDraft()
	attempt.Add(archive.Message{Player: "ann", Seq: mark.Through + 1, Body: []byte(`"secret"`)})
	_, _, err = files.Add(t.Context(), attempt)
	require.NoError(t, err)
	require.NoError(t, os.Remove(s.files()[1]))

	assert.ErrorContains(t, s.live().Erase(t.Context(), "ann"), "it lacks the file")
	assert.NotContains(t, s.archivedText(), "secret")
}

func TestAnErasureInACopyIsNotTheEndOfIt(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.grant("ann", "secret")
	s.archive(time.Now())
	other := t.TempDir()
	require.NoError(t, os.CopyFS(other, os.DirFS(s.to)))
	t.Setenv(archive.Variable, other)

	require.NoError(t, s.live().Erase(t.Context(), "ann"))
	assert.Equal(t, 1, s.archive(time.Now().Add(-time.Hour)).Erased)
	assert.NotContains(t, s.archivedText(), "secret")
}

func TestAnArchiveMovesOnlyWholeAndWhenAsked(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.grant("ann", "")
	s.grant("bob", "secret")
	s.archive(time.Now())
	old := s.to
	move := s.options(time.Now())
	move.To, move.Move = t.TempDir(), true
	_, err := archiver.Run(t.Context(), s.log, move)
	assert.ErrorContains(t, err, "copy all of it first")

	require.NoError(t, os.CopyFS(move.To, os.DirFS(old)))
	require.NoError(t, s.live().Erase(t.Context(), "bob"))
	whole := s.replay(eventlog.ReplayOptions{})
	_, err = archiver.Run(t.Context(), s.log, move)
	require.NoError(t, err)
	_, err = archiver.Run(t.Context(), s.log, s.options(time.Now()))
	assert.ErrorContains(t, err, "the game's archive is at "+move.To)

	require.NoError(t, os.RemoveAll(old))
	s.to = move.To
	assert.Equal(t, whole, s.replay(eventlog.ReplayOptions{}))
	assert.NotContains(t, s.archivedText(), "secret")
}

func TestAGameWithNothingOldEnoughKeepsItsFormat(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.grant("ann", "")
	format := func() string {
		info, err := jsapi.Info(t.Context(), s.log.JetStream(), storage.RulesStream("lemonade"), jsapi.Details{})
		require.NoError(t, err)
		return info.Config.Metadata[storage.FormatKey]
	}
	s.archive(time.Now().Add(-time.Hour))
	assert.Equal(t, "1", format())
	s.archive(time.Now())
	assert.Equal(t, "2", format())
}

func TestARestoredGameStartsAnArchiveOfItsOwn(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.grant("ann", "kept")
	s.archive(time.Now())
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), s.log, &file, nil)
	require.NoError(t, err)
	s.grant("ann", "undone")
	s.archive(time.Now())
	s.stop()
	old := s.files()

	require.NoError(t, backup.Restore(t.Context(), s.live(), backup.Chain{&file}, nil, nil))
	s.serve()
	assert.Equal(t, 1, s.archive(time.Now()).Records)
	assert.Subset(t, s.files(), old)
	assert.True(t, s.grant("ann", "kept").Duplicate)
	assert.False(t, s.grant("ann", "undone").Duplicate)
	s.requireSound()
}

func TestVerifyFindsACheckpointThatTheRecordsDoNotBearOut(t *testing.T) {
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.grant("ann", "order-1")
	s.archive(time.Now())
	last, err := s.log.Last(t.Context(), "ann")
	require.NoError(t, err)
	p, err := projector.DecodeSnapshot(last.Checkpoint.State)
	require.NoError(t, err)
	p.Memory.Receipts = nil
	last.Checkpoint.State, err = p.MarshalSnapshot()
	require.NoError(t, err)
	_, err = s.log.Append(t.Context(), &last.Record, last.Seq)
	require.NoError(t, err)

	verdict, err := s.history().Verify(t.Context())
	require.NoError(t, err)
	require.Len(t, verdict.Differences, 1)
	assert.Contains(t, verdict.Differences[0], "the checkpoint differs")
}
